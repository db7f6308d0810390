from tuilab import Fact, Lab

from ._turns import APPROVAL, DECLINED

fact = Fact(
    302,
    "One Ctrl+C does not decline a Claude Code approval",
    agent="claude",
    mechanism="""
    The first Ctrl+C or Ctrl+D only arms the dialog, for less than a second. A driver that sends Ctrl+C,
    looks, and tries again never gets out. Esc declines at once.
    """,
)

DECLINING = {"4": "`4`", "Escape": "Esc", "C-d C-d": "Ctrl+D twice"}


@fact.case
def once(lab: Lab) -> None:
    """The dialog stays after one Ctrl+C, and the command does not run."""
    scene = lab.reach("approval")
    with lab.step("Ctrl+C on the approval"):
        scene.tui.press("C-c")
        scene.tui.expect_text("again to cancel")
        scene.tui.expect_still("dialog", "command", during=1)
        scene.tui.expect_no_file("made", during=0.1)


@fact.case
def far_apart(lab: Lab) -> None:
    """A second Ctrl+C that comes after the hint has gone only arms the dialog again."""
    tui = lab.reach("approval").tui
    with lab.step("Ctrl+C"):
        tui.press("C-c")
        tui.expect_text("again to cancel")
        tui.expect_gone("again to cancel", says="and its hint lapses")
    with lab.step("Ctrl+C again"):
        tui.press("C-c")
        tui.expect_text("again to cancel")
        tui.expect_still("dialog", "command")
        tui.expect_no_records()


@fact.case(params={"keys": list(DECLINING)}, answers="decline")
def decline(lab: Lab, keys: str) -> None:
    """`4`, Esc and Ctrl+D twice each decline, and end the turn with the same records and no more requests."""
    tui = lab.reach("approval").tui
    tui.expect_dialog("command", *APPROVAL)
    with lab.step(DECLINING[keys], table="Ways to decline"):
        tui.press(*keys.split(), gap=0.2 if " " in keys else 0)
        tui.expect_records(*DECLINED)
        tui.expect_state("idle")
        tui.expect_no_file("made", during=0.1)
        tui.expect_no_request()
