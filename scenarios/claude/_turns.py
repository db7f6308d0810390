"""What Claude Code's facts share."""

from tuilab import Hold, Tui

APPROVAL = ("Yes", "Yes, and", "Yes, and switch", "No")
DECLINED = ("declined-call", "tool_result+toolDenialBeforeRun", "user")
STATUS_LINE = {"statusLine": {"type": "command", "command": "echo 'main | 12% of context | $0.04'"}}


def await_turn_end(tui: Tui) -> None:
    tui.expect_records("assistant", among_others=True)
    tui.expect_state("idle")
    tui.await_steady(0.3)


def stream(tui: Tui, prompt: str = "Write a long answer.") -> Hold:
    answer = Hold("The answer starts here.\n\nIt goes on.\n")
    tui.submit(prompt, reply=answer)
    tui.expect_text("It goes on.")
    tui.expect_records("user")
    return answer


def enter(tui: Tui, command: str) -> None:
    """Send a slash command, which `submit` cannot: it reaches no model."""
    tui.type(command)
    tui.expect_text(f"❯\xa0{command}")
    tui.press("Enter")
