from tuilab import Fact, Lab, Say

from ._turns import await_turn_end, stream

fact = Fact(
    502,
    "Gemini CLI forgets a prompt whose answer was cancelled",
    agent="gemini",
    method="A `BeforeModel` hook looked for the first prompt in each request, and left a file if so.",
    mechanism="""
    The record `$rewindTo` takes the prompt out of the conversation, though it stays on the screen. A driver
    that interrupts and then sends "go on" has to send the task again.
    """,
)

LOOK = "rm -f remembered; if grep -q 'Name a harbour'; then touch remembered; fi"
SETTINGS = {"hooks": {"BeforeModel": [{"hooks": [{"type": "command", "command": LOOK}]}]}}


@fact.case(params={"first_turn": ["finished", "cancelled"]})
def next_request(lab: Lab, first_turn: str) -> None:
    """The next request has the first prompt only if that turn was left to finish."""
    tui = lab.launch(settings=SETTINGS)
    answer = stream(tui, "Name a harbour.")
    with lab.step(f"The first turn is {first_turn}"):
        if first_turn == "cancelled":
            tui.press("Escape")
            tui.expect_records("info", "$rewindTo", any_order=True)
            await_turn_end(tui, "Request cancelled.")
        else:
            answer.release()
            tui.expect_records("gemini")
            tui.expect_state("idle")
    with lab.step(f"The prompt after a {first_turn} turn"):
        tui.submit("Go on.", reply=Say("Going on."))
        await_turn_end(tui, "Going on.")
        remembered = bool(lab.files("remembered"))
        lab.observe(
            "the first prompt is in the request",
            remembered,
            otherwise="the first prompt is left out of the request",
        )
        assert remembered == (first_turn == "finished")
