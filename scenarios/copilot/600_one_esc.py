from tuilab import Fact, Lab

fact = Fact(
    600,
    "One Esc does not stop a Copilot CLI turn",
    agent="copilot",
    mechanism="""
    The first Esc only puts a hint in the footer, and the hint expires. A driver that sends Esc as it would to
    Claude Code or Codex leaves the turn running. It should send two, or one Ctrl+C (fact 101).
    """,
)

HINT = "esc again to interrupt"


@fact.case(smoke=True, answers="interrupt")
def escape(lab: Lab) -> None:
    """Two presses of Esc in a row abort a turn. One does not, nor does another after the hint has gone."""
    scene = lab.reach("streaming")
    tui, stream_closed = scene.tui, scene.probes["stream closed"]
    tui.save_screen("streaming", state="busy")
    for name in ("One Esc", "Another, after the hint has gone"):
        with lab.step(name, table="While an answer streams"):
            tui.press("Escape")
            tui.expect_text(HINT)
            tui.expect_gone(HINT)
            tui.expect_state("busy")
            tui.expect_no_records()
            tui.expect_that("the stream is open", lambda: not stream_closed())
    with lab.step("Esc twice", table="While an answer streams"):
        tui.press_twice("Escape")
        tui.expect_records("assistant.turn_end", "abort", any_order=True)
        tui.expect_that("the stream is closed", stream_closed)
        tui.expect_state("idle")
        tui.save_screen("interrupted", state="idle")
