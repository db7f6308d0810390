from tuilab import Fact, Lab

fact = Fact(
    503,
    "Ctrl+C on a Gemini CLI approval is logged like a killed command",
    agent="gemini",
    mechanism="""
    Esc and `3` take the turn out of the conversation (fact 502). Ctrl+C keeps it, with a result for the call,
    in the same types of record as Esc on a running command (fact 101). From types alone a driver cannot tell
    whether the command started.
    """,
)

KILLED = ("gemini+cancelled", "info", "gemini+cancelled", "functionResponse")
RECORDS = {"3": ("gemini+cancelled", "info", "$rewindTo"), "C-c": KILLED}


@fact.case(params={"key": list(RECORDS)})
def decline(lab: Lab, key: str) -> None:
    """Neither key runs the command or asks the model again."""
    tui = lab.reach("approval").tui
    with lab.step("Ctrl+C" if key == "C-c" else f"`{key}`", table="Ways to decline"):
        tui.press(key)
        tui.expect_records(*RECORDS[key], any_order=True)
        tui.expect_state("idle")
        tui.expect_no_file("made", during=0.1)
        tui.expect_no_request()
