"""The turns that Codex's facts start from."""

from tuilab import Hold, Lab, Run, Tui

ASKING = ("--sandbox", "read-only", "--ask-for-approval", "on-request")
ABORT = ("custom_tool_call_output", "token_count", "message", "turn_aborted")
EMPTY_BOX = "› Ask Codex to do anything"
TASK_OPTIONS = ("Cancel task", "Run in background", "Exit")
COMMAND_OPTIONS = ("Yes, proceed", "Yes, and don't ask again", "No, and tell Codex")


def launch(lab: Lab, *flags: str, hooks: tuple[str, ...] = ()) -> Tui:
    return lab.launch(*ASKING, *flags, hooks=hooks)


def with_daemon(lab: Lab, hooks: tuple[str, ...] = ()) -> Tui:
    tui = launch(lab, hooks=hooks)
    require_daemon(lab)
    return tui


def require_daemon(lab: Lab) -> None:
    if lab.mode != "daemon":
        lab.unsupported("this release starts no daemon")


def without_daemon(lab: Lab) -> Tui:
    """A release that does not know the flag has no daemon to do without."""
    return launch(lab, "--no-daemon") if knows_flag(lab, "--no-daemon") else launch(lab)


def knows_flag(lab: Lab, flag: str) -> bool:
    usage = lab.launch("--help", wait=False)
    with usage.setting_up("the usage text"):
        usage.expect_exit()
    return flag in usage.history()


def ask_to_run(tui: Tui, command: str) -> Tui:
    tui.submit(f"Run `{command}` outside the sandbox.", reply=Run(command))
    with tui.setting_up("an approval"):
        tui.expect_dialog("command")
    return tui


def run(lab: Lab, tui: Tui, command: str, process: str) -> Tui:
    ask_to_run(tui, command).approve()
    with tui.setting_up("a running command"):
        tui.expect_process(process)
    lab.pause(0.5, "an interrupt just after the approval kills the command")
    return tui


def stream(tui: Tui, prompt: str = "Write a long answer.") -> Hold:
    answer = Hold(f"The first line in reply to: {prompt}\n")
    tui.submit(prompt, reply=answer)
    with tui.setting_up("a streaming answer"):
        tui.expect_text(answer.text.strip())
        tui.expect_state("busy")
    return answer


def think(tui: Tui) -> None:
    """A turn that has shown no text yet, and so has its busy line."""
    tui.submit("Think for a long time.", reply=Hold(""))
    with tui.setting_up("the busy line"):
        tui.expect_text("esc to interrupt")


def write_draft(tui: Tui, text: str = "an unsent draft") -> str:
    """Gives the box's row."""
    tui.paste(text)
    with tui.setting_up("a draft"):
        tui.expect_text(row := f"› {text}")
    return row


def open_task_dialog(tui: Tui) -> None:
    tui.press("C-c")
    tui.expect_dialog("task", *TASK_OPTIONS)


def expect_completion(tui: Tui) -> None:
    tui.expect_records("task_complete", among_others=True)
    tui.expect_state("idle")


def expect_abort(tui: Tui) -> None:
    tui.expect_records("turn_aborted", among_others=True)
    tui.expect_state("idle")
