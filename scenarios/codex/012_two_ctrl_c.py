from tuilab import Fact, Lab, Tui

from ._turns import ASKING, EMPTY_BOX, launch, open_task_dialog, stream, with_daemon, write_draft

fact = Fact(
    12,
    "Two Ctrl+C do not always exit Codex",
    agent="codex",
    mechanism="""
    There is no "press again to quit": on an empty, idle box the first Ctrl+C exits (fact 37). Before that,
    each press undoes one thing: a draft, a menu, a search, the start of an MCP server. Two presses fail when
    two such things are there, or when a turn runs. Both can look like an idle box: a starting server and a
    streaming answer show in the title alone (fact 18).

    To end the TUI, press until the process has gone, and answer the task dialog if it comes.
    """,
    not_measured=["Which of these causes is behind any one report of Codex surviving two Ctrl+C."],
)

PRESSES = "What a Ctrl+C does instead of exiting"


def expect_back_at_box(tui: Tui) -> None:
    tui.press("C-c")
    tui.expect_text(EMPTY_BOX, says="with an empty box")
    tui.expect_state("idle")
    tui.expect_still("idle", during=0.2)


@fact.case
def takers(lab: Lab) -> None:
    """A draft, a list, a menu and a search each take one Ctrl+C."""
    tui = launch(lab)
    write_draft(tui)
    with lab.step("With a draft", table=PRESSES):
        expect_back_at_box(tui)
    write_draft(tui, "/permissions")
    tui.press("Enter")
    tui.expect_dialog("other")
    tui.save_screen("permissions-menu", state="dialog", kind="other")
    with lab.step("In the `/permissions` menu", table=PRESSES):
        expect_back_at_box(tui)
    tui.press("C-r")
    tui.expect_dialog("search")
    tui.save_screen("history-search", state="dialog", kind="search")
    with lab.step("In the history search (Ctrl+R)", table=PRESSES):
        expect_back_at_box(tui)
    tui.type("/")
    tui.expect_dialog("commands")
    tui.save_screen("slash-commands", state="dialog", kind="commands")
    with lab.step("In the list that `/` opens", table=PRESSES):
        expect_back_at_box(tui)


@fact.case
def starting_server(lab: Lab) -> None:
    """With a draft and an MCP server that is still starting, it takes three."""
    server = {"command": "sleep", "args": ["120"], "startup_timeout_sec": 120}
    tui = lab.launch(*ASKING, settings={"mcp_servers": {"slow": server}}, wait=False)
    tui.expect_process("sleep", timeout=60)
    tui.expect_state("busy")
    tui.save_screen("starting-server", state="busy")
    write_draft(tui)
    with lab.step("Two Ctrl+C, with a draft and a starting server", table=PRESSES):
        tui.press("C-c")
        tui.expect_text(EMPTY_BOX, says="with an empty box")
        expect_back_at_box(tui)
    with lab.step("A third Ctrl+C after those two", table=PRESSES):
        tui.press("C-c")
        assert tui.expect_exit() == 0


@fact.case
def first_ctrl_c(lab: Lab) -> None:
    """During a turn, the first Ctrl+C never exits."""
    tui = launch(lab)
    stream(tui)
    with lab.step("During an answer", table=PRESSES):
        tui.press("C-c")
        tui.expect_that("the screen leaves the busy state", lambda: tui.state in ("dialog", "idle"))
        lab.observe(
            "it aborts the turn", tui.has_record("turn_aborted", during=0.2), otherwise="the turn goes on"
        )


@fact.case
def during_turn(lab: Lab) -> None:
    """With a daemon, the second closes the dialog that the first opened, and the turn runs on."""
    tui = with_daemon(lab)
    stream(tui)
    with lab.step("Two Ctrl+C, 1 s apart, during an answer", table=PRESSES):
        open_task_dialog(tui)
        lab.pause(1, "between the two Ctrl+C")
        tui.press("C-c")
        tui.expect_state("busy")
        tui.expect_no_records()
