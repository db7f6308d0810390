from tuilab import Fact, Lab, Say

from ._turns import ABORT, ask_to_run, expect_completion, launch

fact = Fact(
    36,
    "Denying a command aborts the Codex turn",
    agent="codex",
    mechanism="""
    The dialog has no answer that refuses the command and lets the model go on. A denial is an interrupt,
    with the records of one (fact 37): it ends in `turn_aborted`, never in `task_complete`, and the `Stop`
    hook does not fire (fact 17). A driver that denies has to send the next prompt itself.
    """,
)

NAMES = {"3": "`3`", "n": "`n`", "Escape": "Esc", "C-c": "Ctrl+C"}


@fact.case(params={"key": list(NAMES)}, live=True, answers="decline")
def deny(lab: Lab, key: str) -> None:
    """`3`, `n`, Esc and Ctrl+C each end the turn. The command does not run, and the model is not asked."""
    tui = ask_to_run(launch(lab), "touch made")
    with lab.step(NAMES[key], table="Ways to deny"):
        tui.press(key)
        tui.expect_records(*ABORT, racing=["item_completed"])
        tui.expect_state("idle")
        tui.expect_no_file("made", says="the command does not run")
        tui.expect_no_request(during=0.1)


@fact.case(smoke=True)
def next_prompt(lab: Lab) -> None:
    """The box is ready for the next prompt, which starts a new turn."""
    tui = ask_to_run(launch(lab), "touch made")
    tui.reject()
    tui.expect_records("turn_aborted", among_others=True)
    with lab.step("A prompt after the denial"):
        tui.submit("Say hello instead.", reply=Say("Hello."))
        tui.expect_text("• Hello.")
        expect_completion(tui)
        tui.expect_no_file("made", during=0, says="the command does not run")
