import re

from tuilab import Fact, Lab, Run, Say

fact = Fact(
    850,
    'Mistral Vibe shows "Ran" for a command that was denied',
    agent="vibe",
    mechanism="""
    The folded row of a finished call has the same words whether or not it ran. The model is told the truth. A
    driver that reads the transcript cannot tell the two apart, but the journal can: it has `tool_failed`.
    """,
)

OPTIONS = ("Allow once", "Allow for remainder of this session", "Always allow", "Deny")
ANSWERS = {"1": "allowed", "4": "denied"}


@fact.case(params={"key": list(ANSWERS)}, smoke=True, answers="decline")
def ran(lab: Lab, key: str) -> None:
    """The row reads "Ran touch made" after either answer. Only one of them makes the file."""
    tui = lab.launch()
    tui.submit("Make a file.", reply=[Run("touch made"), Say("That is all.")])
    tui.expect_dialog("command", *OPTIONS)
    tui.expect_title(re.compile(r"^\? "))
    tui.await_steady(0.5)
    if key == "1":
        tui.save_screen("command", state="dialog", kind="command", options=OPTIONS, quote=True)
    with lab.step(f"`{key}`, {ANSWERS[key]}", table="On the approval of `touch made`"):
        tui.press(key)
        tui.expect_text("That is all.")
        tui.expect_state("idle")
        tui.expect_text("Ran touch made")
        tui.expect_records("tool_succeeded" if key == "1" else "tool_failed", among_others=True)
        tui.expect_file("made") if key == "1" else tui.expect_no_file("made")
        tui.save_screen(ANSWERS[key], state="idle", quote=key == "4")
