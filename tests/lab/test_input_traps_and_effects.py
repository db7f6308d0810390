"""The verbs and claims that the fake agent has no use for, each seen to pass and to fail."""

import os
import re
import sys
from pathlib import Path

import pytest

from tuilab import ExpectationFailed, Lab, ProgramExited, TuilabError, UsageError
from tuilab.agents.build import own_build
from tuilab.agents.registry import adapter_for
from tuilab.results import events

PROFILE = """
command = ["{{folder}}/agent"]
protocol = "chat"
release = "1.0.0"
hooks.file = "settings.json"
timing = { enter_gap = 0.25, paste_gap = 0.25, dialog_grace = 0.25 }
dialogs = { approve = "Yes", reject = "No", by_kind.form = { approve_key = "Enter", reject_key = "Escape" } }
rule = [
    { name = "form", state = "dialog", kind = "form", rows = ['^a form$'] },
    { name = "dialog", state = "dialog", kind = "question", rows = ['^press a digit$'] },
    { name = "working", state = "busy", rows = ['^\\[working\\]$'] },
    { name = "ready", state = "idle", rows = ['^\\[ready\\]$'] },
]
"""


@pytest.fixture
def lab(tmp_path):
    program, source = tmp_path / "agent", Path(__file__).with_name("trapping_agent.py").read_text()
    program.write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{source}")
    program.chmod(0o755)
    (tmp_path / "trapping.toml").write_text(PROFILE)
    with Lab(own_build(adapter_for(str(tmp_path / "trapping.toml")), program)) as opened:
        yield opened


@pytest.fixture
def tui(lab):
    return lab.launch(hooks=["Stop"])


def test_enter_waits_out_the_gap_after_text_unless_unguarded(tui):
    tui.type("a")
    tui.press("Enter")
    tui.expect_text("took a")
    tui.press("b", "Enter", guarded=False)
    tui.expect_text("a newline")


@pytest.mark.parametrize("key", ["enter", "C-m"])
def test_so_does_any_key_that_can_arrive_as_enter(tui, key):
    tui.type("a")
    tui.press(key)
    assert not tui.expect_text(re.compile("took a|(a newline)"))[1]


def test_approving_a_form_waits_out_that_gap_too(lab, monkeypatch):
    monkeypatch.setattr(lab.session.adapter, "dialog_grace", 0.0)
    tui = lab.launch(hooks=["Stop"])
    tui.type("#blue")
    tui.approve()
    tui.expect_text("took blue")


def test_a_key_waits_until_a_new_dialog_takes_it_unless_unguarded(tui):
    tui.press("?", "1")
    tui.expect_text("answered")
    tui.press("?", "1", guarded=False)
    tui.expect_text("too soon")


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (lambda tui: tui.expect_title("trapping"), lambda tui: tui.expect_title("other")),
        (lambda tui: tui.expect_style("Traps", bold=True), lambda tui: tui.expect_style("ready", bold=True)),
        (lambda tui: tui.expect_cursor(7, 3), lambda tui: tui.expect_cursor(0, 0)),
        (lambda tui: tui.expect_no_hook("Stop", during=0), lambda tui: tui.expect_hook("Stop")),
    ],
    ids=["title", "style", "cursor", "hook"],
)
def test_only_the_true_claim_is_logged(lab, tui, true, false):
    true(tui)
    tui.timeout = 0
    with pytest.raises(ExpectationFailed):
        false(tui)
    assert len(lab.log.all(events.Claimed)) == 1


def test_a_hook_counts_in_the_step_that_fired_it(lab, tui):
    with lab.step("Enter"):
        tui.press("Enter")
        tui.expect_hook("Stop")
        with pytest.raises(ExpectationFailed, match="no Stop hook"):
            tui.expect_no_hook("Stop")
    assert tui.hooks_fired == []


def test_queue_sends_during_a_turn_and_logs_each_key(lab, tui):
    tui.press("!")
    tui.queue("next")
    tui.expect_text("took next")
    assert [sent.args for sent in lab.log.all(events.Sent)] == [["!"], ["next"], ["Enter"]]


def test_queue_refuses_a_dialog(tui):
    tui.press("?")
    tui.expect_dialog("question")
    with pytest.raises(TuilabError, match="the question dialog is open"):
        tui.queue("next")


def test_hang_up_ends_the_agent_and_takes_no_more_input(lab, tui):
    tui.resize(50, 10)
    assert tui.screen.size == (50, 10)
    tui.hang_up()
    tui.expect_process_gone("agent")
    with pytest.raises((UsageError, ProgramExited), match="cannot resize"):
        tui.resize(60, 10)
    assert [sent.kind for sent in lab.log.all(events.Sent)] == ["resize", "hang_up"]
