from tuilab import Fact, HttpError, Lab, Say

from ._any_agent import have_a_turn, observe_hooks

FAILURES = 3

fact = Fact(
    121,
    "Which failed requests an agent retries by itself depends on the agent and on the kind of failure",
    method=f"""
    After one good turn, the next {FAILURES} requests failed, with the status and the body by which the
    protocol's vendor reports that kind of failure. A further one was answered, and so was any request for a
    summary or with another prompt. `requests` counts those with the scenario's prompt. `problem` is what the
    screen rules read from the last screen.
    """,
    mechanism="""
    An agent that gives up is idle, just as after a good turn, or else it asks what to do. A driver that
    sends the prompt again while the agent still retries gets two turns.
    """,
    not_measured=[
        "When an agent that is still retrying at that point gives up.",
        "The limits and the login of a subscription. The agents had an API key.",
    ],
)

KINDS = {
    "rate_limit": "Rate limit",
    "usage_limit": "Usage limit",
    "overloaded": "Overload",
    "context_too_long": "Context too long",
    "expired_login": "Expired login",
}


@fact.case(params={"kind": list(KINDS)}, time_limit=300)
def failure(lab: Lab, kind: str) -> None:
    """After each of five kinds of failure the agent comes to rest, with the answer or without it."""
    tui = lab.launch(hooks=lab.hook_events)
    have_a_turn(tui, "Say hello.", Say("Hello."))
    # After a compaction an agent may go on with a prompt of its own.
    lab.unprompted(Say("Hello again."))
    with lab.step(KINDS[kind], table="Requests fail", any_records=True):
        turn = tui.submit("Say it again.", reply=[*[HttpError(kind)] * FAILURES, Say("Hello again.")])
        tui.await_steady()
        tui.expect_that("the agent comes to rest", lambda: tui.state in ("idle", "dialog"), timeout=120)
        tui.await_steady()
        lab.observe("recovers", tui.has_text("Hello again."), otherwise="gives up")
        lab.observe("requests", turn.asked)
        if problem := tui.reading.problem:
            lab.observe("problem", problem)
        observe_hooks(lab, tui)
        lab.observe("last record", tui.new_records[-1:])
        if problem and tui.state == "idle":
            tui.save_screen(f"scripted-{kind.replace('_', '-')}", state="idle")
