"""The truth of the fake agent, launched by the lab."""

import subprocess
import sys

import pytest
from stage_support import reaches, until

from tuilab import CutShort, Hold, HttpError, Lab, Run
from tuilab.results.events import TruthChanged
from tuilab.session.prompts import Prompt
from tuilab.session.truth import CalledCommand


def test_it_follows_a_turn_through_an_approval_and_a_command(fake_lab):
    lab, job, answer = fake_lab, fake_lab.job(), Hold("A line")
    assert (lab.truth.state, lab.truth.activity) == ("unknown", "not launched")
    tui = lab.launch()
    reaches(lab.truth, "idle")
    tui.submit("Run it.", [Run(job.command), answer])
    reaches(lab.truth, "dialog", "approval")
    assert lab.truth.commands == [CalledCommand("./job", asked=True, ran=None)]
    tui.approve()
    reaches(lab.truth, "busy", "running")
    job.finish()
    reaches(lab.truth, "busy", "answering")
    answer.release()
    reaches(lab.truth, "idle")
    tui.press("C-c")
    reaches(lab.truth, "exited")
    assert lab.truth.prompts == [Prompt("Run it.")]
    assert lab.truth.commands == [CalledCommand("./job", asked=True, ran=True)]
    states = [event.state for event in lab.log.all(TruthChanged)]
    assert [one for one, after in zip(states, [*states[1:], ""], strict=True) if one != after] == [
        *("unknown", "idle", "busy", "dialog", "busy", "idle", "exited")
    ]


def test_a_short_command_ran_and_a_rejected_one_did_not(fake_lab):
    tui = fake_lab.launch()
    for prompt, answer in (("First.", tui.approve), ("Second.", tui.reject)):
        tui.submit(prompt, Run("true"))
        reaches(fake_lab.truth, "dialog")
        answer()
        reaches(fake_lab.truth, "idle")
    assert [command.ran for command in fake_lab.truth.commands] == [True, False]


def test_an_interrupted_stream_ends_the_turn(fake_lab):
    tui = fake_lab.launch()
    tui.submit("Go on.", Hold("A line"))
    assert fake_lab.truth.state == "busy"
    tui.press("Escape")
    reaches(fake_lab.truth, "idle")


@pytest.mark.parametrize("reply", [HttpError(500), CutShort("A")])
def test_after_a_failure_that_may_be_retried_it_is_unknown(fake_lab, reply):
    fake_lab.launch().submit("Go on.", reply)
    reaches(fake_lab.truth, "unknown", "failed")


def test_a_record_that_the_profile_does_not_explain_makes_a_dialog_unknown(fake_build):
    with Lab(fake_build("truth.turn_ends = []")) as lab:
        tui = lab.launch()
        tui.submit("Run it.", Run("true"))
        reaches(lab.truth, "dialog")
        tui.reject()
        reaches(lab.truth, "unknown")
        assert lab.truth.commands[0].ran is None


def test_a_process_that_the_command_does_not_name_is_no_dialog(fake_lab):
    job, tui = fake_lab.job(), fake_lab.launch()
    tui.submit("Run it.", Run(f"name=ob; exec {job.command[:-2]}$name"))
    tui.approve()
    tui.expect_process("job")
    until(lambda: fake_lab.truth.state != "dialog")
    seen = len(fake_lab.truth.changes)
    job.finish()
    reaches(fake_lab.truth, "idle")
    assert "dialog" not in [change.state for change in fake_lab.truth.changes[seen:]]


def test_it_does_not_rest_on_the_screen_rules(fake_build):
    with Lab(fake_build()) as lab:
        lab.session.adapter.rules = None
        tui = lab.launch(wait=False)
        reaches(lab.truth, "idle")
        assert "[ready]" in tui.screen.text


def test_it_loads_without_the_lab_or_the_runner():
    code = "import sys, tuilab.stage.wrapped; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "tuilab.session.truth" in loaded
    assert not {"libtmux", "rich", "pyte", "jinja2", "tuilab.lab.lab", "tuilab.results.store"} & set(loaded)
