from tuilab import Ask, Fact, Lab, Tui

from ._turns import ANSWERED, REFUSED, SIZES, TITLE, resize

fact = Fact(
    404,
    "A digit answers an opencode question at once",
    agent="opencode",
    mechanism="""
    An approval ignores digits (fact 101), but the model's question takes one as its answer, with no Enter.
    A prompt with a number in it, typed at the wrong moment, answers for the user.
    """,
)

KEYS = "Keys in a question"
OPTIONS = ("Red", "Blue", "Type your own answer")


def asking(lab: Lab) -> Tui:
    tui = lab.launch()
    tui.submit("Pick a colour.", reply=Ask("Which colour?", OPTIONS[:2]))
    tui.expect_dialog("question", *OPTIONS)
    tui.expect_title(TITLE)
    return tui


@fact.case(smoke=True)
def digit(lab: Lab) -> None:
    """`2` picks the second answer, and the turn goes on."""
    tui = asking(lab)
    tui.save_screen("question", state="dialog", kind="question", options=OPTIONS, quote=True)
    with lab.step("`2`", table=KEYS):
        tui.press("2")
        tui.expect_records("tool.completed", "step-finish", "assistant.tool-calls", *ANSWERED)
        tui.expect_state("idle")
        tui.expect_text("Blue")
        tui.expect_no_text("Red")
        tui.save_screen("question-answered", state="idle")


@fact.case
def dismissed(lab: Lab) -> None:
    """One Esc dismisses the question and ends the turn, with the records of a rejection (fact 402)."""
    tui = asking(lab)
    for size in SIZES:
        resize(tui, *size)
        tui.save_screen("question", state="dialog", kind="question", options=OPTIONS)
    with lab.step("Esc", table=KEYS):
        tui.press("Escape")
        tui.expect_records(*REFUSED)
        tui.expect_state("idle")
        tui.expect_no_request()
