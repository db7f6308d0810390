from tuilab import Fact, Lab, McpCall

from ._any_agent import KEYS

fact = Fact(
    123,
    "Interrupting a hanging MCP tool does not always reach its server",
    method="The tool of tuilab's scripted server was approved, and never answers. The server speaks HTTP.",
    mechanism="""
    An agent can stop waiting without cancelling the call. The screen is then idle while the tool works on,
    and a driver cannot tell from the screen that it does.
    """,
    not_measured=["A server on standard input and output, which an agent can also kill."],
)


@fact.case(params={"key": list(KEYS)})
def key(lab: Lab, key: str) -> None:
    """Each key was pressed once while the tool hung, to see the state and whether the call was cancelled."""
    tui = lab.launch(mcp=True)
    with tui.setting_up("a hanging MCP tool"):
        tui.submit("Use the tool.", reply=McpCall("hang"))
        tui.approve()
        tui.expect_that("the tool is called", lambda: lab.mcp_events == ["hanging"])
        tui.expect_state("busy")
        tui.await_steady(0.5)
    if key == "Escape":
        tui.save_screen("scripted-mcp-hanging", state="busy")
    with lab.step(KEYS[key], table="While an MCP tool hangs", any_records=True, no_effect=True):
        tui.press(key)
        tui.await_steady()
        lab.observe("call cancelled", "cancelled" in lab.mcp_events, otherwise="the tool works on")
