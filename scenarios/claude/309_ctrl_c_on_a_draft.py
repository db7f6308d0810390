from tuilab import Fact, Lab

fact = Fact(
    309,
    "Ctrl+C during a Claude Code turn stops the turn first, and wipes the draft second",
    agent="claude",
    mechanism="""
    With text in the box, Ctrl+C has two things that it could mean, and takes them in turn. A driver that
    sends it twice to be sure loses what a person had typed.
    """,
)


@fact.case(params={"situation": ["streaming", "running"]})
def draft(lab: Lab, situation: str) -> None:
    """The first Ctrl+C keeps the draft. The second clears it, and does not exit."""
    tui = lab.reach(situation).tui
    tui.type("a draft")
    tui.expect_text("a draft")
    with lab.step(f"Ctrl+C, {situation}", table="With a draft in the box"):
        tui.press("C-c")
        tui.expect_text("Interrupted")
        tui.await_steady(0.5)
        tui.expect_state("idle")
        tui.expect_text("a draft")
    with lab.step(f"Ctrl+C again, after {situation}", table="With a draft in the box"):
        tui.press("C-c")
        tui.expect_gone("a draft")
        tui.expect_still("idle")
