from collections.abc import Iterator
from contextlib import contextmanager

from tuilab import Fact, Lab, McpCall, Say, Tui

fact = Fact(
    122,
    "An MCP tool asks for approval before it is called, and may then open a form of its own",
    method="""
    The server was tuilab's scripted one, reached over HTTP. Its `form` tool asks for one line of text.
    opencode and Cline were set to ask about the server's tools, and in pi an extension asks. The others ask
    by default.
    """,
    mechanism="""
    Neither dialog looks like a command approval, and the form opens while the tool runs. A driver that
    knows only command approvals takes both for a turn that never ends. Where an agent has no forms, the call
    fails and the turn goes on.
    """,
)


@fact.case
def approval(lab: Lab) -> None:
    """The server hears of a call only once it is approved. The next call asks again, and can be rejected."""
    tui = lab.launch(mcp=True)
    with lab.step("The call", table="An MCP tool", any_records=True):
        tui.submit("Use the tool.", reply=McpCall("answer"))
        tui.expect_dialog("permission")
        assert not lab.mcp_events
        tui.save_screen("scripted-mcp-approval", state="dialog", kind="permission", quote=True)
    with lab.step("Approved", table="An MCP tool", any_records=True):
        tui.approve()
        tui.expect_that("the tool is called", lambda: lab.mcp_events == ["answered"])
        tui.expect_requests(1)
        tui.expect_state("idle")
    tui.submit("Use it once more.", reply=McpCall("answer"))
    with lab.step("Rejected", table="An MCP tool", any_records=True):
        tui.reject()
        tui.expect_state("idle")
        tui.await_steady()
        assert lab.mcp_events == ["answered"]
        lab.observe("the turn goes on", tui.requests > 0, otherwise="the turn ends")


@contextmanager
def answering_a_form(lab: Lab, tui: Tui, name: str) -> Iterator[None]:
    with tui.setting_up("another form"):
        tui.submit(f"Have it {name.lower()}.", reply=[McpCall("form"), Say(f"It was {name.lower()}.")])
        tui.approve()
        tui.expect_dialog("form")
    with lab.step(name, table="An MCP form", any_records=True):
        yield
        tui.expect_text(f"It was {name.lower()}.")
        tui.expect_state("idle")
        lab.observe("the server hears", lab.mcp_events[-1])


@fact.case
def form(lab: Lab) -> None:
    """Where a form opens, Esc cancels it, `approve` submits what was typed, and `reject` refuses it."""
    tui = lab.launch(mcp=True)
    turn = tui.submit("Use the tool.", reply=McpCall("form"))
    with lab.step("The tool asks", table="An MCP form", any_records=True):
        tui.approve()
        tui.expect_that(
            "a form opens or the turn goes on", lambda: tui.reading.kind == "form" or turn.asked > 1
        )
        if has_form := turn.asked == 1:
            tui.save_screen("scripted-mcp-form", state="dialog", kind="form", quote=True)
        else:
            tui.expect_state("idle")
        lab.observe("form shown", has_form, otherwise="no form")
    if has_form:
        with lab.step("Esc", table="An MCP form", any_records=True):
            tui.press("Escape")
            tui.expect_that("the server is told", lambda: "form cancelled" in lab.mcp_events)
            tui.expect_state("idle")
            tui.await_steady()
            lab.observe("the turn goes on", turn.asked > 1, otherwise="the turn ends")
        with answering_a_form(lab, tui, "Filled in and submitted"):
            tui.type("blue")
            tui.expect_text("blue")
            tui.approve()
        assert lab.mcp_events[-1] == "form accepted"
        with answering_a_form(lab, tui, "Refused"):
            tui.reject()
        assert lab.mcp_events[-1] in ("form declined", "form cancelled")
