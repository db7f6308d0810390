from tuilab import Fact, Lab

from ._turns import EMPTY_BOX, expect_abort, launch, think, write_draft

fact = Fact(
    11,
    "With a draft in Codex's box, Esc stops the turn and Ctrl+C only wipes the draft",
    agent="codex",
    mechanism="""
    Ctrl+C goes to the box first (fact 12), so it is no dependable interrupt. Esc is, but it leaves the draft
    where it was, and the next prompt is appended to it.
    """,
)

KEYS = "A draft during a turn"


@fact.case
def draft(lab: Lab) -> None:
    """Ctrl+C clears the draft while the turn goes on, and Up brings it back. Esc keeps it."""
    tui = launch(lab)
    think(tui)
    row = write_draft(tui)
    tui.save_screen("busy-with-draft", state="busy")
    with lab.step("Ctrl+C", table=KEYS):
        tui.press("C-c")
        tui.expect_text(EMPTY_BOX, says="with an empty box")
        tui.expect_still("busy")
        tui.expect_no_records(during=0)
    with lab.step("then Up", table=KEYS):
        tui.press("Up")
        tui.expect_text(row)
    with lab.step("Esc", table=KEYS):
        tui.press("Escape")
        expect_abort(tui)
        tui.expect_text(row)
        tui.expect_no_request(during=0.2)
