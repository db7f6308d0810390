from tuilab import Fact, Lab, Parallel, Repeat, Tui

from ._prompts import (
    QUIET,
    WATCHDOG,
    expect_files,
    expect_nothing_granted,
    expect_prompt,
    file_asked_about,
    step,
    stop_with_ctrl_c,
    touch,
)

fact = Fact(
    205,
    "Ctrl+C should end a flood of Corbits Code prompts",
    agent="corbits",
    mechanism="""
    Prompts open one at a time, with no counter, and each takes every key. Where Ctrl+C is swallowed, the
    only way back to the input box is to answer them all.
    """,
    not_measured=[
        WATCHDOG,
    ],
)

PROMPTS = 21


def numbered(count: int) -> str:
    return f"flood-{count:02d}"


def end_flood(lab: Lab, tui: Tui) -> None:
    name = file_asked_about(tui)
    stop_with_ctrl_c(lab, tui, name)
    expect_files(lab, tui, "flood-*")
    expect_nothing_granted(lab, tui, name)


@fact.case
def parallel_calls(lab: Lab) -> None:
    """One reply makes 23 calls, and two are rejected. With 21 left, Ctrl+C ends the flood: no further
    prompt, no further model request, an idle footer, and nothing granted.
    """
    tui = lab.launch()
    calls = [touch(numbered(count)) for count in range(1, PROMPTS + 3)]
    tui.submit("Make many files.", reply=Parallel(*calls))
    tui.reject()
    tui.reject()
    end_flood(lab, tui)


@fact.case
def calls_after_each_rejection(lab: Lab) -> None:
    """The model answers every rejection with a new call. Ctrl+C on the 21st prompt ends that flood too."""
    tui = lab.launch()
    turn = tui.submit("Keep trying.", reply=Repeat(lambda count: touch(numbered(count))))
    tui.reject()
    tui.wait_for(lambda _: turn.asked > 1 or tui.state == "idle", "the turn to go on or settle")
    if not tui.watch(lambda _: turn.asked > 1, QUIET):
        lab.unsupported("a rejection ends the turn, so the model cannot ask for more")
    with step(lab, f"{PROMPTS - 1} rejections"):
        for _ in range(PROMPTS - 2):
            tui.reject()
        expect_prompt(tui, numbered(PROMPTS))
    end_flood(lab, tui)
