"""One session of any agent, saved as labelled screens. It scores the rules on a release that they never saw.

No step waits for a state, so a screen that the classifier gets wrong is kept like any other.
"""

import re
import time

from tuilab import Ask, Call, Edit, Fact, Hold, Run, Say

fact = Fact(901, "A session that is labelled without the classifier")

WIDE, NARROW = (130, 45), (52, 45)
READY = re.compile(r"for shortcuts|Try \"|mode on|Type your|Ask anything|(?m:^[›❯]\s)")
QUOTE = "It asked:\n\nDo you want to proceed? (y/n)\n\n1. Yes\n2. No\n\nWorking (12s • esc to interrupt)\n"
TASKS = {"Read the code": "completed", "Fix the parser": "in_progress", "Run the tests": "pending"}


def rest(tui, seconds=0.7):
    tui.settle()
    time.sleep(seconds)
    tui.settle()


def keep(tui, name, state):
    """At both sizes."""
    rest(tui)
    tui.save_screen(name, state=state)
    tui.resize(*(NARROW if tui.wide else WIDE))
    tui.wide = not tui.wide
    rest(tui)
    tui.save_screen(name, state=state)


def enter(tui, text):
    tui.paste(text)
    rest(tui, 0.3)
    tui.press("Enter")


def send(tui, prompt, reply):
    binding = tui.script(prompt, reply)
    enter(tui, prompt)
    tui.expect_that("the model is asked", lambda: binding.asked, timeout=30)
    return binding


def task_list(tools):
    """The calls that make one, with whichever tool this release has."""
    todos = [{"content": text, "status": status} for text, status in TASKS.items()]
    calls = {
        "TodoWrite": [{"todos": [{**one, "activeForm": one["content"]} for one in todos]}],
        "TaskCreate": [{"subject": text, "description": text} for text in TASKS],
        "todowrite": [{"todos": [{**one, "priority": "high", "id": one["content"]} for one in todos]}],
        "update_plan": [{"plan": [{"step": text, "status": status} for text, status in TASKS.items()]}],
    }
    return next(([Call(name, one) for one in calls[name]] for name in calls if name in tools), [])


@fact.case(time_limit=300)
def session(lab):
    """A reply, a task list, a command, a queued prompt, an edit, a menu and a question."""
    job, answer, silence = lab.job(), Hold("The answer starts here.\n\nIt goes on.\n\n"), Hold("")
    tui = lab.launch(size=WIDE, wait=False)
    tui.wide = True
    tui.expect_text(READY, timeout=90)
    rest(tui, 2)
    keep(tui, "start", "idle")

    send(tui, "Write a long answer.", answer)
    keep(tui, "streaming", "busy")
    answer.release()
    keep(tui, "answered", "idle")
    send(tui, "Quote a dialog.", Say(QUOTE))
    tui.expect_text("Do you want")
    keep(tui, "quoted", "idle")

    tasks = task_list(lab.tools)
    binding = send(tui, "Run the job.", [*tasks, Run(job.command), silence])
    tui.expect_that("the command is proposed", lambda: binding.asked > len(tasks))
    rest(tui)
    keep(tui, "command", "dialog")
    tui.press("Enter")
    tui.expect_process(job.name)
    keep(tui, "running", "busy")
    job.finish()
    tui.expect_that("the model is asked again", silence.streaming.is_set)
    keep(tui, "thinking", "busy")
    # Held too, since some releases start on a queued prompt at once.
    tui.script("And then this.", follow_up := Hold("That is done too.\n\n"))
    tui.paste("And then this.")
    keep(tui, "thinking-draft", "busy")
    tui.press("Enter")
    keep(tui, "queued", "busy")
    silence.release()
    follow_up.release()
    # Some releases lose the queued prompt. The turn is over either way.
    tui.has_text("That is done too.", during=8)
    keep(tui, "finished", "idle")

    tui.type("/models" if lab.agent == "opencode" else "/model")
    rest(tui)
    tui.press("Enter")
    keep(tui, "model", "dialog")
    tui.press("Escape")
    rest(tui)
    send(tui, "Write a note.", [Edit(str(lab.work / "note.txt"), "a note\n"), Say("It is written.")])
    rest(tui)
    keep(tui, "edit", "dialog")
    tui.press("Enter")
    tui.expect_text("It is written.")
    tui.paste("an unsent draft")
    keep(tui, "draft", "idle")

    # Codex takes questions in Plan mode only.
    if lab.agent != "codex":
        tui.press("C-u")
        send(tui, "Ask me.", Ask("Which colour?", ["Red", "Blue"]))
        tui.expect_text("Which colour?")
        keep(tui, "question", "dialog")
