"""`tuilab audit` finds nothing in the built-in facts."""

import json
import shutil
import subprocess
import sys

import pytest

from tuilab.agents.registry import adapter_for, built_in_agents
from tuilab.places import BUILT_IN
from tuilab.results.store import Store


@pytest.mark.soak
@pytest.mark.parametrize("agent", built_in_agents())
def test_no_broken_run_is_green(agent):
    if not adapter_for(agent).package and not shutil.which(agent):
        pytest.skip(f"{agent} is not on PATH")
    # A fact that only observes an agent needs an accepted result to notice anything.
    entries = Store(BUILT_IN).entries(f"{agent}-")
    facts = [entry.text.number for entry in entries if entry.results]
    command = [sys.executable, "-m", "tuilab", "audit", *facts, "--agent", agent, "--json"]
    done = subprocess.run(command, cwd=BUILT_IN, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["controls"] > len(facts)
