from tuilab import Fact, Lab, Say

from ._turns import await_turn_end

fact = Fact(
    305,
    "Esc twice opens Rewind in Claude Code, or clears the draft",
    agent="claude",
    mechanism="""
    Esc is harmless on an idle box only once. A driver that sends a spare one to be sure ends in a dialog,
    where the next prompt is lost.
    """,
)


@fact.case
def empty_box(lab: Lab) -> None:
    """After a turn, Esc twice opens Rewind. One more closes it."""
    tui = lab.launch()
    tui.submit("Say hello.", reply=Say("Hello."))
    await_turn_end(tui)
    with lab.step("Esc twice on an empty box"):
        tui.press("Escape", "Escape", gap=0.25)
        tui.expect_dialog("rewind")
        tui.expect_text("No code changes")
        tui.save_screen("rewind", state="dialog", kind="rewind", quote=True)
    with lab.step("Esc"):
        tui.press("Escape")
        tui.expect_state("idle")
        tui.expect_no_records()


@fact.case
def draft(lab: Lab) -> None:
    """With a draft, the same keys clear it and open nothing."""
    tui = lab.reach("draft").tui
    with lab.step("Esc twice on a draft"):
        tui.press("Escape", "Escape", gap=0.25)
        tui.expect_gone("an unsent draft")
        tui.expect_still("idle")
