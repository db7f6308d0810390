from tuilab import Fact, Lab

from ._prompts import (
    NOT_RUN,
    OLD_WORDING,
    WATCHDOG,
    ask_to_touch,
    expect_nothing_granted,
    expect_settled,
    step,
)

fact = Fact(
    201,
    "A call that is rejected in Corbits Code does not run",
    agent="corbits",
    mechanism="""
    The label in the input box's lower edge is the only sign that a turn is over: `corbits code` when idle,
    `waiting` under a prompt, and a spinner otherwise. The placeholder `message…` shows in all three.

    On 0.2.99 a rejection ends the turn, and the model hears of it only with the next prompt.
    """,
    not_measured=[WATCHDOG],
)


OPTIONS = ("Reject", "Accept once", "Always allow touch *", "Always allow this exact command")


@fact.case(smoke=True, answers="decline")
def reject(lab: Lab) -> None:
    """After `Reject` the command has not run, the footer returns to idle, and the same command asks again."""
    tui = lab.launch()
    ask_to_touch(tui, "rejected")
    tui.save_screen("permission", state="dialog", kind="command", options=OPTIONS, quote=True)
    with step(lab, "`Reject`"):
        tui.reject()
        expect_settled(tui)
        tui.expect_no_file("rejected", during=0.1)
    expect_nothing_granted(lab, tui, "rejected")


@fact.case
def wording(lab: Lab) -> None:
    """The rejected call's row reads `not run: no approval was granted`."""
    tui = lab.launch()
    ask_to_touch(tui, "rejected")
    tui.reject()
    with step(lab, "The call's row", known_fault=OLD_WORDING):
        tui.expect_text(NOT_RUN)
        tui.expect_state("idle")
