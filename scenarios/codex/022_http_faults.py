import re

from tuilab import CutShort, Fact, Hold, HttpError, Lab, Repeat, Say

from ._turns import ASKING, expect_completion, launch

fact = Fact(
    22,
    "A failed Codex turn also ends in task_complete",
    agent="codex",
    method="The faults came from a provider of the user's own, set in `config.toml`.",
    mechanism="""
    The record says that the turn is over, not that it worked: only the screen has the error, and no hook
    fires (fact 17). A server error and a broken stream are retried within the turn, so they cost only time
    until the retries run out. A rate limit is not retried.
    """,
    not_measured=["The usage limits of a ChatGPT plan, whose 429 has a body of its own."],
)

FAULTS = "Faults of the model's server"
ERROR_ROW = re.compile(r"(?m)^■ .*")


@fact.case
def rate_limit(lab: Lab) -> None:
    """HTTP 429 ends the turn after one request."""
    tui = launch(lab)
    with lab.step("429, always", table=FAULTS):
        tui.submit("Say hello.", reply=Repeat(HttpError(429)))
        tui.expect_text(re.compile(r"(?m)^■ .*429.*"))
        tui.expect_no_records("turn_aborted", during=0)
        expect_completion(tui)
        tui.expect_requests(1)
        tui.save_screen("rate-limit", state="idle")


@fact.case
def server_error(lab: Lab) -> None:
    """HTTP 500 is retried, and the answer that follows has no error above it."""
    tui = launch(lab)
    with lab.step("500 twice, then an answer", table=FAULTS):
        tui.submit("Say hello.", reply=[HttpError(500), HttpError(500), Say("Hello.")])
        tui.expect_text("• Hello.")
        expect_completion(tui)
        tui.expect_requests(3)
        tui.expect_no_text("■", during=0, says="with no error row")


@fact.case
def cut_short(lab: Lab) -> None:
    """A stream that ends early is asked for again, and the turn stays busy meanwhile."""
    retry = Hold("")
    tui = launch(lab)
    with lab.step("A stream cut short", table=FAULTS):
        tui.submit("Say hello.", reply=[CutShort("Half an answer.\n"), retry])
        tui.expect_requests(2)
        tui.expect_no_records("task_complete")
        tui.expect_records("task_started", among_others=True)
        tui.expect_state("busy")
    with lab.step("then the retry ends", table=FAULTS):
        retry.release()
        expect_completion(tui)
        lab.observe(
            "the half answer stays on screen",
            tui.has_text("Half an answer."),
            otherwise="the half answer is wiped",
        )


@fact.case
def out_of_retries(lab: Lab) -> None:
    """When the retries run out, here after one, the turn ends with an error row."""
    limits = {"request_max_retries": 0, "stream_max_retries": 1}
    tui = lab.launch(*ASKING, settings={"model_providers": {"lab": limits}})
    with lab.step("500, always", table=FAULTS):
        tui.submit("Say hello.", reply=Repeat(HttpError(500)))
        tui.expect_text(ERROR_ROW)
        expect_completion(tui)
        tui.expect_requests(2)
        tui.save_screen("server-error", state="idle")
