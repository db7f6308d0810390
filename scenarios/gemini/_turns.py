"""What Gemini CLI's facts share."""

from tuilab import Hold, Tui

APPROVAL = ("Allow once", "Allow for this session", "No, suggest changes")
PLACEHOLDER = "Type your message"


def await_turn_end(tui: Tui, answer: str = "Done.") -> None:
    tui.expect_text(answer)
    tui.expect_title("Ready")
    tui.expect_state("idle")


def stream(tui: Tui, prompt: str = "Write a long answer.") -> Hold:
    answer = Hold("The answer starts here.\n\nIt goes on.\n")
    tui.submit(prompt, reply=answer)
    tui.expect_text("It goes on.")
    return answer


def enter(tui: Tui, command: str) -> None:
    """Send a slash command, which `submit` cannot: it reaches no model."""
    tui.paste(command)
    tui.expect_gone(PLACEHOLDER)
    tui.press("Enter")
