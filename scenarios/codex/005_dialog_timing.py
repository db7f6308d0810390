from tuilab import Fact, Lab, Run

from ._turns import launch

fact = Fact(
    5,
    "A Codex approval waits for typing to stop",
    agent="codex",
    mechanism="""
    Codex keeps an approval back while keys arrive, so that a person's next letter does not answer it. A
    program that presses keys while it waits for the dialog never sees it.

    Whether a key on the dialog's first frame is lost, as in Claude Code (fact 301), is counted here too.
    Pressing it twice would be no cure, since the second would go into the box. Look whether the dialog has
    gone, as tuilab's `approve` does.
    """,
)


@fact.case
def held_back(lab: Lab) -> None:
    """While letters keep coming, the approval does not open. It opens when they stop."""
    tui = launch(lab)
    tui.script("Make a file.", Run("touch made"))
    tui.paste("Make a file.")
    with lab.step("Enter, then `x` every 0.1 s for 2 s"):
        tui.press("Enter")
        for _ in range(20):
            tui.type("x", guarded=False)
            lab.pause(0.1, "between letters")
        assert tui.state != "dialog"
        tui.expect_records("custom_tool_call", among_others=True)
        tui.expect_dialog("command")
        tui.expect_no_file("made", during=0, says="the command does not run")
    with lab.step("The command is approved"):
        tui.approve()
        tui.expect_records("task_complete", among_others=True)
        tui.expect_text("› " + "x" * 20)
        tui.expect_state("idle")


@fact.case(race=3)
def first_frame(lab: Lab) -> None:
    """`1` is sent the moment that the dialog's options are on screen."""
    tui = launch(lab)
    tui.submit("Make a file.", reply=Run("touch made"))
    tui.expect_text("1. Yes, proceed")
    tui.press("1", guarded=False)
    tui.await_steady(0.5)
    lab.observe_rate("the key is lost", tui.state == "dialog")
