from tuilab import Fact, Lab

from ._turns import ABORTED, ARMED, streaming

fact = Fact(
    401,
    "It takes two separate presses of Esc to interrupt an opencode turn",
    agent="opencode",
    mechanism="""
    The first Esc only arms the interrupt, and the footer says so. A terminal sends Alt with a key as Esc and
    that key, so two Esc bytes that arrive together are one key to opencode. A driver should send one Esc,
    wait for the footer to change, and send the other. Ctrl+C is no substitute: it exits (fact 101).
    """,
)

WAYS = "Esc while an answer streams"


@fact.case(smoke=True, answers="interrupt")
def apart(lab: Lab) -> None:
    """The first Esc changes only the footer. The second ends the turn, and keeps the TUI and the draft."""
    tui, answer = streaming(lab)
    tui.save_screen("streaming", state="busy")
    tui.paste("an unsent draft")
    tui.expect_text("an unsent draft")
    with lab.step("Esc", table=WAYS):
        tui.press("Escape")
        tui.expect_text(ARMED)
        assert not answer.dropped.is_set()
    with lab.step("Esc again", table=WAYS):
        tui.press("Escape")
        tui.expect_records(ABORTED)
        tui.expect_that("the stream is closed", answer.dropped.is_set)
        tui.expect_state("idle")
        tui.expect_text("· interrupted")
        tui.expect_text("an unsent draft")
        tui.save_screen("interrupted-with-draft", state="idle")


@fact.case
def together(lab: Lab) -> None:
    """Two Esc bytes in one write, as from `tmux send-keys Escape Escape`, do not end the turn."""
    tui, answer = streaming(lab)
    with lab.step("Esc Esc in one write", table=WAYS, no_effect=True):
        tui.press("Escape", "Escape", guarded=False)
        tui.expect_still("busy", during=1)
        tui.expect_no_records()
        assert not answer.dropped.is_set()
        lab.observe("armed", tui.has_text(ARMED), otherwise="the interrupt is not armed")


@fact.case
def too_late(lab: Lab) -> None:
    """The armed state lapses by itself after a few seconds, and the next Esc only arms again."""
    tui, answer = streaming(lab)
    tui.press("Escape")
    tui.expect_text(ARMED)
    tui.save_screen("interrupt-armed", state="busy")
    tui.expect_gone(ARMED)
    with lab.step("Esc after the hint has gone", table=WAYS):
        tui.press("Escape")
        tui.expect_text(ARMED)
        tui.expect_no_records()
        assert not answer.dropped.is_set()
