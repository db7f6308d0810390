import re

from tuilab import Ask, Edit, Fact, Lab, Run

fact = Fact(
    701,
    "`✳` in Qwen Code's title means a dialog, where in Claude Code's it can mean idle",
    agent="qwen",
    mechanism="""
    Both agents put `◐` in the title during a turn. Qwen Code has no mark when it is idle. A driver that reads
    the star as it does for Claude Code sends its next prompt into an approval (fact 104).
    """,
)

WORKING, WAITING, IDLE = (re.compile(f"^{start}") for start in ("◐", "✳", "Qwen"))
COMMAND = ("Yes, allow once", "Always allow", "Always allow", "No, suggest changes")
DIALOGS = {
    "edit": (Edit("made", "A line.\n"), ("Yes, allow once", "Yes, allow always", "No, suggest changes")),
    "question": (Ask("Which colour?", ["Red", "Blue"]), ("Red", "Blue", "Type something")),
}
TABLE = "The title"


@fact.case(answers="over")
def command(lab: Lab) -> None:
    """The turn is over when the title has no mark. It has `✳` on an approval, and `◐` during a command."""
    tui, job = lab.launch(), lab.job()
    with lab.step("A command approval", table=TABLE):
        tui.submit("Run the job.", reply=Run(job.command))
        tui.expect_dialog("command", *COMMAND)
        tui.expect_title(WAITING)
        tui.expect_records("user", "assistant")
        tui.save_screen("command", state="dialog", kind="command", options=COMMAND, quote=True)
    with lab.step("The command runs", table=TABLE):
        tui.approve()
        tui.expect_process(job.name)
        tui.expect_title(WORKING)
        tui.save_screen("running", state="busy")
    with lab.step("The turn ends", table=TABLE):
        job.finish()
        tui.expect_records("tool_result+success", "assistant")
        tui.expect_title(IDLE)
        tui.expect_state("idle")
        tui.save_screen("answered", state="idle")


@fact.case(params={"kind": list(DIALOGS)}, answers="decline")
def other_dialogs(lab: Lab, kind: str) -> None:
    """Other dialogs have the star too. Esc takes it away, and ends the turn."""
    tui, (call, options) = lab.launch(), DIALOGS[kind]
    tui.submit("Make a file.", reply=call)
    tui.expect_dialog(kind, *options)
    tui.expect_title(WAITING)
    tui.save_screen(kind, state="dialog", kind=kind, options=options)
    tui.await_steady(0.5)
    with lab.step(f"Esc on the {kind} dialog", table=TABLE):
        tui.press("Escape")
        tui.expect_records("tool_result+cancelled")
        tui.expect_title(IDLE)
        tui.expect_no_request()
        tui.expect_no_file("made", during=0.1)
