import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tuilab import Ask, Edit, Run, Unsupported, classify
from tuilab.agents.adapter import Setup
from tuilab.agents.corbits.adapter import Corbits
from tuilab.agents.registry import adapter_for
from tuilab.install.program import Program
from tuilab.model.wire import Request
from tuilab.terminal.enclosure import Enclosure

ADAPTER = adapter_for("corbits")
SCREENS = Path(__file__).parents[3] / "screens/corbits"


def captured(name):
    return min(SCREENS.glob(f"{name}-v*.txt")).read_text("utf-8")


def request(**tools):
    schemas = {name: {"properties": {key: {} for key in keys}} for name, keys in tools.items()}
    return Request("/v1/chat/completions", {}, {}, schemas, ())


def test_a_background_shell_is_told_from_the_tools_schema():
    action = Run("./job", background=True)
    assert ADAPTER.tool_call(action, request(run_shell=["command", "background"])).arguments["background"]
    with pytest.raises(Unsupported, match="`background` argument"):
        ADAPTER.tool_call(action, request(run_shell=["command"]))


@pytest.mark.parametrize("action", [Ask("Which?", ["This"]), Edit("notes", "text")])
def test_an_action_with_no_tool_is_unsupported(action):
    with pytest.raises(Unsupported):
        ADAPTER.tool_call(action, request(run_shell=["command"]))


def test_records_are_named_by_role_or_tool_block_and_counted_once(tmp_path):
    project = tmp_path / ".corbits/projects/work"
    (project / "session/context").mkdir(parents=True)
    (project / "latest").symlink_to("session")
    turns = [
        ("user", [{"type": "text", "text": "private"}]),
        ("assistant", [{"type": "text"}, {"type": "tool_call"}]),
        ("user", [{"type": "tool_result"}]),
        ("user", [{"type": "tool_result"}, {"type": "tool_result", "isError": True}]),
        ("assistant", [{"type": "text"}]),
    ]
    lines = (json.dumps({"role": role, "content": content}) + "\n" for role, content in turns)
    (project / "session/context/turns.jsonl").write_text("".join(lines))
    names = ADAPTER.records(tmp_path).new_records()
    assert names == ["user", "tool_call", "tool_result", "tool_error", "assistant"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_git_takes_the_working_directory_for_a_repository():
    with Enclosure(isolated=True) as enclosure:
        ADAPTER.prepare(Setup(Program((), ()), "", enclosure))
        command = ["git", "rev-parse", "--show-toplevel"]
        top = subprocess.check_output(
            command, cwd=enclosure.work, env={"PATH": os.environ["PATH"]}, text=True
        )
        assert Path(top.strip()) == enclosure.work.resolve()


@pytest.mark.parametrize(
    ("start", "answers"), [(b"\x7fELF", ["1", "1", "2"]), (b"#!/bin/sh", ["1", "2", "3"])]
)
def test_only_an_unchanged_binary_spares_the_launch(tmp_path, monkeypatch, start, answers):
    launches = iter("123")
    monkeypatch.setenv("TUILAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(Corbits, "_release_shown", lambda *_: next(launches))
    path = tmp_path / "my build"
    path.write_bytes(start)
    program = ADAPTER.own_program(path)
    releases = [ADAPTER.release_of(program), ADAPTER.release_of(program)]
    path.write_bytes(start + b" rebuilt")
    assert [*releases, ADAPTER.release_of(program)] == answers


@pytest.mark.parametrize(("name", "state"), [("command", "dialog"), ("streaming", "busy"), ("draft", "idle")])
def test_text_printed_over_the_input_box_does_not_hide_the_state(name, state):
    screen = captured(name).replace("─╮\n", "─╮\nStopping at filesystem boundary.\n")
    assert classify(screen, agent="corbits").state == state


@pytest.mark.parametrize("name", ["slash-menu", "model", "command"])
@pytest.mark.parametrize(("row", "state"), [("  a notice", "dialog"), (" something new", "unknown")])
def test_a_row_between_a_dialog_and_the_input_box_never_makes_it_idle(name, row, state):
    screen = captured(name).replace("─┘\n", f"─┘\n{row}\n")
    assert classify(screen, agent="corbits").state == state


def test_a_prompt_is_a_dialog_even_above_an_idle_footer():
    screen = captured("command").replace("▌ waiting", "corbits code")
    assert classify(screen, agent="corbits").kind == "command"
