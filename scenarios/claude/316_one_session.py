import re
from typing import Literal

from tuilab import Ask, Edit, Fact, Hold, Lab, Run, Tui

fact = Fact(
    316,
    "Claude Code's box stays during a turn, and an empty one gives way to each dialog",
    agent="claude",
    method="""
    Each wait is for a word that the scenario supplied, a process or the box, and none is for a state. So the
    case runs on releases whose wording differs, and its screens are labelled without the classifier.
    """,
    mechanism="The box is no sign of rest, but a screen that lacks it is not ready for a prompt.",
)

BOX = re.compile(r"(?m)^[❯>]\xa0")


def keep(tui: Tui, name: str, state: Literal["idle", "busy", "dialog"], kind: str = "") -> None:
    (tui.expect_gone if state == "dialog" else tui.expect_text)(BOX)
    tui.await_steady(0.5)
    tui.save_screen(f"session-{name}", state=state, kind=kind)


def send(tui: Tui, prompt: str, reply: Run | Edit | Ask | Hold) -> None:
    binding = tui.script(prompt, reply)
    tui.paste(prompt)
    tui.expect_text(prompt)
    tui.press("Enter")
    tui.expect_that("the model is asked", lambda: binding.asked)


def dismiss(tui: Tui) -> None:
    tui.press("Escape")
    tui.expect_text(BOX)
    tui.await_steady(0.5)


@fact.case(params={"columns": [50, 120]}, time_limit=300)
def session(lab: Lab, columns: int) -> None:
    """An answer, a command, an edit, a question and a menu, one after the other."""
    job, answer = lab.job(), Hold("The answer starts here.\n\nIt goes on.\n")
    tui = lab.launch(size=(columns, 60), wait=False)
    tui.expect_text(BOX, timeout=60)
    keep(tui, "start", "idle")

    send(tui, "Write a long answer.", answer)
    tui.expect_text("The answer starts here.")
    keep(tui, "streaming", "busy")
    answer.release()
    tui.expect_records("assistant", among_others=True)
    keep(tui, "answered", "idle")

    send(tui, "Run the job.", Run(job.command))
    keep(tui, "command", "dialog", "command")
    tui.press("1")
    tui.expect_process(job.name)
    keep(tui, "running", "busy")
    dismiss(tui)
    tui.expect_process_gone(job.name)
    keep(tui, "interrupted", "idle")

    send(tui, "Write a note.", Edit("note.txt", "a note\n"))
    keep(tui, "edit", "dialog", "edit")
    dismiss(tui)
    send(tui, "Ask me.", Ask("Which colour?", ["Red", "Blue"]))
    keep(tui, "question", "dialog", "question")
    dismiss(tui)

    tui.type("/model")
    tui.expect_text("/model")
    tui.press("Enter")
    keep(tui, "model", "dialog", "model")
