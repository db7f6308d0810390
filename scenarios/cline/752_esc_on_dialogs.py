from tuilab import Ask, Edit, Fact, Hold, Lab, Run

fact = Fact(
    752,
    "Esc on a Cline dialog refuses the call, although the screen offers it to cancel the turn",
    agent="cline",
    method="Cline ran with `--auto-approve false`. By default it asks about no call.",
    mechanism="""
    "esc to cancel" stays above an approval, but the dialog takes the key. The model is told of the refusal
    and goes on, so a driver that wants the agent to stop has to send another Esc.
    """,
)

BUTTONS = ("Approve", "Deny")
DIALOGS = {
    "command": (Run("touch made"), BUTTONS),
    "edit": (Edit("made", "A line.\n"), BUTTONS),
    "question": (Ask("Which colour?", ["Red", "Blue"]), ("Red", "Blue", "Type a response")),
}


@fact.case(params={"kind": list(DIALOGS)}, answers="decline")
def escape(lab: Lab, kind: str) -> None:
    """After Esc the model is asked again, and no file is made."""
    tui, (call, options) = lab.launch(), DIALOGS[kind]
    tui.submit("Make a file.", reply=[call, Hold("I will try another way.")])
    tui.expect_dialog(kind, *options)
    tui.await_steady(0.5)
    tui.save_screen(kind, state="dialog", kind=kind, options=options, quote=kind == "command")
    with lab.step(f"On the {kind} dialog", table="Esc"):
        tui.press("Escape")
        tui.expect_requests(1)
        tui.expect_text("I will try another way.")
        tui.expect_state("busy")
        tui.expect_no_file("made", during=0.1)


@fact.case(answers="start")
def notice(lab: Lab) -> None:
    """At the first start an advertisement covers the box. Esc closes it."""
    tui = lab.launch(dialog="notice")
    tui.expect_dialog("notice")
    tui.save_screen("notice", state="dialog", kind="notice")
    with lab.step("On the advertisement", table="Esc"):
        tui.press("Escape")
        tui.expect_state("idle")
