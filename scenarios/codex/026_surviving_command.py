from tuilab import Fact, Lab

from ._turns import expect_abort, expect_completion, launch, run, write_draft

fact = Fact(
    26,
    "An interrupted Codex command runs on until /stop",
    agent="codex",
    mechanism="""
    An interrupt ends the turn, and keeps its command as a background terminal, although the screen reports
    it as ended (fact 37). It can go on changing files during later turns. To stop the work as well as the
    turn, send `/stop` after the interrupt.
    """,
)


@fact.case(live=True, answers="kill")
def stop(lab: Lab) -> None:
    """The command survives Esc and the whole of the next turn. `/stop` ends it."""
    job = lab.job()
    tui = run(lab, launch(lab), job.command, job.name)
    with lab.step("Esc, and another turn"):
        tui.press("Escape")
        expect_abort(tui)
        tui.submit("Say hello, and do nothing else.")
        expect_completion(tui)
        tui.expect_process_lives(job.name, says="the command runs on")
    with lab.step("`/stop`"):
        write_draft(tui, "/stop")
        tui.press("Enter")
        tui.expect_process_gone(job.name, says="the command ends")
        tui.expect_records("item_completed")
        tui.expect_state("idle")
