import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from private_tmux import private_tmux

from tuilab import Screen, UsageError, classify
from tuilab.cli import main
from tuilab.places import BUILT_IN
from tuilab.session.waiting import look_until

DIALOG = BUILT_IN / "screens/codex/task-running-v0-164-0.ansi"
RULES = """
[[rule]]
name = "spinner"
state = "busy"
title = '^working'

[[rule]]
name = "prompt"
state = "idle"
needs_title = true
rows = ['^ready ›']
"""


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "mine.toml").write_text(RULES, "utf-8")
    return str(tmp_path / "mine.toml")


def run(*arguments, **more):
    return CliRunner().invoke(main, ["classify", *map(str, arguments)], **more)


def test_json_has_a_line_for_each_file_and_a_bad_file_stops_no_other(tmp_path):
    (tmp_path / "wide").write_text("text", "utf-16")
    result = run("--agent", "Codex", "--json", tmp_path / "none", DIALOG, tmp_path / "wide", "-", input="$ ")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["file"], first["state"], first["kind"]) == (str(DIALOG), "dialog", "task")
    assert (first["selected"], first["keys"][:3]) == ("Cancel task", ["1", "2", "3"])
    assert (second["file"], second["state"]) == ("-", "exited")
    assert "none: No such file" in result.stderr and "wide: not UTF-8" in result.stderr
    assert result.exit_code == 2


def test_explain_shows_the_rule_and_the_rows_as_text(profile):
    result = run("--agent", profile, "--explain", input="earlier\nready › \x07\n")
    assert result.stdout.startswith("-: idle (not certain without --title)\n  rule: prompt\n")
    assert "│ ready › \\x07" in result.stdout and "earlier" not in result.stdout


def test_a_title_decides(profile):
    assert run("--agent", profile, "--title", "working", input="ready ›").stdout == "-: busy\n"
    assert classify(Screen("ready ›"), agent=profile, title="working").state == "busy"


@pytest.mark.parametrize(
    ("screen", "agent", "message"),
    [
        ("", "codx", "unknown agent 'codx'.*codex"),
        (None, "codex", "NoneType"),
        ("x" * 2**25, "codex", "too large"),
    ],
    ids=["agent", "type", "size"],
)
def test_wrong_input_is_refused(screen, agent, message):
    with pytest.raises(UsageError, match=message):
        classify(screen, agent=agent)


def test_a_rule_that_backtracks_is_named_and_does_not_hang(tmp_path):
    (tmp_path / "slow.toml").write_text("[[rule]]\nname = 'x'\nstate = 'idle'\nrows = ['^(a|aa)+$']")
    result = run("--agent", tmp_path / "slow.toml", input="a" * 99 + "!")
    assert result.exit_code == 2 and "slow.toml: the pattern at `rule[0].rows[0]` backtracks" in result.stderr


def test_the_import_is_light():
    program = f"""
import sys, tuilab
assert tuilab.classify(open({str(DIALOG)!r}, "rb").read(), agent="codex").state == "dialog"
print(*sys.modules)
"""
    loaded = subprocess.run(
        [sys.executable, "-c", program], env={"PATH": ""}, capture_output=True, check=True
    )
    heavy = ("tuilab.runner", "tuilab.lab", "tuilab.terminal.tmux", "psutil", "pyte", "click", "subprocess")
    assert [name for name in loaded.stdout.decode().split() if name.startswith(heavy)] == []


@pytest.fixture
def tmux():
    with private_tmux() as call:
        call("new-session", "-d", "-s", "work", "printf 'ready ›'; read line")
        call("set", "-g", "remain-on-exit", "on")
        yield call


def test_a_live_pane_is_read_and_left_as_it_was(tmux, profile):
    def read(target="work"):
        return run("--agent", profile, "--socket", tmux.socket, "--target", target)

    def everything():
        return tmux("capture-pane", "-p"), tmux("list-buffers"), tmux("list-clients"), tmux("show", "-g")

    assert look_until(lambda: "ready" in tmux("capture-pane", "-p"), 10)
    before = everything()
    # tmux's own title, the host's name, is no evidence.
    assert read().stdout == "work: idle (not certain without --title)\n"
    assert everything() == before
    tmux("select-pane", "-T", "working")
    assert read().stdout == "work: busy\n"
    for wrong in ("nowhere", "work:9", "", "work;"):
        assert (read(wrong).exit_code, read(wrong).stdout) == (2, "")
    tmux("send-keys", "Enter")
    assert look_until(lambda: read().stdout == "work: exited\n", 10)
