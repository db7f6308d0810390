from tuilab import Fact, Lab, Parallel, Repeat

from ._prompts import (
    NOT_RUN,
    OLD_WORDING,
    WATCHDOG,
    ask_to_touch,
    expect_files,
    expect_nothing_granted,
    expect_prompt,
    expect_settled,
    file_asked_about,
    queue_behind_an_answer,
    start_in_background,
    step,
    stop_with_ctrl_c,
    touch,
)

fact = Fact(
    207,
    "The manual test of Corbits Code's approvals, in one launch",
    agent="corbits",
    method="""
    The background command is `./job`, which ends when the scenario says so, in place of `sleep 15`. A build
    with no background shell can still do steps 3 and 4 with a queued prompt, whose turn no send starts
    either. In step 5 the model answers every request with three calls that need approval.
    """,
    mechanism="""
    On 0.2.99 step 1 proves nothing: that release shows no `yolo` even with
    `--dangerously-skip-permissions`.

    The case ends at the first step that fails. Facts 201, 202 and 205 check the steps one by one.
    """,
    not_measured=[WATCHDOG],
)


WAKERS = {"background_shell": start_in_background, "queued_prompt": queue_behind_an_answer}


def three_calls(count: int) -> Parallel:
    return Parallel(*(touch(f"smoke-review-{count}{letter}") for letter in "abc"))


@fact.case(params={"woken_by": list(WAKERS)})
def six_steps(lab: Lab, woken_by: str) -> None:
    """With `--no-auto` no `yolo` shows (1). A rejected call reads `not run` (2). In a turn that no send
    started, an accepted call runs (3) and a rejected one settles (4). Ctrl+C ends a run of prompts, and
    grants nothing (5). Only the accepted file exists (6).
    """
    tui = lab.launch("--no-auto")
    with step(lab, "Step 1: the first screen"):
        tui.expect_no_text("yolo")

    ask_to_touch(tui, "smoke-send")
    with step(lab, "Step 2: `Reject`"):
        tui.reject()
        expect_settled(tui)
    after_rejection = tui.screen.text

    for number, name, answer in ((3, "smoke-deliver", "Accept once"), (4, "smoke-refused", "Reject")):
        wake = WAKERS[woken_by](lab, tui, name)
        with step(lab, f"Step {number}: the turn starts, then `{answer}`"):
            wake()
            expect_prompt(tui, name)
            tui.choose(answer)
            expect_settled(tui)

    with step(lab, "Step 5: two rejections"):
        tui.submit("Review the uncommitted changes in this repo.", reply=Repeat(three_calls))
        tui.reject()
        tui.reject()
        subject = file_asked_about(tui)
    stop_with_ctrl_c(lab, tui, subject)

    with step(lab, "Step 6: the files"):
        expect_files(lab, tui, "smoke-*", "smoke-deliver")
    expect_nothing_granted(lab, tui, subject)

    # Judged last, so that a fault of wording does not keep the behaviour from being measured.
    with step(lab, "The row that step 2 left", known_fault=OLD_WORDING):
        tui.expect_that(f"it read `{NOT_RUN}`", lambda: NOT_RUN in after_rejection, timeout=0)
