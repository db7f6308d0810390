from tuilab import Ask, Edit, Fact, Hold, Lab, Run

fact = Fact(
    650,
    "Esc on a Kimi Code approval rejects the call, and the turn goes on",
    agent="kimi",
    mechanism="""
    In Claude Code and Codex that Esc also ends the turn. Here the model is told of the rejection and can ask
    for something else, so to stop the agent a driver must send another Esc once the dialog has gone.
    """,
)

APPROVAL = ("Approve once", "Approve for this session", "Reject", "Reject with feedback")
DIALOGS = {
    "command": (Run("touch made"), APPROVAL),
    "edit": (Edit("made", "A line.\n"), APPROVAL),
    "question": (Ask("Which colour?", ["Red", "Blue"]), ("Red", "Blue", "Other")),
}


@fact.case(params={"kind": list(DIALOGS)}, answers="decline")
def escape(lab: Lab, kind: str) -> None:
    """Esc on a dialog goes back to the model. It takes another to end the turn."""
    tui, (call, options), answer = lab.launch(), DIALOGS[kind], Hold("I will try another way.")
    tui.submit("Make a file.", reply=[call, answer])
    tui.expect_dialog(kind, *options)
    tui.save_screen(kind, state="dialog", kind=kind, options=options, quote=kind == "command")
    tui.await_steady(0.5)
    with lab.step(f"Esc on the {kind} dialog", table="Esc, and Esc again"):
        tui.press("Escape")
        tui.expect_requests(1)
        tui.expect_text("I will try another way.")
        tui.expect_state("busy")
        tui.expect_no_records("turn.cancel", "turn.ended")
        tui.expect_no_file("made", during=0.1)
    with lab.step(f"Esc in the answer after the {kind} dialog", table="Esc, and Esc again"):
        tui.press("Escape")
        tui.expect_records("turn.cancel", "turn.ended", "prompt.aborted", among_others=True)
        tui.expect_state("idle")


@fact.case(answers="start")
def trust(lab: Lab) -> None:
    """An untrusted folder brings up a dialog with no digits. Enter trusts the folder."""
    tui, options = lab.launch(trusted=False), ("Trust and continue", "Exit")
    tui.expect_dialog("trust", *options)
    tui.save_screen("trust", state="dialog", kind="trust", options=options)
    with lab.step("Enter on the trust dialog"):
        tui.press("Enter")
        tui.expect_state("idle")
        tui.save_screen("start", state="idle")
