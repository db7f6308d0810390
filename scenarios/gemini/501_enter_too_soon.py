from tuilab import Fact, Lab

from ._turns import await_turn_end

fact = Fact(
    501,
    "Enter right behind a paste sends nothing in Gemini CLI",
    agent="gemini",
    mechanism="""
    An Enter that Gemini CLI reads within some tens of milliseconds of a paste, or of typed text (fact 102),
    is a line break. The time counts from when it reads the text, so on a busy machine a fixed gap is not
    enough: a driver should wait for the text to show first.
    """,
    not_measured=["The exact length of the gap."],
)


@fact.case(answers="send")
def paste(lab: Lab) -> None:
    """A bracketed paste and Enter in one write stay in the box. A later Enter sends them."""
    tui = lab.launch()
    tui.script("Say hello.")
    with lab.step("A paste and Enter in one write"):
        tui.type("\x1b[200~Say hello.\x1b[201~\r")
        tui.expect_text("Say hello.")
        tui.expect_no_request(during=1)
        tui.save_screen("draft", state="idle")
    with lab.step("Enter, later"):
        tui.press("Enter")
        tui.expect_records("user", "gemini")
        await_turn_end(tui)
        tui.save_screen("answered", state="idle")
