"""Turns that several opencode facts start from."""

from tuilab import Hold, Lab, Run, Screen, Tui

BUTTONS = ("Allow once", "Allow always", "Reject")
ABORTED = "assistant.MessageAbortedError"
REFUSED = ("tool.error", "step-finish", "assistant.tool-calls")
STARTED = ("user", "text", "assistant", "step-start")
ANSWERED = ("assistant", "step-start", "text", "step-finish", "assistant.stop")
TITLE = "OC | Lab"
ARMED = "esc again to interrupt"
SIZES = ((40, 30), (60, 20), (140, 40), (200, 50))
SIDEBAR_WIDTH = 42


def streaming(lab: Lab) -> tuple[Tui, Hold]:
    tui, answer = lab.launch(), Hold("The answer starts here.")
    tui.submit("Write a long answer.", reply=answer)
    tui.expect_text(answer.text)
    tui.expect_records(*STARTED, "text")
    tui.expect_title(TITLE)
    return tui, answer


def ask_to_run(tui: Tui, command: str) -> None:
    tui.submit(f"Run {command}.", reply=Run(command))
    tui.expect_dialog("command", *BUTTONS)


def interrupt(tui: Tui) -> None:
    tui.press("Escape")
    tui.expect_text(ARMED)
    tui.press("Escape")


def resize(tui: Tui, columns: int, rows: int) -> None:
    """opencode lays out again on a timer, and until then the pane shows the old frame, cut or padded."""
    edge = columns - 2 - (SIDEBAR_WIDTH if columns > 120 else 0)

    def box_ends_at_the_edge(screen: Screen) -> bool:
        bars = [cells for cells in screen.cells if len(cells) == columns and cells[2].text == "┃"]
        return bool(bars) and bars[-1][edge - 1].style.bg != bars[-1][edge].style.bg

    tui.resize(columns, rows)
    tui.wait_for(box_ends_at_the_edge, "a frame of the new size")
    tui.await_steady(0.3)
