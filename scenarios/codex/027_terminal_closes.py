from tuilab import Fact, Lab

from ._turns import run, with_daemon, without_daemon

fact = Fact(
    27,
    "Closing the terminal does not stop a Codex turn in the daemon",
    agent="codex",
    mechanism="""
    Killing the pane, or losing an SSH connection, ends the TUI alone. The turn goes on as after
    `Run in background` (fact 23). Without a daemon the turn dies with the TUI, and its rollout file stops
    with neither `task_complete` nor `turn_aborted`: a reader of that file has to watch the process too.
    """,
)

MODES = "The terminal closes while a command runs"


@fact.case
def daemon(lab: Lab) -> None:
    """The TUI ends. The daemon and the command run on, and the turn completes."""
    job = lab.job()
    tui = run(lab, with_daemon(lab), job.command, job.name)
    with lab.step("With a daemon", table=MODES):
        tui.hang_up()
        tui.expect_that("only the daemon is left of `codex`", lambda: tui.processes.count("codex") == 1)
        tui.expect_process_lives(job.name)
        tui.expect_no_records(during=0)
    with lab.step("then the command ends", table=MODES):
        job.finish()
        tui.expect_records("custom_tool_call_output", "task_complete", among_others=True)


@fact.case
def embedded(lab: Lab) -> None:
    """With `--no-daemon`, Codex and the command end, and no record closes the turn."""
    job = lab.job()
    tui = run(lab, without_daemon(lab), job.command, job.name)
    with lab.step("With no daemon", table=MODES):
        tui.hang_up()
        tui.expect_process_gone("codex")
        tui.expect_process_gone(job.name)
        tui.expect_no_records(during=0.2)
