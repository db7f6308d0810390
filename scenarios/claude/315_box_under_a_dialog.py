from tuilab import Ask, Fact, Lab, Run, Say

from ._turns import APPROVAL, await_turn_end

fact = Fact(
    315,
    "A prompt pasted into a Claude Code approval opens the box below it",
    agent="claude",
    mechanism="""
    While the box holds text, it stays below the dialog and has the keyboard. The dialog loses its pointer,
    and no hint says that a turn runs, so the bottom of the screen looks just like an idle box with a draft.
    Text that arrives key by key gets no such care.
    """,
)

PROMPT = "list the files"
WAITING = "Send or clear your message"


@fact.case(params={"columns": [40, 100]})
def pasted(lab: Lab, columns: int) -> None:
    """Enter queues the prompt and leaves the approval open. The model gets the prompt after the command."""
    tui = lab.reach("approval", size=(columns, 30)).tui
    prompt = tui.script(PROMPT, Say("There is one."))
    with lab.step(f"The paste, at {columns} columns"):
        tui.paste(PROMPT)
        tui.expect_text(WAITING)
        tui.expect_dialog("command")
        tui.save_screen(
            "command-above-draft", state="dialog", kind="command", options=APPROVAL, quote=columns == 100
        )
    with lab.step("Enter"):
        tui.press("Enter")
        tui.expect_records("enqueue")
        tui.expect_text("❯ 1. Yes")
        tui.expect_still("dialog", "command")
        tui.expect_no_file("made", during=0.1)
    with lab.step("`1`"):
        tui.press("1")
        tui.expect_file("made")
        tui.expect_that("the prompt reaches the model", lambda: prompt.asked)
        await_turn_end(tui)


@fact.case
def key_by_key(lab: Lab) -> None:
    """Typed one key at a time, the prompt is lost, and its Enter approves the command."""
    tui = lab.reach("approval").tui
    prompt = tui.script("list")
    with lab.step("`l`, `i`, `s`, `t`, Enter"):
        tui.press(*"list", "Enter")
        tui.expect_file("made")
        await_turn_end(tui)
        assert not prompt.seen


@fact.case
def draft_first(lab: Lab) -> None:
    """A dialog that arrives above a draft does not take a digit until a moment after the draft is gone."""
    job = lab.job()
    options = ("Red", "Blue", "Type something")
    tui = lab.launch()
    tui.submit("Run the job, then ask me.", reply=[Run(job.command), Ask("Which colour?", options[:2])])
    tui.approve()
    tui.expect_process(job.name)
    tui.type("a draft")
    tui.expect_text("a draft")
    job.finish()
    tui.expect_text(WAITING)
    tui.await_steady(0.5)
    tui.save_screen("question-above-draft", state="dialog", kind="question", options=options)
    with lab.step("`1` with a draft"):
        tui.press("1")
        tui.expect_text("a draft1")
        tui.expect_still("dialog", "question")
    with lab.step("Ctrl+U, then `1`"):
        tui.press("C-u")
        tui.expect_text("❯ 1. Red")
        tui.press("1")
        await_turn_end(tui)
