from tuilab import Fact, Lab

from ._turns import ask_to_run, launch, open_task_dialog, run, stream, with_daemon, write_draft

fact = Fact(
    9,
    "Ctrl+D on an empty box exits Codex, even during a turn",
    agent="codex",
    mechanism="""
    Ctrl+D asks nothing, unlike Ctrl+C (fact 37). With a daemon it only detaches the TUI, like
    `Run in background` (fact 23): the process has ended with status 0, and the work has not.
    """,
)

STATES = "Ctrl+D in each state"


@fact.case(live=True)
def idle(lab: Lab) -> None:
    """A draft keeps Ctrl+D from exiting. On an empty box one press exits."""
    tui = launch(lab)
    draft = write_draft(tui)
    with lab.step("With a draft", table=STATES, no_effect=True):
        tui.press("C-d")
        tui.expect_still("idle")
        tui.expect_text(draft)
    tui.press("C-u")
    tui.expect_gone(draft)
    with lab.step("On an empty box", table=STATES):
        tui.press("C-d")
        assert tui.expect_exit() == 0


@fact.case
def streaming(lab: Lab) -> None:
    """During an answer it exits with no dialog."""
    tui = launch(lab)
    answer = stream(tui)
    with lab.step("While an answer streams", table=STATES):
        tui.press("C-d")
        assert tui.expect_exit() == 0
        lab.observe(
            "the model's stream stays open",
            not answer.dropped.wait(0.5),
            otherwise="the model's stream is closed",
        )


@fact.case
def running(lab: Lab) -> None:
    """During a command it does the same."""
    tui = run(lab, launch(lab), "sleep 20", "sleep")
    with lab.step("While a command runs", table=STATES):
        tui.press("C-d")
        assert tui.expect_exit() == 0
        lab.observe(
            "the command survives", tui.has_process("sleep", during=0.5), otherwise="the command is killed"
        )


@fact.case(live=True)
def approval(lab: Lab) -> None:
    """An approval ignores it."""
    tui = ask_to_run(launch(lab), "touch made")
    with lab.step("On an approval", table=STATES, no_effect=True):
        tui.press("C-d")
        tui.expect_still("dialog", "command")
        tui.expect_no_records(during=0)


@fact.case
def task_dialog(lab: Lab) -> None:
    """So does the task dialog."""
    tui = with_daemon(lab)
    stream(tui)
    open_task_dialog(tui)
    with lab.step("On the task dialog", table=STATES, no_effect=True):
        tui.press("C-d")
        tui.expect_still("dialog", "task")
        tui.expect_no_records(during=0)
