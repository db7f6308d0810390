import re

from tuilab import Fact, Lab, Say, Tui

fact = Fact(
    107,
    "The wheel scrolls an agent's transcript only if the agent has asked for it",
    method="The answer had 80 paragraphs, and so began above the screen. The wheel went ten notches up.",
    mechanism="""
    An agent on the main screen leaves its transcript in the terminal's scrollback, where a driver can read
    it, and the wheel is the terminal's. An agent on the alternate screen has no scrollback. It has to scroll
    by itself, and a driver has to scroll it back before it reads the screen.
    """,
)

ANSWER = "\n\n".join(f"Paragraph {number}." for number in range(1, 81))


def first_paragraph(tui: Tui) -> int:
    return min(map(int, re.findall(r"Paragraph (\d+)\.", tui.screen.text)), default=0)


@fact.case
def wheel(lab: Lab) -> None:
    """After a long answer, the wheel was turned up if the agent had asked to hear of it."""
    tui = lab.launch()
    with tui.setting_up("a long answer"):
        tui.submit("Write a long answer.", reply=Say(ANSWER))
        tui.expect_text("Paragraph 80.")
        tui.expect_state("idle")
        tui.await_steady(0.5)
    modes, before = tui.screen.modes, first_paragraph(tui)
    hears = modes.mouse or (modes.alternate and modes.alternate_scroll)
    with lab.step("the wheel", table="After a long answer"):
        lab.observe("on the alternate screen", modes.alternate, otherwise="on the main screen")
        lab.observe(
            "the answer's start is in the scrollback",
            "Paragraph 1." in tui.history(),
            otherwise="the answer's start is not in the scrollback",
        )
        lab.observe("takes the wheel", hears, otherwise="leaves the wheel to the terminal")
        if hears:
            tui.scroll(-10)
            tui.await_steady()
            lab.observe("scrolls back", 0 < first_paragraph(tui) < before, otherwise="does not scroll back")
        else:
            tui.expect_state("idle")
