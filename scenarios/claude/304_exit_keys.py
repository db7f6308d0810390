from tuilab import Fact, Lab

fact = Fact(
    304,
    "Ctrl+D twice exits Claude Code in the middle of a command",
    agent="claude",
    mechanism="""
    Ctrl+D does not look at the turn, only at the box. The transcript then ends with a call that has no
    result. Ctrl+C spends its first press on the turn, so it takes three, and the interrupt is logged.
    """,
)

TABLE = "Keys that exit"


@fact.case(params={"situation": ["idle", "running"]})
def ctrl_d(lab: Lab, situation: str) -> None:
    """With an empty box, Ctrl+D twice exits. A running command dies with no record of that."""
    scene = lab.reach(situation)
    with lab.step(f"Ctrl+D twice, {situation}", table=TABLE):
        scene.tui.press("C-d", "C-d", gap=0.2)
        assert scene.tui.expect_exit() == 0
        scene.tui.expect_process_gone("job")
        ends = ("tool_result", "tool_result+toolDenialKind", "user+interruptedMessageId")
        scene.tui.expect_no_records(*ends, during=0.1)


@fact.case
def draft(lab: Lab) -> None:
    """With a draft in the box it does nothing."""
    scene = lab.reach("draft")
    with lab.step("Ctrl+D twice, with a draft", table=TABLE, no_effect=True):
        scene.tui.press("C-d", "C-d", gap=0.2)
        scene.tui.expect_still("idle", during=1)
        scene.tui.expect_text("an unsent draft")
        scene.tui.save_screen("draft", state="idle")


@fact.case(answers="quit")
def ctrl_c(lab: Lab) -> None:
    """The first Ctrl+C stops the command, and two more exit."""
    tui = lab.reach("running").tui
    with lab.step("Ctrl+C, running", table=TABLE):
        tui.press("C-c")
        tui.expect_records("tool_result+toolDenialKind", "user+interruptedMessageId")
        tui.expect_no_text("again to exit", during=0.1)
    with lab.step("then Ctrl+C twice", table=TABLE):
        tui.press("C-c", "C-c", gap=0.2)
        assert tui.expect_exit() == 0
