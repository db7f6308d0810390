from tuilab import Fact, Lab

from ._turns import ABORT, launch, run, with_daemon, without_daemon

fact = Fact(
    25,
    "Without a daemon, Ctrl+C aborts a Codex turn at once",
    agent="codex",
    method="A release that has no `--no-daemon` was started without it, since it starts no daemon anyway.",
    mechanism="""
    The turn then runs inside the TUI, so there is nothing to leave running and no task dialog (fact 37). A
    driver has to know which mode it is in, and one `-c` on the command line is enough to change it.
    """,
)


@fact.case(live=True)
def ctrl_c(lab: Lab) -> None:
    """With `--no-daemon` the first Ctrl+C aborts the turn. The second exits, and ends the command."""
    tui = run(lab, without_daemon(lab), "sleep 20", "sleep")
    with lab.step("Ctrl+C while the command runs"):
        tui.press("C-c")
        tui.expect_records(*ABORT)
        tui.expect_state("idle")
        tui.expect_no_process("app-server", during=0)
        tui.expect_process_lives("sleep")
    # In no step, because the record of the command's end races with the exit.
    tui.press("C-c")
    assert tui.expect_exit() == 0
    tui.expect_process_gone("sleep", timeout=5)
    assert "task" not in tui.dialogs_seen


@fact.case
def config_flag(lab: Lab) -> None:
    """A setting given with `-c` has the same effect as `--no-daemon`."""
    with lab.step("`codex -c model_reasoning_effort=low`"):
        tui = launch(lab, "-c", "model_reasoning_effort=low")
        tui.expect_no_process("app-server")
    # With no daemon in a plain start either, the flag has changed nothing.
    with_daemon(lab)
