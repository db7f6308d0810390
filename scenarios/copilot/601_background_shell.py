from tuilab import Fact, Lab, Run, Say

fact = Fact(
    601,
    "Copilot CLI keeps its spinner after the turn while a background shell lives",
    agent="copilot",
    mechanism="""
    The footer still offers to interrupt, but the `agentStop` hook has fired and a prompt is sent at once. A
    driver that waits for the spinner to go waits for as long as the command runs.
    """,
)

WAITING = "Waiting for background shells"


@fact.case(answers="over")
def spinner(lab: Lab) -> None:
    """The turn is over when `agentStop` fires, though the footer shows a spinner for a background shell."""
    tui, job = lab.launch(hooks=["agentStop"]), lab.job()
    tui.save_screen("start", state="idle")
    tui.submit("Start the job.", reply=[Run(job.command, background=True), Say("It has started.")])
    tui.expect_dialog("command")
    with lab.step("Approve a background command", any_records=True):
        tui.approve()
        tui.expect_hook("agentStop")
        tui.expect_process(job.name)
        tui.expect_text(WAITING)
        tui.expect_text("esc interrupt")
        tui.save_screen("background-shell", state="idle", quote=True)
    with lab.step("A prompt under that spinner", any_records=True):
        tui.submit("Say more.", reply=Say("Here is more."))
        tui.expect_text("Here is more.")
        tui.expect_hook("agentStop")
        tui.expect_process_lives(job.name)
