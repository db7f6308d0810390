from tuilab import Fact, Lab

from ._turns import ABORT, at_approval

fact = Fact(36, "Denying a command aborts the Codex turn", agent="codex")


@fact.case(params={"key": ["3", "Escape", "C-c"]}, live=True)
def deny(lab: Lab, key: str) -> None:
    """Each way of saying no ends the turn. The command does not run, and the model is not asked again."""
    tui = at_approval(lab, "touch made")
    with lab.step(f"`{key}`", table="Ways to deny"):
        tui.press(key)
        tui.expect_records(*ABORT, racing=["item_completed"])
        tui.expect_state("idle")
        tui.expect_no_file("made")
        tui.expect_no_request(during=0.1)
