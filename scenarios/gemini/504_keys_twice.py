from tuilab import Fact, Lab, Say

from ._turns import PLACEHOLDER, await_turn_end

fact = Fact(
    504,
    "Esc twice opens Rewind in Gemini CLI, and Ctrl+D twice exits",
    agent="gemini",
    method="""
    Both Esc went in one write. Gemini CLI allows 500 ms between them by its own clock, and on a busy machine
    its redraw after the first can use that up.
    """,
    mechanism="""
    A driver that sends a spare Esc to be sure ends in a dialog, under a title that still says `Ready`.
    """,
)


@fact.case
def twice(lab: Lab) -> None:
    """Esc twice clears a draft, and on an empty box opens Rewind. Ctrl+D twice exits."""
    tui = lab.launch()
    tui.submit("Say hello.", reply=Say("Hello."))
    await_turn_end(tui, "Hello.")
    tui.paste("a draft")
    tui.expect_gone(PLACEHOLDER)
    with lab.step("Esc twice on a draft"):
        tui.press("Escape", "Escape", guarded=False)
        tui.expect_text(PLACEHOLDER)
        tui.expect_still("idle", during=1)
    with lab.step("Esc twice on an empty box"):
        tui.press("Escape", "Escape", guarded=False)
        tui.expect_dialog("rewind")
        tui.expect_title("Ready")
        tui.save_screen("rewind", state="dialog", kind="rewind", quote=True)
    tui.press("Escape")
    tui.expect_state("idle")
    with lab.step("Ctrl+D twice"):
        tui.press("C-d", "C-d", gap=0.3)
        assert tui.expect_exit() == 0
