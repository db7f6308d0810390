"""Takes each guard in guards.toml out of a copy of the source, and sees its test fail."""

import ast
import os
import shutil
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from real_runs import installed
from terminal.terminal_support import level_works

from tuilab import Terminal
from tuilab.errors import WaitTimedOut
from tuilab.places import cache_folder
from tuilab.terminal.enclosure import Enclosure, Level

ROOT = Path(__file__).parents[2]
SOURCE = Path("harness/tuilab")
PROMISES = tomllib.loads(Path(__file__).with_name("guards.toml").read_text())
GUARDS = {f"{promise}.{name}": one for promise, guards in PROMISES.items() for name, one in guards.items()}
PYTEST = [sys.executable, "-m", "pytest", "-qx", "--tb=line", "-p", "no:cacheprovider", "-p", "no:anyio"]


def without(guard):
    source = (ROOT / SOURCE / guard["file"]).read_text()
    assert source.count(guard["code"]) == 1
    return source.replace(guard["code"], guard["without"])


def run_tests(tests, limit, guard=None):
    """Gives pytest's exit status, or None if it hangs, and what it printed.

    It runs in an enclosure of the real source, which ends and removes whatever the broken copy leaves.
    """
    if not level_works(Level.NAMESPACES):
        pytest.skip("only namespaces contain a tuilab with no guards")
    installed("codex")
    with Enclosure(isolated=True, programs=[ROOT]) as enclosure:
        copy = enclosure.work
        shutil.copytree(ROOT / SOURCE, copy / SOURCE)
        for name in ("scenarios", "facts", "screens"):
            (copy / name).symlink_to(ROOT / name)
        if guard:
            (copy / SOURCE / guard["file"]).write_text(without(guard))
        env = {"PATH": os.environ["PATH"], "PYTHONPATH": copy / "harness", "TUILAB_CACHE": cache_folder()}
        command = [*PYTEST, "--basetemp=/tmp/pytest", *(ROOT / "tests" / test for test in tests)]
        terminal = Terminal(command, env=env, enclosure=enclosure, size=(200, 50))
        with suppress(WaitTimedOut):
            terminal.expect_exit(timeout=limit)
        return terminal.exit_status, terminal.history()


@pytest.mark.soak
@pytest.mark.parametrize("guard", GUARDS.values(), ids=GUARDS)
def test_the_guard_and_its_test_are_there(guard):
    parse = tomllib.loads if guard["file"].endswith(".toml") else ast.parse
    parse(without(guard))
    file, _, test = guard["test"].partition("::")
    assert f"def {test.partition('[')[0]}(" in (ROOT / "tests" / file).read_text()


@pytest.mark.soak
def test_with_every_guard_their_tests_pass():
    status, printed = run_tests(sorted({guard["test"] for guard in GUARDS.values()}), 1800)
    assert status == 0 and "skipped" not in printed, printed


@pytest.mark.soak
@pytest.mark.parametrize("guard", GUARDS.values(), ids=GUARDS)
def test_without_the_guard_its_test_fails(guard):
    hangs = guard.get("hangs", False)
    status, printed = run_tests([guard["test"]], 45 if hangs else 600, guard)
    print(printed)
    assert status == (None if hangs else pytest.ExitCode.TESTS_FAILED)
