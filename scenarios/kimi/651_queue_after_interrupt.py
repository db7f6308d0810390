from tuilab import Fact, Hold, Lab

fact = Fact(
    651,
    "Interrupting Kimi Code starts the queued prompt at once",
    agent="kimi",
    mechanism="""
    Esc ends only the turn that is running. A driver that interrupts and then waits for an idle box waits for
    the queued turn too. Qwen Code puts such a prompt back in the box (fact 700).
    """,
)


@fact.case(smoke=True, answers="interrupt")
def queued(lab: Lab) -> None:
    """Esc aborts the turn, and a queued prompt goes to the model with no further key."""
    scene = lab.reach("streaming")
    tui = scene.tui
    tui.save_screen("streaming", state="busy")
    with lab.step("Queue a prompt"):
        prompt = tui.queue("Then say more.", reply=Hold("Here is more."))
        tui.expect_text("ctrl-s to steer")
        tui.expect_no_request()
        tui.save_screen("queued", state="busy")
    with lab.step("Esc"):
        tui.press("Escape")
        tui.expect_that("the first stream is closed", scene.probes["stream closed"])
        tui.expect_records("turn.cancel", "prompt.aborted", "turn.prompt", "step.begin", among_others=True)
        tui.expect_that("the queued prompt has reached the model", lambda: prompt.asked == 1)
        tui.expect_text("Here is more.")
        tui.expect_state("busy")
