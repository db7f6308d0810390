from tuilab import Fact, Lab, Run, Say

from ._turns import expect_completion, open_task_dialog, with_daemon

fact = Fact(
    23,
    "Run in background leaves the whole Codex turn running",
    agent="codex",
    mechanism="""
    The turn runs in the daemon (fact 24), and the TUI only shows it. After `2` on the task dialog (fact 37)
    the command, the model requests, the records and the hooks all go on. An approval waits until a TUI
    comes back with `codex resume`.
    """,
)


@fact.case
def background(lab: Lab) -> None:
    """`2` ends the TUI alone. When the command ends, the model is asked again and the turn completes."""
    job = lab.job()
    tui = with_daemon(lab, hooks=("Stop",))
    tui.submit("Run the job.", reply=Run(job.command))
    tui.approve()
    tui.expect_process(job.name)
    open_task_dialog(tui)
    with lab.step("`2` (Run in background)"):
        tui.press("2")
        assert tui.expect_exit() == 0
        tui.expect_process_lives(job.name)
        tui.expect_process("app-server")
        tui.expect_no_records(during=0)
    with lab.step("The command ends"):
        job.finish()
        tui.expect_records("custom_tool_call_output", "task_complete", among_others=True)
        tui.expect_requests(1)
        tui.expect_hook("Stop")


@fact.case
def approval_waits(lab: Lab) -> None:
    """A command that needs approval with no TUI there is not run. The next TUI is asked about it."""
    job = lab.job()
    tui = with_daemon(lab)
    tui.submit("Run two commands.", reply=[Run(job.command), Run("touch made"), Say("Both ran.")])
    tui.approve()
    tui.expect_process(job.name)
    open_task_dialog(tui)
    tui.choose("Run in background")
    tui.expect_exit()
    with lab.step("The model asks for a second command"):
        job.finish()
        tui.expect_records("custom_tool_call", among_others=True)
        tui.expect_no_file("made", says="the command does not run")
    with lab.step("`codex resume --last`, and yes"):
        tui = lab.launch("resume", "--last", wait=False)
        tui.approve()
        tui.expect_file("made", says="the command runs")
        expect_completion(tui)
