"""The turns that Codex's facts start from."""

from tuilab import Lab, Run, Tui

ASKING = ("--sandbox", "read-only", "--ask-for-approval", "on-request")
ABORT = ("custom_tool_call_output", "token_count", "message", "turn_aborted")


def at_approval(lab: Lab, command: str) -> Tui:
    tui = lab.launch(*ASKING)
    tui.submit(f"Run `{command}` outside the sandbox.", reply=Run(command))
    tui.expect_dialog("command")
    return tui


def running(lab: Lab, command: str, process: str) -> Tui:
    tui = at_approval(lab, command)
    tui.approve()
    tui.expect_process(process)
    lab.pause(0.5, "an interrupt just after the approval kills the command")
    return tui
