from tuilab import Fact, Hold, Lab, Run, Tui

from ._turns import await_turn_end, enter

fact = Fact(
    314,
    "A background command starts a Claude Code turn when it ends",
    agent="claude",
    mechanism="""
    The box is idle while the command runs, but the agent is not done: the command's end goes to the model
    with no prompt. Until then, `/exit` asks what to do with the command.
    """,
)


def start(lab: Lab, command: str) -> Tui:
    tui = lab.launch()
    tui.submit("Start the job.", reply=Run(command, background=True))
    tui.approve()
    await_turn_end(tui)
    tui.expect_process("job")
    return tui


@fact.case
def ends(lab: Lab) -> None:
    """The turn is over while the command runs. Its end starts another."""
    job = lab.job()
    tui = start(lab, job.command)
    tui.save_screen("background", state="idle")
    lab.unprompted(Hold("The job has ended.\n\nIt went well.\n"))
    with lab.step("The command ends"):
        job.finish()
        tui.expect_requests(1)
        tui.expect_text("The job has ended.")
        tui.expect_records("enqueue", "dequeue", "user")
        tui.expect_state("busy")


@fact.case
def exit(lab: Lab) -> None:
    """`/exit` opens a dialog and does not exit."""
    options = ("Exit and stop tasks", "Move to background and exit", "Stay")
    tui = start(lab, lab.job().command)
    with lab.step("`/exit`"):
        enter(tui, "/exit")
        tui.expect_dialog("exit", *options)
        tui.save_screen("exit-with-work", state="dialog", kind="exit", options=options, quote=True)
    with lab.step("`1` (Exit and stop tasks)"):
        tui.press("1")
        assert tui.expect_exit() == 0
        tui.expect_process_gone("job")
        tui.expect_records("cost-state", among_others=True)
