from tuilab import Fact, Lab, Run

fact = Fact(
    301,
    "A new Claude Code approval drops a digit that comes too early",
    agent="claude",
    mechanism="""
    For a moment after it is drawn, the dialog ignores keys, so that one meant for the box cannot approve a
    command. A driver is fast enough to land in that moment, and then waits for ever. It should wait 0.3 s,
    and check that the dialog has closed.
    """,
    not_measured=["The exact length of the moment."],
)


@fact.case(race=5)
def early(lab: Lab) -> None:
    """`1` is sent as soon as the options show."""
    tui = lab.launch()
    tui.script("Make a file.", Run("touch made"))
    tui.type("Make a file.")
    tui.press("Enter")
    tui.expect_text("1. Yes")
    tui.press("1", guarded=False)
    tui.await_steady()
    lab.observe_rate("the digit is dropped", tui.state == "dialog" and not lab.files("made"))


@fact.case(smoke=True)
def later(lab: Lab) -> None:
    """Once the dialog has stood for a while, `1` approves with no Enter."""
    tui = lab.reach("approval").tui
    with lab.step("`1` on a dialog that is not new"):
        tui.press("1", guarded=False)
        tui.expect_file("made", says="the command runs")
        tui.expect_records("call-started", "tool_result", "assistant", "turn_duration")
        tui.expect_state("idle")
