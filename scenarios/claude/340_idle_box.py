from tuilab import Fact, Hold, HttpError, Lab, McpCall, Repeat, Say, SubAgent

from ._turns import STATUS_LINE, await_turn_end, enter, stream

fact = Fact(
    340,
    "Claude Code's empty box does not mean that it is ready for a prompt",
    agent="claude",
    mechanism="""
    The same box is drawn while an answer streams under a status line, while a sub-agent works, and after the
    login was refused. It also stays when Down has given the keys to the list of sub-agents below it.
    """,
)


@fact.case
def status_line(lab: Lab) -> None:
    """Under a status line, some releases show neither a hint nor a title while an answer streams."""
    tui = lab.launch(settings=STATUS_LINE)
    with lab.step("An answer streams under a status line"):
        answer = stream(tui)
        tui.expect_state("busy")
        lab.observe("the hint shows", tui.has_text("esc to interrupt"))
        tui.save_screen("streaming-under-status-line", state="busy")
    answer.release()
    await_turn_end(tui)
    with lab.step("`/clear`", any_records=True):
        enter(tui, "/clear")
        tui.expect_gone("It goes on.")
        tui.expect_still("idle")
        tui.save_screen("cleared-under-status-line", state="idle")


@fact.case
def sub_agent(lab: Lab) -> None:
    """A sub-agent works on behind an idle box, and Down moves the keys to its list."""
    tui, count = lab.launch(), Hold("Counting.\n\n")
    with lab.step("The model starts a sub-agent, and ends its turn", any_records=True):
        tui.submit("Delegate it.", reply=[SubAgent("Count the pebbles.", count), Say("It is delegated.")])
        tui.expect_text("Waiting for 1 background agent")
        tui.expect_state("idle")
        assert tui.reading.background
        tui.save_screen("sub-agent-works", state="idle")
    with lab.step("Down twice", any_records=True):
        tui.press("Down", "Down")
        tui.expect_text("x to stop")
        tui.expect_dialog("agents", "main", "general-purpose")
        tui.save_screen("sub-agent-list", state="dialog", kind="agents", quote=True)
    with lab.step("`x`", any_records=True):
        lab.unprompted(Repeat(Say("It was stopped.")))
        tui.press("x")
        tui.expect_that("the sub-agent's stream is closed", count.dropped.is_set)


@fact.case
def refused_login(lab: Lab) -> None:
    """After HTTP 401 the box is idle, but no prompt can succeed."""
    tui = lab.launch(env={"CLAUDE_CODE_MAX_RETRIES": "0"})
    with lab.step("The model answers 401", any_records=True):
        tui.submit("Say hello.", reply=Repeat(HttpError(401)))
        tui.expect_text("/login")
        tui.expect_state("idle")
        assert (tui.reading.problem, tui.reading.draft) == ("login", "")
        tui.save_screen("logged-out", state="idle")


@fact.case
def mcp(lab: Lab) -> None:
    """An MCP tool's approval and its server's form both take the place of the box."""
    tui = lab.launch(mcp=True)
    with lab.step("The model calls an MCP tool", any_records=True):
        tui.submit("Order it.", reply=[McpCall("form"), Say("It is ordered.")])
        tui.expect_dialog("permission", "Yes", "Yes, and", "No")
        tui.save_screen("mcp-approval", state="dialog", kind="permission")
    with lab.step("It is approved, and the server asks for input", any_records=True):
        tui.approve()
        tui.expect_dialog("form")
        tui.save_screen("mcp-form", state="dialog", kind="form", quote=True)
    with lab.step("The form is declined", any_records=True):
        tui.choose("Decline")
        tui.expect_text("It is ordered.")
