from tuilab import Ask, Fact, Lab, Parallel, Run, Tui
from tuilab.model.script import Binding

from ._prompts import (
    FOLLOW_UP,
    WATCHDOG,
    expect_nothing_granted,
    expect_settled,
    file_asked_about,
    prompt_text,
    step,
    stop_with_ctrl_c,
    touch,
)

fact = Fact(
    204,
    "Ctrl+C on a Corbits Code prompt should stop the turn, where Esc only declines",
    agent="corbits",
    method="""
    An open prompt takes every key, so the follow-up was queued earlier, with Alt+Enter, while the turn's
    first command ran. The `command` prompt is for `touch declined`; the `question` prompt has two options.
    """,
    mechanism="""
    Where Ctrl+C is swallowed, a driver must close the prompt with Esc before it can interrupt. Esc alone
    does not stop the work: a sibling call asks next, and a queued prompt is sent.
    """,
    not_measured=[WATCHDOG],
)

CALLS: dict[str, Run | Ask] = {
    "command": touch("declined"),
    "question": Ask("Which colour?", ["Red", "Blue"]),
}
SUBJECTS = {"command": "touch declined", "question": "Which colour?"}


def at_prompt_with_follow_up(lab: Lab, prompt: str) -> tuple[Tui, Binding]:
    job = lab.job()
    tui = lab.launch()
    tui.submit("Run the job, then go on.", reply=[Run(job.command), CALLS[prompt]])
    tui.approve()
    tui.expect_process(job.name)
    follow_up = tui.queue("Say hello afterwards.", key=FOLLOW_UP)
    job.finish()
    tui.expect_dialog(prompt)
    return tui, follow_up


@fact.case(params={"prompt": list(CALLS)})
def ctrl_c(lab: Lab, prompt: str) -> None:
    """Ctrl+C on a permission prompt or an operator question declines it, stops the turn, and drops the
    queued prompts. It grants nothing, so the same command asks again.
    """
    tui, follow_up = at_prompt_with_follow_up(lab, prompt)
    stop_with_ctrl_c(lab, tui, SUBJECTS[prompt])
    with step(lab, "The next prompt"):
        # A follow-up that was only held back would be sent now.
        tui.submit("Say goodbye.")
        expect_settled(tui)
        tui.expect_that("the queued prompt is never sent", lambda: not follow_up.seen, timeout=0)
        tui.expect_requests(1)
        tui.expect_no_file("declined", during=0.1)
    if prompt == "command":
        expect_nothing_granted(lab, tui, "declined")


@fact.case(params={"prompt": list(CALLS)})
def escape(lab: Lab, prompt: str) -> None:
    """Esc declines the prompt and interrupts nothing, so the queued prompt is sent."""
    tui, follow_up = at_prompt_with_follow_up(lab, prompt)
    with step(lab, f"Esc on the {prompt} prompt"):
        tui.press("Escape")
        tui.expect_that("the queued prompt is sent", lambda: follow_up.asked)
        expect_settled(tui)
        tui.expect_no_file("declined", during=0.1)


@fact.case
def escape_with_a_sibling(lab: Lab) -> None:
    """Of two parallel calls, Esc declines only the one whose prompt is open."""
    names = {"file-a", "file-b"}
    tui = lab.launch()
    tui.submit("Make two files.", reply=Parallel(*map(touch, sorted(names))))
    # Parallel calls do not always ask in their order.
    (other,) = names - {file_asked_about(tui)}
    with step(lab, "Esc on the first prompt"):
        tui.press("Escape")
        tui.expect_that("the other call asks", lambda: other in prompt_text(tui))
    with step(lab, "`Accept once` on the second"):
        tui.approve()
        expect_settled(tui)
        tui.expect_that("only its file exists", lambda: lab.files("file-*") == [other])
