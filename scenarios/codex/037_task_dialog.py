import re

from tuilab import Fact, Lab, Run, Tui

from ._turns import ABORT, TASK_OPTIONS, launch, open_task_dialog, require_daemon, run, stream, with_daemon

fact = Fact(
    37,
    "Ctrl+C during a Codex turn opens a task dialog",
    agent="codex",
    method="""
    The command was `sleep 20`, or `./job`, which ends when the scenario says so. It was approved on the
    approval dialog, so it ran outside the sandbox.
    """,
    mechanism="""
    Every way of stopping a turn ends in the record `turn_aborted`: Esc, `1. Cancel task`, `3. Exit`, and
    a denied approval (fact 36). A program that follows the rollout file can therefore always tell that
    the turn is over. It cannot conclude that the command is: the command outlives the turn (fact 26).

    A program that reads the screen has to know this dialog. It takes the place of both the busy line and
    the input box, and it stays after the turn has ended. A digit answers it at once (fact 4), so a prompt
    typed into it picks an option, and `2` and `3` close the TUI.

    The dialog belongs to the daemon: without one, Ctrl+C aborts at once (fact 25). Fact 23 follows what
    `2. Run in background` leaves behind, and fact 12 tells why two Ctrl+C do not always exit.
    """,
    incident="""
    A driver that missed the dialog typed its next prompt, "sleep 20", into it. The `2` chose
    `Run in background`, and the driver lost its pane. The case `streaming` repeats this.
    """,
)

ANSWERS = "The answers to the dialog"


def observe_command_row(lab: Lab, tui: Tui, command: str) -> None:
    row = tui.wait_for(
        lambda screen: re.search(rf"[•▸] (?!Running ).*{re.escape(command)}.*", screen.text),
        "the command's row",
    )
    lab.observe("the command's row", row[0])


@fact.case(live=True, smoke=True)
def dialog(lab: Lab) -> None:
    """Ctrl+C does not stop a running command or its turn. It opens this dialog in place of the busy line,
    the input box and the footer, and writes no record.
    """
    tui = run(lab, launch(lab), "sleep 20", "sleep")
    with lab.step("Ctrl+C while the command runs"):
        open_task_dialog(tui)
        tui.expect_text("Task is still running")
        tui.expect_no_text(
            re.compile(r"esc to interrupt|\? for shortcuts"),
            during=0.1,
            says="with no busy line and no footer",
        )
        tui.expect_no_records()
        tui.expect_process("sleep", says="the command runs on")
        tui.save_screen("task-running", state="dialog", kind="task", options=TASK_OPTIONS, quote=True)


@fact.case(live=True, smoke=True)
def cancel(lab: Lab) -> None:
    """`1` (Cancel task) aborts the turn at once, with no Enter, and Codex stays open. The screen reports
    the command as failed, but its process runs on.
    """
    tui = run(lab, with_daemon(lab), "sleep 20", "sleep")
    open_task_dialog(tui)
    with lab.step("`1` (Cancel task)", table=ANSWERS):
        tui.press("1")
        tui.expect_records(*ABORT)
        tui.expect_text("Conversation interrupted")
        tui.expect_state("idle")
        observe_command_row(lab, tui, "sleep 20")
        lab.observe(
            "the command survives", tui.has_process("sleep", during=1), otherwise="the command is killed"
        )


@fact.case(live=True)
def back(lab: Lab) -> None:
    """Esc closes the dialog. The busy line returns, and the turn ends as if nothing had happened."""
    job = lab.job()
    tui = run(lab, with_daemon(lab), job.command, job.name)
    open_task_dialog(tui)
    with lab.step("Esc (back)", table=ANSWERS):
        tui.press("Escape")
        tui.expect_text("esc to interrupt", says="with the busy line back")
        tui.expect_state("busy")
        tui.expect_no_records()
        tui.save_screen("running", state="busy")
    with lab.step("then the command ends", table=ANSWERS):
        job.finish()
        tui.expect_text("Ran ./job")
        tui.expect_records("custom_tool_call_output", "task_complete", among_others=True)
        tui.expect_state("idle")


@fact.case(live=True)
def exit(lab: Lab) -> None:
    """`3` (Exit) aborts the turn with the same records as `1`, and closes the TUI."""
    tui = run(lab, with_daemon(lab), "sleep 20", "sleep")
    open_task_dialog(tui)
    with lab.step("`3` (Exit)", table=ANSWERS):
        tui.press("3")
        assert tui.expect_exit() == 0
        tui.expect_records(*ABORT)
        lab.observe(
            "the command survives", tui.has_process("sleep", during=1), otherwise="the command is killed"
        )


@fact.case(live=True, answers="interrupt")
def escape(lab: Lab) -> None:
    """Esc during a command opens no dialog, and aborts the turn as `Cancel task` does. One more record
    follows, but only when the command really ends.
    """
    job = lab.job()
    tui = run(lab, launch(lab), job.command, job.name)
    with lab.step("Esc while the command runs"):
        tui.press("Escape")
        tui.expect_records(*ABORT)
        tui.expect_text("Conversation interrupted")
        tui.expect_state("idle")
        observe_command_row(lab, tui, job.command)
        tui.expect_process_lives(job.name, says="the command runs on")
        tui.save_screen("interrupted", state="idle")
    with lab.step("The command ends"):
        job.finish()
        tui.expect_records("item_completed")
        tui.expect_still("idle")


@fact.case
def streaming(lab: Lab) -> None:
    """Ctrl+C opens the same dialog while an answer streams. The turn completes behind it, and the dialog
    stays. A prompt typed then is taken as an answer: the `2` of "sleep 20" exits the TUI.
    """
    tui = with_daemon(lab, hooks=("Stop",))
    answer = stream(tui)
    with lab.step("Ctrl+C while the answer streams"):
        open_task_dialog(tui)
        tui.expect_no_records()
    with lab.step("The answer ends"):
        answer.release()
        tui.expect_hook("Stop")
        tui.expect_records("task_complete", among_others=True)
        tui.expect_still("dialog", "task")
    with lab.step('"sleep 20" is typed'):
        tui.type("sleep 20")
        assert tui.expect_exit() == 0
        tui.expect_no_records()


@fact.case(live=True)
def idle(lab: Lab) -> None:
    """With no turn and an empty box there is no dialog: one Ctrl+C is enough to exit."""
    tui = launch(lab)
    with lab.step("Ctrl+C on an idle box"):
        tui.press("C-c")
        assert tui.expect_exit() == 0
        tui.expect_no_records()


@fact.case
def sandboxed(lab: Lab) -> None:
    """With `--ask-for-approval never` a command goes to the sandbox unasked, and Ctrl+C opens the same
    dialog. Where `bwrap` may not make a namespace, the command fails at once and there is nothing to measure.
    """
    tui = lab.launch("--sandbox", "read-only", "--ask-for-approval", "never")
    require_daemon(lab)
    tui.submit("Run `sleep 20`.", reply=Run("sleep 20", sandboxed=True))
    tui.expect_that(
        "it starts or fails", lambda: "sleep" in tui.processes or tui.has_record("task_complete"), timeout=30
    )
    if "sleep" not in tui.processes:
        lab.unsupported(
            "Codex's sandbox cannot start on this machine: the command ended without running", machine=True
        )
    with lab.step("Ctrl+C during a sandboxed `sleep 20`"):
        open_task_dialog(tui)
        tui.expect_no_records(during=0.1)
        tui.expect_process("sleep", says="the command runs on")
    assert "command" not in tui.dialogs_seen
