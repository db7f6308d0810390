import re

from tuilab import Fact, Hold, Lab, Run

fact = Fact(
    652,
    "Kimi Code says `Working` during an answer, but shows only a moon during a command",
    agent="kimi",
    mechanism="""
    The box stays, and the title holds the first prompt in every state. A driver that looks for the word or
    for a braille spinner takes a running command for an idle agent.
    """,
)

MOON = re.compile(r"(?m)^ +[🌑-🌘]")
WORKING = re.compile(r"(?m)^ +[\u2800-\u28ff] Working")
TABLE = "One turn"


@fact.case(answers="over")
def signs(lab: Lab) -> None:
    """The turn is over when no spinner or moon stands above the box, or at the record `turn.ended`."""
    tui, job, answer = lab.launch(), lab.job(), Hold("The job is done.")
    tui.submit("Run the job.", reply=[Run(job.command), answer])
    tui.expect_dialog("command")
    tui.await_steady(0.5)
    with lab.step("The command runs", table=TABLE):
        tui.approve()
        tui.expect_process(job.name)
        tui.expect_text(MOON)
        tui.expect_no_text("Working")
        tui.expect_title("Run the job.")
        tui.save_screen("running", state="busy", quote=True)
    with lab.step("The answer streams", table=TABLE):
        job.finish()
        tui.expect_text("The job is done.")
        tui.expect_text(WORKING)
        tui.expect_no_text(MOON)
    with lab.step("The turn ends", table=TABLE):
        answer.release()
        tui.expect_records("turn.ended", "prompt.completed", among_others=True)
        tui.expect_gone(WORKING)
        tui.expect_no_text(MOON)
        tui.expect_title("Run the job.")
        tui.save_screen("answered", state="idle")
