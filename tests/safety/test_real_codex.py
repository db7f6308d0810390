"""Fact 037 and the promises, on the real Codex."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from terminal.terminal_support import level_works, own_network

from tuilab.agents.build import Build
from tuilab.agents.registry import adapter_for
from tuilab.places import BUILT_IN, cache_folder
from tuilab.terminal.enclosure import Level

RELEASE = "0.164.0"
MARKER = "zebraquartz"
PLANTED = f'''
from tuilab import Fact, Run

fact = Fact(900, "Markers", agent="codex")


@fact.case
def planted(lab):
    marker = "{MARKER[:5]}" + "{MARKER[5:]}"
    tui = lab.launch(files={{"AGENTS.md": marker}}, hooks=["Stop"])
    with lab.step("a turn"):
        tui.submit("Run it.", reply=Run("env > seen"))
        tui.approve()
        tui.expect_hook("Stop")
        rollout = next(lab.home.glob(".codex/sessions/**/*.jsonl"))
        lab.observe("in the records", marker in rollout.read_text())
        lab.observe("in the environment", marker in (lab.work / "seen").read_text())
        with rollout.open("a") as log:
            log.write(f'{{{{"type": "{{marker}} x"}}}}\\n')
            log.write(f'{{{{"type": "a", "{{marker}}\\n{{{{"half": "{{marker}}')
        tui.expect_records("never", timeout=0.1)
'''


@pytest.fixture(scope="module", autouse=True)
def installed():
    with Build(adapter_for("codex"), RELEASE).program():
        yield


def run(folder, *arguments, status=0, **env):
    """With no route out at any level, so it also shows that a cached release needs no network."""
    command = [
        sys.executable,
        "-m",
        "tuilab",
        "run",
        *arguments,
        "--agent",
        f"codex@{RELEASE}",
        "--out",
        "out",
    ]
    env = os.environ | {"TUILAB_CACHE": str(cache_folder())} | env
    done = subprocess.run(
        [*own_network(), *command, "--json"], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)["results"], done.stderr


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "tuilab.toml").touch()
    return tmp_path


def test_fact_037_holds_against_its_record(lab):
    results, _ = run(lab, "037")
    outcomes = {one["case"]: one["outcome"] for one in results}
    assert outcomes.pop("sandboxed") in ("holds", "unsupported")
    assert set(outcomes.values()) == {"holds"} and len(outcomes) >= 7


@pytest.mark.parametrize("level", list(Level))
def test_a_case_holds_at_each_level_and_touches_nothing_of_the_users(lab, level):
    if not level_works(level):
        pytest.skip(f"this machine has no {level} level")
    home = lab / "decoy"
    (home / ".codex").mkdir(parents=True)
    (home / ".codex/config.toml").write_text("not even TOML")
    # Whoever opened this login would wait for ever.
    os.mkfifo(home / ".codex/auth.json")
    before = contents(home)
    decoy = {"HOME": str(home), "CODEX_HOME": str(home / ".codex"), "XDG_CONFIG_HOME": str(home)}
    (result,), _ = run(lab, "037::cancel", TUILAB_CONTAINMENT=level, **decoy)
    assert (result["outcome"], result["machine"]["containment"]) == ("holds", level)
    assert contents(home) == before


def test_a_false_claim_fails_at_its_step(lab):
    shutil.copytree(BUILT_IN / "scenarios/codex", lab / "scenarios/codex")
    (scenario,) = lab.glob("scenarios/codex/037_*.py")
    scenario.write_text(scenario.read_text().replace("expect_records(*ABORT", "expect_records(*ABORT[1:]"))
    _, output = run(lab, "037::cancel", status=1)
    assert f'fails at step "`1` (Cancel task)"   scenarios/codex/{scenario.name}:' in output
    assert "records added: custom_tool_call_output, token_count, message, turn_aborted" in output


def test_no_content_is_read_out(lab):
    (lab / "planted.py").write_text(PLANTED)
    secrets = dict.fromkeys(["OPENAI_API_KEY", "CODEX_API_KEY", "GITHUB_TOKEN"], MARKER)
    (result,), output = run(lab, "planted.py", "--junit", "out/junit.xml", status=1, **secrets)
    assert result["observed"] == {"in the records": True, "in the environment": False}
    assert {"(withheld)", "(malformed)"} < set(result["steps"][0]["records"])
    written = b"".join(contents(lab / "out").values()).decode()
    assert MARKER not in output + written
    assert str(Path.home()) + "/" not in written and "/tmp/" not in written
