from tuilab import Fact, Hold, Lab, Run, Say

fact = Fact(
    240,
    "Only the label under Corbits Code's box shows a turn, and a narrow pane has no room for it",
    agent="corbits",
    mechanism="""
    The label is the first thing that the lower edge drops. A dialog is a frame above the box, which a reply
    can draw too, but not in the same orange.
    """,
)

FRAME = "```\n┌──────────────┐\n│ █ Reject     │\n└──────────────┘\n```\n\n"


@fact.case
def imitated_dialog(lab: Lab) -> None:
    """A frame in a reply is no dialog."""
    tui = lab.launch()
    with lab.step("A reply that ends in a frame streams", any_records=True):
        tui.submit("Draw a dialog.", reply=Hold(FRAME))
        tui.expect_text("└──────────────┘")
        tui.expect_still("busy")


@fact.case
def no_label(lab: Lab) -> None:
    """With the cost shown in 40 columns, an approval can still be told, but an idle box is not certain."""
    tui = lab.launch(size=(40, 24), settings={"showPromptCost": True})
    with lab.step("A turn ends", any_records=True):
        tui.submit("Say hello.", reply=Say("Hello."))
        tui.expect_text("Hello.")
        tui.expect_still("idle")
        assert not tui.has_text("corbits code") and not tui.reading.certain
        tui.save_screen("no-label-idle", state="idle")
    with lab.step("The model asks to run a command", any_records=True):
        tui.submit("Make a file.", reply=Run("touch made"))
        tui.expect_dialog("command")
        tui.save_screen("no-label-command", state="dialog", kind="command")
