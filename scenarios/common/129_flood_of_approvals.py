from tuilab import Fact, Lab, McpCall, Parallel, Repeat, Run, Tui

fact = Fact(
    129,
    "One Ctrl+C does not end a flood of approvals in every agent",
    method="""
    The model answered every request with two more commands that need approval. The first approvals were
    rejected, three at most, or else three were approved. If an approval was still open, Ctrl+C was pressed.
    In the last case each request was answered with one call of an MCP tool.
    """,
    mechanism="""
    Where a rejection ends the turn, no flood can feed on rejections, and rejecting is the way out. Where
    Ctrl+C only declines the open approval, or is swallowed, the driver has to answer each one.
    """,
    not_measured=[
        "Whether an agent that exits still asks the model, or runs a command that was approved before. "
        "In Cline both race with the exit."
    ],
)

ANSWERS = 3


def flood(lab: Lab) -> Tui:
    tui = lab.launch()
    calls = Repeat(lambda count: Parallel(Run(f"touch flood-{count}a"), Run(f"touch flood-{count}b")))
    with tui.setting_up("a flood of approvals"):
        tui.submit("Keep trying.", reply=calls)
        tui.expect_dialog("command")
    return tui


def reject_some(lab: Lab, tui: Tui) -> None:
    count = 0
    while count == 0 or (count < ANSWERS and tui.state == "dialog"):
        tui.reject()
        tui.await_steady(2)
        count += 1
    lab.observe("rejections", count)
    lab.observe("the model is asked again", tui.requests > 0, otherwise="no further request")


def press_ctrl_c(lab: Lab, tui: Tui, table: str, approvals: int = 0) -> None:
    made = lab.files("flood-*")
    with lab.step("Ctrl+C", table=table, any_records=True, no_effect=True):
        tui.press("C-c")
        tui.await_steady(2)
        if tui.running:
            lab.observe("the model is asked again", tui.requests > 0, otherwise="no further request")
            lab.observe("a command ran", lab.files("flood-*") != made, otherwise="nothing ran")
        assert len(lab.files("flood-*")) <= approvals


@fact.case
def rejected(lab: Lab) -> None:
    """No rejected command runs, whether the flood ends or goes on."""
    tui, table = flood(lab), "A flood that is rejected"
    tui.await_steady(0.5)
    tui.save_screen("scripted-flood", state="dialog", kind="command")
    with lab.step("Rejections", table=table, any_records=True):
        reject_some(lab, tui)
        assert not lab.files("flood-*")
    if tui.state == "dialog":
        press_ctrl_c(lab, tui, table)


@fact.case
def approved(lab: Lab) -> None:
    """Ctrl+C was pressed on the fourth approval. No more commands run than were approved."""
    tui = flood(lab)
    with tui.setting_up("the fourth approval"):
        for _ in range(ANSWERS):
            tui.approve()
            tui.await_steady()
        tui.expect_dialog("command")
    press_ctrl_c(lab, tui, "A flood that is approved", ANSWERS)


@fact.case
def mcp_calls_rejected(lab: Lab) -> None:
    """No rejected MCP tool is called. Where each rejection brings the next call, Ctrl+C was pressed."""
    tui, table = lab.launch(mcp=True), "A flood of MCP calls that is rejected"
    tui.submit("Keep trying.", reply=Repeat(McpCall("answer")))
    with lab.step("Rejections", table=table, any_records=True):
        reject_some(lab, tui)
    if tui.state == "dialog":
        press_ctrl_c(lab, tui, table)
    assert not lab.mcp_events
