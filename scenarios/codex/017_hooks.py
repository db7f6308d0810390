from tuilab import Fact, HttpError, Lab, Tui

from ._turns import (
    ask_to_run,
    expect_abort,
    expect_completion,
    launch,
    open_task_dialog,
    run,
    stream,
    think,
    with_daemon,
)

fact = Fact(
    17,
    "Codex's Stop hook fires only when a turn completes",
    agent="codex",
    method="Each hook noted that it had fired, and threw its input away unread.",
    mechanism="""
    A driver that waits for `Stop` hangs on every turn that is aborted or fails. `Interrupt` covers the
    aborts. Nothing covers a failed request, for which the record `task_complete` is the only sign (fact 22).
    """,
)

ENDINGS = "Hooks at each end of a turn"
EVENTS = ("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "Interrupt")


def expect_interrupt_only(tui: Tui) -> None:
    tui.expect_hook("Interrupt")
    tui.expect_no_hook("Stop", during=0.2)


@fact.case(answers="over")
def completed(lab: Lab) -> None:
    """A turn with an approved command ends in `Stop`. One whose request fails ends in no hook."""
    tui = launch(lab, hooks=EVENTS)
    with lab.step("The turn completes", table=ENDINGS):
        ask_to_run(tui, "touch made").approve()
        expect_completion(tui)
        tui.expect_hook("Stop")
        lab.observe("hooks", tui.hooks_fired)
    with lab.step("The request gets HTTP 429", table=ENDINGS):
        tui.submit("Say hello.", reply=HttpError(429))
        expect_completion(tui)
        tui.expect_no_hook("Stop")
        lab.observe("hooks", tui.hooks_fired)


@fact.case
def aborted(lab: Lab) -> None:
    """Esc and a denial each fire `Interrupt`, and not `Stop`."""
    tui = launch(lab, hooks=EVENTS)
    think(tui)
    with lab.step("Esc while the model thinks", table=ENDINGS):
        tui.press("Escape")
        expect_abort(tui)
        expect_interrupt_only(tui)
    ask_to_run(tui, "touch made")
    with lab.step("A command is denied", table=ENDINGS):
        tui.reject()
        expect_abort(tui)
        expect_interrupt_only(tui)
    run(lab, tui, "sleep 20", "sleep")
    with lab.step("Esc during a command", table=ENDINGS):
        tui.press("Escape")
        expect_abort(tui)
        expect_interrupt_only(tui)
        tui.expect_no_hook("PostToolUse", during=0)


@fact.case
def task_dialog(lab: Lab) -> None:
    """So do the two answers of the task dialog that stop the turn (fact 37)."""
    tui = with_daemon(lab, hooks=EVENTS)
    stream(tui)
    open_task_dialog(tui)
    with lab.step("`1` (Cancel task)", table=ENDINGS):
        tui.press("1")
        expect_abort(tui)
        expect_interrupt_only(tui)
    stream(tui, "Write another.")
    open_task_dialog(tui)
    with lab.step("`3` (Exit)", table=ENDINGS):
        tui.press("3")
        tui.expect_exit()
        tui.expect_records("turn_aborted", among_others=True)
        expect_interrupt_only(tui)
