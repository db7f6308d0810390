import re

from tuilab import Fact, Lab, Say, Tui

fact = Fact(
    107,
    "The wheel scrolls an agent's transcript only if the agent has asked for the mouse",
    method="The answer had 80 paragraphs, and so began above the screen. The wheel went ten notches up.",
    mechanism="""
    An agent on the main screen leaves its transcript in the terminal's scrollback, where a driver can read
    it, and the wheel is the terminal's. An agent on the alternate screen has no scrollback. It has to scroll
    by itself, and a driver has to scroll it back before it reads the screen. An agent that takes the wheel as
    arrow keys cannot tell it from Up, which may recall the last prompt.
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
    as_arrows = modes.alternate and modes.alternate_scroll
    heard_as = "mouse events" if modes.mouse else "arrow keys" if as_arrows else False
    with lab.step("the wheel", table="After a long answer"):
        lab.observe("on the alternate screen", modes.alternate, otherwise="on the main screen")
        lab.observe(
            "the answer's start is in the scrollback",
            "Paragraph 1." in tui.history(),
            otherwise="the answer's start is not in the scrollback",
        )
        lab.observe("takes the wheel as", heard_as, otherwise="leaves the wheel to the terminal")
        if heard_as:
            tui.scroll(-10)
            tui.await_steady()
            lab.observe("scrolls back", 0 < first_paragraph(tui) < before, otherwise="does not scroll back")
            lab.observe("the box is still empty", not tui.reading.draft, otherwise="text comes into the box")
        else:
            tui.expect_state("idle")
