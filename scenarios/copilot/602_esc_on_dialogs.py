from tuilab import Ask, Edit, Fact, Lab, Run, Say

fact = Fact(
    602,
    "Esc ends a Copilot CLI turn on an approval, but not on a question",
    agent="copilot",
    mechanism="""
    Both dialogs say `esc … cancel`. On an approval that aborts the turn. On a question it only tells the
    model that there was no answer, so a driver that sends Esc to stop the agent finds it working again.
    """,
)

APPROVAL = ("Yes", "Yes, and don't ask again", "No, and tell Copilot")
CALLS = {"command": Run("touch made"), "edit": Edit("made", "A line.\n")}
TABLE = "Esc on a dialog"


@fact.case(params={"kind": list(CALLS)}, answers="decline")
def approval(lab: Lab, kind: str) -> None:
    """Esc on an approval declines the call and aborts the turn."""
    tui = lab.launch()
    tui.submit("Make a file.", reply=CALLS[kind])
    tui.expect_dialog(kind, *APPROVAL)
    tui.save_screen(kind, state="dialog", kind=kind, options=APPROVAL)
    tui.await_steady(0.5)
    with lab.step(f"The {kind} approval", table=TABLE):
        tui.press("Escape")
        tui.expect_records("permission.completed", "assistant.turn_end", "abort", any_order=True)
        tui.expect_state("idle")
        tui.expect_no_request()
        tui.expect_no_file("made", during=0.1)


@fact.case
def question(lab: Lab) -> None:
    """Esc on a question goes back to the model."""
    tui = lab.launch()
    tui.submit("Ask me.", reply=[Ask("Which colour?", ["Red", "Blue"]), Say("I will choose.")])
    tui.expect_dialog("question", "Red", "Blue", "Other")
    tui.save_screen("question", state="dialog", kind="question", options=("Red", "Blue", "Other"), quote=True)
    tui.await_steady(0.5)
    with lab.step("A question", table=TABLE):
        tui.press("Escape")
        tui.expect_requests(1)
        tui.expect_text("I will choose.")
        tui.expect_state("idle")
        tui.await_steady(0.5)
        tui.expect_no_records("abort", during=0.1)


@fact.case(answers="start")
def trust(lab: Lab) -> None:
    """A folder that is not in `trustedFolders` brings up a dialog, and `1` answers it at once."""
    tui, options = lab.launch(trusted=False), ("Yes", "Yes, and remember", "No")
    tui.expect_dialog("trust", *options)
    tui.save_screen("trust", state="dialog", kind="trust", options=options)
    with lab.step("`1` on the trust dialog"):
        tui.press("1")
        tui.expect_state("idle")
