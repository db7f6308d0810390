from tuilab import Fact, Lab

from ._turns import EMPTY_BOX, expect_completion, launch

fact = Fact(
    1,
    "Enter right after typed text is a newline in Codex",
    agent="codex",
    mechanism="""
    Codex takes a fast run of characters for a paste from a terminal that does not mark pastes, and an Enter
    inside such a run for part of the text. A program types faster than any person, so
    `send-keys "text" Enter` leaves the prompt in the box. Send the text as a bracketed paste, and no gap is
    needed. tuilab's `submit` does so.
    """,
)

WAYS = "Ways to send a prompt"


@fact.case(smoke=True, answers="send")
def ways(lab: Lab) -> None:
    """Typed text and Enter in one write send nothing. A later Enter sends it, as does one after a paste."""
    tui = launch(lab)
    tui.save_screen("start", state="idle")
    with lab.step("Text and Enter in one write", table=WAYS):
        tui.type("a typed prompt\r")
        tui.expect_text("› a typed prompt")
        tui.expect_no_request()
        tui.expect_no_records(during=0)
        tui.save_screen("draft", state="idle")
    with lab.step("then Enter by itself", table=WAYS):
        tui.press("Enter")
        expect_completion(tui)
        tui.expect_requests(1)
        tui.save_screen("answered", state="idle")
    with lab.step("A bracketed paste, and Enter at once", table=WAYS):
        tui.paste("a pasted prompt")
        tui.press("Enter", guarded=False)
        expect_completion(tui)
        tui.expect_requests(1)


@fact.case(race=3)
def gap(lab: Lab) -> None:
    """How long a gap typed text needs depends on the release, and on how soon Codex reads its input."""
    tui = launch(lab)
    for milliseconds in (5, 50, 200):
        requests = tui.requests
        tui.type("a typed prompt")
        lab.pause(milliseconds / 1000, "between the text and Enter")
        tui.press("Enter", guarded=False)
        tui.await_steady(0.3)
        lab.observe_rate(f"sent by Enter after {milliseconds} ms", tui.requests > requests)
        with tui.setting_up("an empty box"):
            if not tui.has_text(EMPTY_BOX):
                tui.press("C-c")
            tui.expect_text(EMPTY_BOX, says="with an empty box")
            tui.expect_state("idle")
