from tuilab import Fact, Lab

fact = Fact(
    102,
    "Whether Enter sends typed text depends on the gap before it",
    mechanism="""
    To an agent, text that arrives faster than fingers can type looks like a paste, and an Enter right
    behind it like a line break in that paste. A driver should wait for the text to show, and a moment
    more, before it sends Enter.

    An agent times the keys as it handles them, not as they arrive. On a busy machine it can lose the
    processor just before the Enter, and then sends the text after all. So the first step is a rate.
    """,
)

PROMPT = "Say hello to the lab"
TABLE = "Typing, then Enter"


@fact.case(race=3)
def at_once(lab: Lab) -> None:
    """Not every agent sends text whose Enter comes in the same write, as from one `tmux send-keys`."""
    scene = lab.reach("idle")
    prompt = scene.tui.script(PROMPT)
    with lab.step("in one write", table=TABLE):
        scene.tui.type(f"{PROMPT}\r")
        scene.tui.expect_text(PROMPT)
        scene.observe()
        lab.observe_rate("sent", prompt.asked > 0)


@fact.case(smoke=True)
def after_a_gap(lab: Lab) -> None:
    """With a gap after the text has shown, Enter sends it in every agent."""
    scene = lab.reach("idle")
    tui, prompt = scene.tui, scene.tui.script(PROMPT)
    with lab.step("with a gap", table=TABLE):
        tui.type(PROMPT)
        tui.expect_text(PROMPT)
        tui.press("Enter")
        tui.expect_requests(1, timeout=60)
        tui.expect_state("idle")
        scene.observe()
        lab.observe("sent", prompt.asked > 0, otherwise="not sent")
