from tuilab import Fact, Hold, Lab

fact = Fact(
    700,
    "Cancelling Qwen Code's answer puts the prompt back in the box",
    agent="qwen",
    mechanism="""
    The box is then not empty, and a driver's next prompt is joined to the old one. It should clear the box
    after an interrupt, which one Ctrl+C does.
    """,
)

PROMPT = "Name a harbour."


@fact.case(smoke=True, answers="interrupt")
def cancelled(lab: Lab) -> None:
    """Esc before the answer has begun returns the prompt to the box, where the next one is joined to it."""
    tui, answer = lab.launch(), Hold("")
    tui.save_screen("start", state="idle")
    tui.submit(PROMPT, reply=answer)
    tui.expect_state("busy")
    tui.await_steady(0.5)
    with lab.step("Esc"):
        tui.press("Escape")
        tui.expect_that("the stream is closed", answer.dropped.is_set)
        tui.expect_state("idle")
        tui.expect_that("the box holds the prompt", lambda: tui.reading.draft == PROMPT)
        tui.save_screen("prompt-put-back", state="idle", quote=True)
    with lab.step("Paste the next prompt"):
        tui.paste("Go on.")
        tui.expect_that("the box holds both", lambda: tui.reading.draft == f"{PROMPT}Go on.")
    with lab.step("Ctrl+C"):
        tui.press("C-c")
        tui.expect_text("Type your message")
        tui.expect_state("idle")


@fact.case
def queued(lab: Lab) -> None:
    """A queued prompt goes back to the box too, and is not sent."""
    tui = lab.reach("streaming").tui
    tui.save_screen("streaming", state="busy")
    tui.queue("Then say more.")
    tui.expect_text("1 queued")
    tui.save_screen("queued", state="busy")
    with lab.step("Esc with a prompt queued"):
        tui.press("Escape")
        tui.expect_state("idle")
        tui.expect_that("the box holds the queued prompt", lambda: "Then say more." in tui.reading.draft)
        tui.expect_no_request()
