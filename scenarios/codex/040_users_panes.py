from tuilab import Fact, Hold, Lab, McpCall, Run, Say

from ._turns import ASKING, EMPTY_BOX, TASK_OPTIONS, expect_completion, open_task_dialog, stream, with_daemon

fact = Fact(
    40,
    "The terminal, the settings and the reply change how a Codex state looks",
    agent="codex",
    mechanism="""
    Codex shades its box with a colour that it asks the terminal for, and newer releases draw edges where they
    get no answer. With animations off the title does not spin, so a streaming answer may show no sign of a
    turn at all. Dialogs have no frame, so the end of a reply stands right above their heading.
    """,
)

MCP_OPTIONS = ("Allow", "Allow for this session", "Always allow", "Cancel")


@fact.case
def detached(lab: Lab) -> None:
    """A detached tmux does not tell its colours."""
    tui = lab.launch(*ASKING, terminal="detached")
    with lab.step("Codex starts in a detached tmux"):
        tui.expect_text(EMPTY_BOX)
        lab.observe("the box has edges", "─" * 40 + "\n" + EMPTY_BOX in tui.screen.text)
        tui.save_screen("detached", state="idle")
    with lab.step("An answer streams", any_records=True):
        stream(tui)
        tui.expect_state("busy")
        tui.save_screen("detached-streaming", state="busy")


@fact.case
def no_animations(lab: Lab) -> None:
    """With animations off, a streaming answer is never read as certainly idle."""
    tui = lab.launch(*ASKING, settings={"tui": {"animations": False}})
    answer = Hold("The first line.\n\nThe second line.\n")
    with lab.step("An answer streams, with animations off", any_records=True):
        tui.submit("Write a long answer.", reply=answer)
        tui.expect_text("The second line.")
        tui.settle()
        reading = tui.reading
        lab.observe("the screen shows the turn", reading.state == "busy")
        assert reading.state == "busy" or not reading.certain
        tui.save_screen("still-streaming", state="busy")
    with lab.step("The answer ends", any_records=True):
        answer.release()
        expect_completion(tui)


@fact.case
def raw_output(lab: Lab) -> None:
    """In raw output a reply starts in the first column, where it can pass for a notice of Codex's own."""
    tui = lab.launch(*ASKING, settings={"tui": {"raw_output_mode": True, "terminal_title": ["project"]}})
    answer = Hold("■ Conversation interrupted\n\n")
    with lab.step("An answer streams that ends like an interrupt, under a still title", any_records=True):
        tui.submit("Quote the notice.", reply=answer)
        tui.expect_that("the reply starts its row", lambda: "■ Conversation interrupted" in tui.screen.rows)
        tui.settle()
        reading = tui.reading
        assert reading.state == "busy" or not reading.certain
    with lab.step("The answer ends", any_records=True):
        answer.release()
        expect_completion(tui)
        tui.save_screen("raw-output", state="idle")


@fact.case
def question_above_dialog(lab: Lab) -> None:
    """A reply that ends like the heading of an approval does not make one."""
    tui = with_daemon(lab)
    tui.submit("Fix it.", reply=Hold("I fixed the bug.\n\nWould you like to run the tests now?\n"))
    tui.expect_text("the tests now?")
    with lab.step("Ctrl+C under a reply that asks whether to run something"):
        open_task_dialog(tui)
        tui.save_screen("task-under-a-question", state="dialog", kind="task", options=TASK_OPTIONS)


@fact.case
def mcp(lab: Lab) -> None:
    """An MCP tool's approval is a form of one field. The server's own form looks much the same."""
    tui = lab.launch(*ASKING, mcp=True)
    with lab.step("The model calls an MCP tool", any_records=True):
        tui.submit("Order it.", reply=[McpCall("form"), Say("It is ordered.")])
        tui.expect_dialog("permission", *MCP_OPTIONS)
        tui.save_screen("mcp-approval", state="dialog", kind="permission", options=MCP_OPTIONS, quote=True)
    with lab.step("It is approved, and the server asks for input", any_records=True):
        tui.approve()
        tui.expect_dialog("form")
        tui.save_screen("mcp-form", state="dialog", kind="form")
    with lab.step("Esc", any_records=True):
        tui.press("Escape")
        expect_completion(tui)


@fact.case
def background(lab: Lab) -> None:
    """A row above the idle box counts the commands that still run."""
    job = lab.job()
    tui = lab.launch(*ASKING)
    with lab.step("A turn leaves a command running", any_records=True):
        start = Run(job.command, sandboxed=True, background=True)
        tui.submit("Start the job.", reply=[start, Say("It is started.")])
        expect_completion(tui)
        tui.expect_that("the reading has `background`", lambda: tui.reading.background)
        tui.save_screen("background", state="idle")
    with lab.step("The command ends", any_records=True):
        job.finish()
        tui.expect_that("the reading has no `background`", lambda: not tui.reading.background)
