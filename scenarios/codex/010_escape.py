from tuilab import Fact, Lab, Say

from ._turns import EMPTY_BOX, expect_abort, expect_completion, launch, stream, write_draft

fact = Fact(
    10,
    "A spare Esc is not harmless in Codex",
    agent="codex",
    mechanism="""
    Esc interrupts a turn, so a driver is tempted to send it a few times to be sure. On an idle box the
    second Esc starts browsing earlier prompts, and the next keys no longer go to the box.

    Esc is also the first byte of Alt+key. Send it in a write of its own, and wait for its effect.
    """,
)

KEYS = "Esc"


@fact.case
def idle(lab: Lab) -> None:
    """One Esc leaves a draft alone. Two on an empty box leave the box, and select the last prompt."""
    tui = launch(lab)
    tui.submit("The first prompt.", reply=Say("The first answer."))
    expect_completion(tui)
    draft = write_draft(tui)
    with lab.step("Esc with a draft", table=KEYS, no_effect=True):
        tui.press("Escape")
        tui.expect_still("idle", during=0.2)
        tui.expect_text(draft)
    tui.press("C-u")
    tui.expect_text(EMPTY_BOX, says="with an empty box")
    with lab.step("Esc on an empty box", table=KEYS):
        tui.press("Escape")
        tui.expect_text("esc again to edit previous message")
        tui.save_screen("esc-again", state="idle")
    with lab.step("a second Esc", table=KEYS):
        tui.press("Escape")
        tui.expect_dialog("transcript")
        tui.save_screen("transcript", state="dialog", kind="transcript")


@fact.case
def streaming(lab: Lab) -> None:
    """Esc with a letter in the same write is neither of them. Esc alone interrupts and closes the stream, and
    so do two in one write.
    """
    tui = launch(lab)
    answer = stream(tui)
    with lab.step("Esc and `x` in one write, during an answer", table=KEYS, no_effect=True):
        tui.press("Escape", "x", guarded=False)
        tui.expect_still("busy")
        tui.expect_text(EMPTY_BOX, says="with an empty box")
    with lab.step("Esc during an answer", table=KEYS):
        tui.press("Escape")
        tui.expect_records("message", "turn_aborted", racing=["token_count"])
        tui.expect_state("idle")
        tui.expect_that("the model's stream is closed", answer.dropped.is_set)
    stream(tui, "Write another.")
    with lab.step("Two Esc in one write, during an answer", table=KEYS):
        tui.press("Escape", "Escape", guarded=False)
        expect_abort(tui)
