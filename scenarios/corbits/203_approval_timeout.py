import time

from tuilab import Fact, Lab

from ._prompts import WATCHDOG, ask_to_touch, expect_settled, prompt_text, step

LIMIT = 8
PENDING = "· Shell touch late"

fact = Fact(
    203,
    "An approval that times out in Corbits Code closes its call and settles the turn",
    agent="corbits",
    method=f"""
    The settings were `"tools": {{"timeoutMs": {LIMIT * 1000}, "waitForApproval": false}}`, so that the
    tool's time limit runs while its prompt is open.
    """,
    mechanism="""
    A prompt can close with no key pressed. An answer that comes too late goes to the input box.
    """,
    not_measured=["A timeout with the default settings.", WATCHDOG],
)


@fact.case
def timeout(lab: Lab) -> None:
    """Left alone, the prompt closes. The call does not run, its row loses the `·` of a pending call, and
    the footer returns to idle.
    """
    tui = lab.launch(settings={"tools": {"timeoutMs": LIMIT * 1000, "waitForApproval": False}})
    asked = time.monotonic()
    ask_to_touch(tui, "late")
    tui.expect_text(PENDING)
    with step(lab, "Nobody answers"):
        tui.expect_that("the prompt closes", lambda: not prompt_text(tui), timeout=LIMIT + tui.timeout)
        assert time.monotonic() - asked >= LIMIT, "the prompt closed before the limit"
        expect_settled(tui)
        tui.expect_gone(PENDING)
        tui.expect_no_file("late", during=0.1)
