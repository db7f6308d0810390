from tuilab import Fact, Hold, Lab, SubAgent

fact = Fact(
    440,
    "opencode's view of a sub-agent has no box, and does not show that the turn runs",
    agent="opencode",
    mechanism="""
    A sub-agent has a session of its own. In its view a bar with the keys for the other sessions takes the
    place of the box and of the footer, which is where opencode shows a running turn.
    """,
)


@fact.case
def view(lab: Lab) -> None:
    """Ctrl+X and Down open the view, and Up leaves it."""
    tui, count = lab.launch(), Hold("Counting.\n\n")
    tui.submit("Delegate it.", reply=SubAgent("Count the pebbles.", count))
    with tui.setting_up("a running sub-agent"):
        tui.expect_that("the sub-agent's answer streams", count.streaming.is_set)
        tui.expect_text("view subagents")
    with lab.step("Ctrl+X, Down", any_records=True):
        # Ctrl+X waits only 2 s for the next key, and a guarded key can take longer on a crowded machine.
        tui.press("C-x", "Down", gap=0.1)
        tui.expect_dialog("subagent")
        tui.expect_no_text("interrupt", during=0.1)
        tui.save_screen("sub-agent-view", state="dialog", kind="subagent", quote=True)
    with lab.step("Up", any_records=True):
        tui.press("Up")
        tui.expect_state("busy")
