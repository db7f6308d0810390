from tuilab import Fact, Lab

from ._turns import at_approval

fact = Fact(4, "A digit answers a Codex dialog at once", agent="codex")


@fact.case(live=True)
def approval(lab: Lab) -> None:
    """`1` approves a command with no Enter."""
    tui = at_approval(lab, "touch made")
    with lab.step("`1` on the approval"):
        tui.press("1")
        tui.expect_file("made")
        tui.expect_records("task_complete", among_others=True)
        tui.expect_state("idle")
