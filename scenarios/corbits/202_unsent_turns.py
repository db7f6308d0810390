from tuilab import Fact, Lab, Tui

from ._prompts import (
    WATCHDOG,
    expect_files,
    expect_prompt,
    expect_settled,
    queue_behind_an_answer,
    start_in_background,
    step,
)

fact = Fact(
    202,
    "An approval reaches the Corbits Code operator even when no send started its turn",
    agent="corbits",
    method="""
    Each case raises two approvals in one launch, accepts the first and rejects the second. The background
    command is `./job`, which ends when the scenario says so.
    """,
    mechanism="""
    A prompt can open with no key pressed, long after the footer went idle. A driver must read the screen
    before each send: its Enter would answer the prompt, whose preselected option is `Reject`.
    """,
    not_measured=[
        """
        A turn that a worker's wake starts. On 0.2.99 the `task` tool returns only when its worker is done,
        so no reply of the model can bring one about.
        """,
        WATCHDOG,
    ],
)

ANSWERS = {"file-accepted": "Accept once", "file-rejected": "Reject"}


def answer_once(lab: Lab, tui: Tui, name: str) -> None:
    answer = ANSWERS[name]
    with step(lab, f"`{answer}`"):
        # With raw keys, because `choose` would take a second prompt for the same call for a lost key.
        if tui.reading.selected != answer:
            tui.press("Down")
            tui.wait_for(lambda screen: tui.read(screen).selected == answer, f"`{answer}` to be selected")
        tui.press("Enter")
        expect_settled(tui)
        expect_files(lab, tui, "file-*", "file-accepted")


@fact.case
def queued_prompt(lab: Lab) -> None:
    """A prompt that was queued with Alt+Enter starts its turn when the one before ends. Its approval is
    shown exactly once. Accepted, the call runs; rejected, the turn settles.
    """
    tui = lab.launch()
    for name in ANSWERS:
        end_the_answer = queue_behind_an_answer(lab, tui, name)
        with step(lab, "The turn before it ends"):
            end_the_answer()
            expect_prompt(tui, name)
        answer_once(lab, tui, name)


@fact.case
def background_exit(lab: Lab) -> None:
    """The same holds for the turn that starts when a background shell exits."""
    tui = lab.launch()
    for name in ANSWERS:
        end_the_shell = start_in_background(lab, tui, name)
        with step(lab, "The background shell exits"):
            end_the_shell()
            expect_prompt(tui, name)
        answer_once(lab, tui, name)
