from tuilab import Fact, Lab

from ._turns import ASKING, expect_completion

fact = Fact(
    3,
    "Codex draws its box before it is ready",
    agent="codex",
    mechanism="""
    The first frame has the box and its hint, while the session is still starting and a dialog may yet come
    (fact 14, fact 15, fact 16). The terminal's title is set with the session, and is the sign to wait for
    (fact 18). A prompt on the command line needs no waiting at all.
    """,
)


@fact.case(race=3)
def early_keys(lab: Lab) -> None:
    """What becomes of input that is sent before the title is set depends on how far start-up has come."""
    tui = lab.launch(*ASKING, wait=False)
    tui.type("early ", guarded=False)
    first = tui.wait_for(lambda screen: "›" in screen.text and screen, "the box", timeout=60)
    tui.paste("prompt", guarded=False)
    tui.press("Enter", guarded=False)
    tui.expect_title("work", timeout=60)
    tui.await_steady(0.5)
    lab.observe_rate("the box is drawn before the title is set", not first.title)
    lab.observe_rate("text typed before the first frame is kept", tui.has_text("› early"))
    lab.observe_rate("text pasted on the first frame is kept", tui.has_text("prompt"))
    lab.observe_rate("Enter on the first frame sends it", "Done." in tui.screen.text)


@fact.case
def argument(lab: Lab) -> None:
    """A prompt given as an argument is sent once the session has started, and the TUI stays open."""
    with lab.step('`codex "Say hello."`'):
        tui = lab.launch(*ASKING, "Say hello.", wait=False)
        tui.expect_text("Done.", timeout=60)
        expect_completion(tui)
        tui.expect_requests(1)
