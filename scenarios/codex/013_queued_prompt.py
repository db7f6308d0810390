from tuilab import Fact, Lab, Say

from ._turns import expect_abort, expect_completion, launch, stream, think

fact = Fact(
    13,
    "During a Codex turn, Tab queues a prompt and Enter steers the turn",
    agent="codex",
    mechanism="""
    A queued prompt becomes a turn of its own, so it has its own `task_complete`. A steering prompt joins the
    running turn, so a driver that counts one `task_complete` for each prompt waits for ever.

    An interrupt does not send a queued prompt. It returns to the box as a draft (fact 11).
    """,
)

KEYS = "A second prompt during a turn"
SECOND = "The second prompt."


@fact.case
def queued(lab: Lab) -> None:
    """A prompt queued with Tab waits for the turn's end, and then starts another."""
    tui = launch(lab)
    answer = stream(tui)
    with lab.step("Tab", table=KEYS):
        tui.queue(SECOND, reply=Say("The second answer."))
        tui.expect_text(f"↳ {SECOND}")
        tui.expect_no_request()
        tui.save_screen("queued", state="busy")
    with lab.step("then the answer ends", table=KEYS):
        answer.release()
        tui.expect_text("The second answer.")
        tui.expect_records("task_complete", "task_started", "task_complete", among_others=True)
        tui.expect_state("idle")


@fact.case
def interrupted(lab: Lab) -> None:
    """Esc puts a queued prompt back in the box, unsent."""
    tui = launch(lab)
    think(tui)
    tui.queue(SECOND)
    with lab.step("Tab, then Esc", table=KEYS):
        tui.press("Escape")
        expect_abort(tui)
        tui.expect_text(f"› {SECOND}")
        tui.expect_no_request()


@fact.case
def steered(lab: Lab) -> None:
    """A prompt sent with Enter reaches the model within the same turn."""
    tui = launch(lab)
    answer = stream(tui)
    with lab.step("Enter", table=KEYS):
        second = tui.queue(SECOND, reply=Say("The second answer."), key="Enter")
        lab.observe(
            "it cuts the answer short", answer.dropped.wait(1), otherwise="it waits for the answer to end"
        )
        answer.release()
        tui.expect_text("The second answer.")
        tui.expect_no_records("task_started", "turn_aborted", during=0)
        expect_completion(tui)
        assert second.asked == 1
