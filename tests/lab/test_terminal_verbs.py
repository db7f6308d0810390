"""The terminal's own verbs and checks, through a lab."""

import sys
from pathlib import Path

import pytest
from fake_agent.fixtures import Project

PROGRAM = r"""
import os, sys, tty
if "--version" in sys.argv:
    sys.exit(print("1.0.0"))
tty.setraw(0)
os.write(1, b"\x1b[?1002;1006;1004h\x1b]8;;file:///a\x07Go\x1b]8;;\x07 " + os.environ["TERM"].encode() + b" ")
os.write(1, b"\x07\x1b]9;Done\x07\x1b]9;4;1;5\x07\x1b]52;c;YQ==\x07")
while True:
    os.write(1, repr(os.read(0, 99))[2:-1].encode())
"""
CASES = r"""
    def launch(lab):
        tui = lab.launch(wait=False, terminal="pty")
        tui.expect_text("xterm-256color")
        return tui

    @fact.case
    def true(lab):
        tui = launch(lab)
        with lab.step("the verbs"):
            tui.click("Go")
            tui.scroll(1, column=0, row=0)
            tui.drag((0, 0), (1, 0))
            tui.focus(False)
            tui.expect_text(r"[<0;1;1m\x1b[<65;1;1M\x1b[<0;1;1M\x1b[<32;2;1M\x1b[<0;2;1m\x1b[O")
        with lab.step("the claims"):
            tui.expect_modes(mouse=True)
            tui.expect_link("Go", "file:///a")
            tui.expect_bell()
            tui.expect_notification("Done")
            tui.expect_progress("normal", 5)
            tui.expect_clipboard("a")
        with lab.step("the end"):
            tui.signal("KILL")
            tui.expect_exit()

    @fact.case
    def false(lab):
        tui = launch(lab)
        tui.signal("TERM")
        tui.expect_restored()
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("verbs"))
    project.agent.write_text(f"#!{Path(sys.executable).resolve()} -IS\n{PROGRAM}")
    project.scenario(CASES)
    return project.results("--bin", project.agent, status=1)


def test_each_verb_and_claim_is_in_the_result(results):
    assert results["true"]["outcome"] == "holds", results["true"]["failure"]
    acts = [
        [" ".join([act["kind"], *act.get("args", [])]) for act in step["events"]]
        for step in results["true"]["steps"]
    ]
    assert acts[-3][:4] == ["click Go", "scroll 1", "drag from (0, 0) to (1, 0)", "focus off"]
    assert acts[-2] == [
        "expect_modes mouse=True",
        "expect_link Go file:///a",
        "expect_bell",
        "expect_notification Done",
        "expect_progress normal at 5%",
        "expect_clipboard a",
    ]
    assert acts[-1] == ["signal SIGKILL", "expect_exit -9"]


def test_a_result_names_a_terminal_that_its_scenario_chose(results):
    assert "use_terminal" in str(results["true"])


def test_a_terminal_that_is_left_changed_fails_the_claim(results):
    assert "these differ: focus, mouse, echo" in results["false"]["failure"]["summary"]
