from tuilab import Fact, Lab

fact = Fact(
    801,
    "Ctrl+C only empties pi's box, and the Esc that stops a turn fills it with what was queued",
    agent="pi",
    mechanism="""
    Esc is the only key that stops a turn and leaves pi running. A prompt that was queued is then in the box,
    and the next prompt would be added to it. One Ctrl+C empties the box, but a second one right after it
    exits.
    """,
)

QUEUED = "Then say more."
TABLE = "While an answer streams"


@fact.case(answers="interrupt")
def keys(lab: Lab) -> None:
    """Ctrl+C takes a draft away, and the answer streams on. Esc ends it, and gives a queued prompt back."""
    scene = lab.reach("streaming")
    tui, is_closed = scene.tui, scene.probes["stream closed"]
    tui.save_screen("streaming", state="busy")
    with tui.setting_up("a queued prompt and a draft"):
        tui.queue(QUEUED)
        tui.expect_text(f"Steering: {QUEUED}")
        tui.paste("an unsent draft")
        tui.expect_text("an unsent draft")
    tui.save_screen("queued", state="busy")
    with lab.step("Ctrl+C", table=TABLE):
        tui.press("C-c")
        tui.expect_gone("an unsent draft")
        tui.expect_still("busy", during=1)
        assert not is_closed()
    with lab.step("Esc", table=TABLE):
        tui.press("Escape")
        tui.expect_that("the stream is closed", is_closed)
        tui.expect_records("assistant+aborted")
        tui.expect_state("idle")
        tui.expect_that("the queued prompt is in the box", lambda: tui.reading.draft == QUEUED)
        tui.expect_no_request()
        tui.save_screen("prompt-put-back", state="idle")
