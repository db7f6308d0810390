from tuilab import Ask, Call, Edit, Fact, Lab, Run, Say

from ._turns import APPROVAL, await_turn_end, stream

fact = Fact(
    508,
    "The digit for No differs between Gemini CLI's dialogs",
    agent="gemini",
    mechanism="""
    `3` declines a command, but on an edit it asks for an editor, and No is `4`. A driver has to read the
    options, or decline with Esc.
    """,
)

EDIT = ("Allow once", "Allow for this session", "Modify with external", "No, suggest changes")
QUESTION = ("Red", "Blue", "Enter a custom value")


@fact.case(params={"columns": [40, 100, 200]})
def dialogs(lab: Lab, columns: int) -> None:
    """At any width `3` declines a command and `4` an edit, and a digit answers a question."""
    tui = lab.launch(size=(columns, 30))
    tui.submit("Make a file.", reply=Run("touch made"))
    tui.expect_dialog("command", *APPROVAL)
    tui.save_screen("touch", state="dialog", kind="command", options=APPROVAL, quote=columns == 100)
    tui.press("3")
    await_turn_end(tui, "Request cancelled.")
    tui.expect_no_file("made", during=0.1, says="the command does not run")

    tui.submit("Write a note.", reply=Edit("note.txt", "a note\n"))
    tui.expect_dialog("edit", *EDIT)
    tui.save_screen("edit", state="dialog", kind="edit", options=EDIT, quote=columns == 100)
    tui.press("4")
    tui.expect_state("idle")
    tui.expect_no_file("note.txt")

    tui.submit("Ask me.", reply=[Ask("Which colour?", QUESTION[:2]), Say("Blue it is.")])
    tui.expect_dialog("question", *QUESTION)
    tui.save_screen("question", state="dialog", kind="question", options=QUESTION)
    tui.press("2")
    await_turn_end(tui, "Blue it is.")
    tui.expect_text("→ Blue")
    tui.save_screen("question-answered", state="idle")

    stream(tui)
    tui.save_screen("streaming", state="busy")


@fact.case
def task_list(lab: Lab) -> None:
    """Writing a task list needs an approval. The list and a background command then show above the box."""
    tasks = [
        {"description": "Read the code", "status": "in_progress"},
        {"description": "Fix it", "status": "pending"},
    ]
    job = lab.job()
    tui = lab.launch()
    tui.submit(
        "Plan the work.", reply=[Call("write_todos", {"todos": tasks}), Run(job.command, background=True)]
    )
    tui.expect_dialog("permission", *APPROVAL)
    tui.save_screen("tasks-permission", state="dialog", kind="permission", options=APPROVAL)
    tui.choose("Allow once")
    tui.approve()
    await_turn_end(tui)
    tui.expect_process_lives(job.name)
    tui.expect_text("1 Background process")
    tui.press("C-t")
    tui.expect_text("☐ Fix it")
    tui.save_screen("tasks-idle", state="idle")
    stream(tui)
    tui.save_screen("tasks-streaming", state="busy")


@fact.case
def plan(lab: Lab) -> None:
    """Entering plan mode asks with the same options as a command."""
    tui = lab.launch()
    tui.submit("Make a plan.", reply=Call("enter_plan_mode", {"reason": "to plan"}))
    tui.expect_dialog("plan", *APPROVAL)
    tui.save_screen("enter-plan", state="dialog", kind="plan", options=APPROVAL)
