import re

from tuilab import Ask, Call, Edit, Fact, Lab, Run

from ._turns import APPROVAL, await_turn_end

fact = Fact(
    312,
    "The digit for No differs between Claude Code's dialogs",
    agent="claude",
    mechanism="""
    On a command, `3` approves and switches to auto mode. On an edit, `3` is No. A driver has to read the
    options, or decline with Esc.
    """,
)

# The command's row and the star of the second option are drawn a moment after the dialog.
ALL_DRAWN = re.compile(r"(?s)\$ \./job.*\./job\s+\*")
EDIT = ("Yes", "Yes, and switch to accept edits", "No")


@fact.case(params={"columns": [40, 100, 200]})
def command(lab: Lab, columns: int) -> None:
    """A command has four options at any width."""
    tui = lab.launch(size=(columns, 30))
    tui.submit("Run the job.", reply=Run(lab.job().command))
    tui.expect_dialog("command", *APPROVAL)
    tui.expect_text(ALL_DRAWN)
    tui.save_screen("command", state="dialog", kind="command", options=APPROVAL, quote=columns == 100)
    with lab.step(f"`1`, at {columns} columns"):
        tui.press("1")
        tui.expect_process("job")
        tui.expect_records("call-started", racing=["user", "tool_use"])
        tui.expect_state("busy")
        tui.save_screen("running", state="busy")


@fact.case
def three_on_a_command(lab: Lab) -> None:
    """`3` runs the command, and the session stops asking."""
    tui = lab.reach("approval").tui
    tui.expect_dialog("command", *APPROVAL)
    with lab.step("`3` on a command"):
        tui.press("3")
        tui.expect_file("made")
        await_turn_end(tui)
        tui.expect_text("auto mode on")


@fact.case(params={"columns": [60, 100]})
def three_on_an_edit(lab: Lab, columns: int) -> None:
    """`3` declines an edit."""
    tui = lab.launch(size=(columns, 30))
    tui.submit("Write a note.", reply=Edit("note.txt", "1. Yes\n2. No\n"))
    tui.expect_dialog("edit", *EDIT)
    tui.save_screen("edit", state="dialog", kind="edit", options=EDIT, quote=columns == 100)
    with lab.step(f"`3` on an edit, at {columns} columns"):
        tui.press("3")
        tui.expect_records("declined-call", "tool_result+toolDenialBeforeRun", "user", among_others=True)
        tui.expect_state("idle")
        tui.expect_no_file("note.txt", during=0.1)


@fact.case(params={"columns": [40, 100]})
def question(lab: Lab, columns: int) -> None:
    """A question has no No. A digit answers it, and the turn goes on."""
    options = ("Red", "Blue", "Type something")
    tui = lab.launch(size=(columns, 30))
    tui.submit("Ask me.", reply=Ask("Which colour?", options[:2]))
    tui.expect_dialog("question", *options)
    tui.save_screen("question", state="dialog", kind="question", options=options)
    with lab.step(f"`2` on a question, at {columns} columns"):
        tui.press("2")
        await_turn_end(tui)
        tui.expect_text("→ Blue")


@fact.case
def read(lab: Lab) -> None:
    """Reading outside the working directory has three options."""
    options = ("Yes", "Yes, allow reading", "No")
    tui = lab.launch(files={"~/outside.txt": "text"})
    tui.submit("Read the file.", reply=Call("Read", {"file_path": "../outside.txt"}))
    tui.expect_dialog("permission", *options)
    tui.save_screen("read-outside", state="dialog", kind="permission", options=options)


@fact.case
def plan(lab: Lab) -> None:
    """Leaving plan mode has two options."""
    tui = lab.launch("--permission-mode", "plan")
    tui.submit("Start the work.", reply=Call("ExitPlanMode", {}))
    tui.expect_dialog("plan", "Yes", "No")
    tui.save_screen("exit-plan", state="dialog", kind="plan", options=("Yes", "No"))


@fact.case
def task_list(lab: Lab) -> None:
    """A task list stays beside the dialog, the spinner and the idle box, and changes none of them."""
    job = lab.job()
    tasks = [Call("TaskCreate", {"subject": one, "description": one}) for one in ("Read the code", "Fix it")]
    tui = lab.launch(env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"})
    tui.submit("Plan the work.", reply=[*tasks, Run(job.command)])
    tui.expect_dialog("command", *APPROVAL)
    tui.expect_text("Fix it")
    tui.expect_text(ALL_DRAWN)
    tui.save_screen("tasks-command", state="dialog", kind="command", options=APPROVAL)
    tui.approve()
    tui.expect_process(job.name)
    tui.save_screen("tasks-running", state="busy")
    job.finish()
    await_turn_end(tui)
    tui.save_screen("tasks-idle", state="idle")
