from tuilab import Fact, Lab

fact = Fact(
    109,
    "How an agent is ended decides in what state it leaves the terminal",
    method="""
    The signal went to the process that was launched, which for some agents is a script that starts the real
    program. The terminal's modes and the tty's settings were then compared with those at the start.
    """,
    mechanism="""
    An agent turns on raw input, bracketed paste, a keyboard protocol and perhaps the mouse. What it does not
    turn off again is inherited by the shell in that pane. A driver that reuses a pane has to reset it.
    """,
)

ENDINGS = {"keys": "Ctrl+C, as often as needed", "signal": "SIGTERM"}
PRESS_COUNTS_FOR = 4


@fact.case(params={"ending": list(ENDINGS)})
def end(lab: Lab, ending: str) -> None:
    """An idle agent was ended by its keys, and by SIGTERM."""
    tui = lab.launch()
    with lab.step(ENDINGS[ending], table="An idle agent is ended"):
        if ending == "keys":
            tui.press("C-c")
            tui.await_steady()
            if tui.running:
                # While the first press still counts, the next one ends the agent and the last races its exit.
                tui.await_steady(PRESS_COUNTS_FOR)
                tui.press_twice("C-c")
        else:
            tui.signal("SIGTERM")
        tui.await_steady()
        if not tui.running:
            lab.observe("left changed", ", ".join(tui.left_changed) or False, otherwise="terminal restored")
