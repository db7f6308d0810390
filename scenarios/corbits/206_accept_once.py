from tuilab import Fact, Lab, Tui

from ._prompts import WATCHDOG, ask_to_touch, expect_prompt, expect_settled, step, touch

fact = Fact(
    206,
    "Accepting a Corbits Code call once grants nothing more",
    agent="corbits",
    method="The scenario removed the file after each run of the command.",
    not_measured=["The two `Always allow` options.", WATCHDOG],
)


def accept_once(lab: Lab, tui: Tui) -> None:
    tui.approve()
    tui.expect_file("again")
    (lab.work / "again").unlink()


@fact.case(answers="approve")
def asks_again(lab: Lab) -> None:
    """`Accept once` runs the command. The same command asks again, in the same turn and in the next."""
    tui = lab.launch()
    tui.submit("Run `touch again` twice.", reply=[touch("again"), touch("again")])
    with step(lab, "`Accept once`, and the same call in the same turn"):
        accept_once(lab, tui)
        tui.expect_requests(1)
        expect_prompt(tui, "again")
        tui.expect_no_file("again")
    with step(lab, "`Accept once`, and the same call in the next turn"):
        accept_once(lab, tui)
        expect_settled(tui)
        ask_to_touch(tui, "again")
        tui.expect_no_file("again")
