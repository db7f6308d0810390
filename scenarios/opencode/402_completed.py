from tuilab import Fact, Lab

from ._turns import ABORTED, ANSWERED, REFUSED, ask_to_run, interrupt

fact = Fact(
    402,
    "opencode records a killed command as completed, and a rejected one as an error",
    agent="opencode",
    method="""
    The command was `./job`, which ends when the scenario says so. opencode changes its rows in place, so a
    record here is a new row (`tool`) or the outcome that a row took (`tool.completed`).
    """,
    mechanism="""
    `completed` means that the tool returned, not that the command succeeded or even ended by itself. Only
    the message tells an interrupt, by `MessageAbortedError`. opencode gives an interrupted tool 250 ms to
    return, and marks one that takes longer as an `error`, so the status depends on the machine's load.

    A rejection ends the turn without that mark and without another request to the model. The last message
    finishes with `tool-calls`, exactly as one in the middle of a turn does, so a program that waits for
    `stop` waits for ever.
    """,
)

ENDS = "How a command ends"


@fact.case(race=3, answers="kill")
def killed(lab: Lab) -> None:
    """Two Esc kill the command with the turn. Its record says `completed` unless the machine is slow."""
    tui, job = lab.launch(), lab.job()
    ask_to_run(tui, job.command)
    tui.approve()
    tui.expect_process(job.name)
    tui.expect_state("busy")
    tui.save_screen("running", state="busy")
    with lab.step("Esc, Esc", table=ENDS):
        interrupt(tui)
        tui.expect_process_gone(job.name)
        tui.expect_that("the turn is aborted", lambda: tui.has_record(ABORTED))
        lab.observe_rate("the killed command is `completed`", tui.has_record("tool.completed"))
        tui.expect_records(ABORTED, racing=("tool.completed", "tool.error"))
        tui.expect_state("idle")


@fact.case
def failed(lab: Lab) -> None:
    """A command that exits with status 1 is `completed` too, and the turn goes on."""
    tui, job = lab.launch(), lab.job()
    ask_to_run(tui, job.command)
    tui.approve()
    tui.expect_process(job.name)
    with lab.step("the command exits with 1", table=ENDS):
        job.finish(1)
        tui.expect_records("tool.completed", "step-finish", "assistant.tool-calls", *ANSWERED)
        tui.expect_state("idle")


@fact.case(smoke=True, answers="over")
def rejected(lab: Lab) -> None:
    """Reject ends the turn. The model is not told, and no record says that the turn is over."""
    tui = lab.launch()
    ask_to_run(tui, "touch made")
    with lab.step("Reject", table=ENDS):
        tui.reject()
        tui.expect_records(*REFUSED)
        tui.expect_state("idle")
        tui.expect_no_request()
        tui.expect_no_file("made", says="the command does not run")
