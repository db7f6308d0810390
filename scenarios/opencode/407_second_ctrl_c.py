from contextlib import suppress

from tuilab import Fact, Lab, ProgramExited

from ._turns import ABORTED, ask_to_run

fact = Fact(
    407,
    "A second Ctrl+C can cut opencode's exit short and leave its command running",
    agent="opencode",
    method="The second Ctrl+C was sent as soon as opencode's screen had gone, while its process still ran.",
    mechanism="""
    One Ctrl+C exits (fact 101). opencode first gives the terminal back, and then ends the turn. In between,
    another Ctrl+C is no longer a key but SIGINT. The double press that other agents need is therefore
    harmful here: a driver should send one Ctrl+C and wait for the exit.
    """,
)


@fact.case(race=5)
def during_the_exit(lab: Lab) -> None:
    """The command can outlive opencode, and the turn can stay open in the database."""
    tui, job = lab.launch(), lab.job()
    ask_to_run(tui, job.command)
    tui.approve()
    tui.expect_process(job.name)
    tui.press("C-c")
    with suppress(ProgramExited):
        tui.wait_for(lambda screen: "┃" not in screen.text, "the screen to go")
        tui.press("C-c", guarded=False)
    tui.expect_state("exited")
    lab.observe_rate("the command lives on", tui.has_process(job.name, during=0.5))
    lab.observe_rate("no record ends the turn", not tui.has_record(ABORTED))
