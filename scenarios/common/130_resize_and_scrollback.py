from tuilab import Fact, Lab, Say, Tui

from ._any_agent import have_a_turn

LINES = 60

fact = Fact(
    130,
    "The start of a long answer is in the scrollback only in some agents, before and after a resize",
    method=f"""
    An answer of {LINES} paragraphs was given in a pane of 100x30, which then became narrower and wider again.
    """,
    mechanism="""
    An agent on the alternate screen leaves no scrollback, so `capture-pane -S` cannot give a whole answer.
    One on the normal screen may print the conversation again after a resize, which moves every line.
    """,
)


def observe_copies(lab: Lab, tui: Tui) -> None:
    tui.await_steady()
    tui.expect_text(f"Paragraph {LINES} ")
    lab.observe("copies of the first paragraph", tui.history().count("Paragraph 1 "))


@fact.case
def resize(lab: Lab) -> None:
    """The end of the answer stays on the screen. The copies of its start in the whole pane were counted."""
    tui = lab.launch()
    text = "".join(f"Paragraph {number} of the answer.\n\n" for number in range(1, LINES + 1))
    have_a_turn(tui, "Write a long answer.", Say(f"{text}The end."))
    with lab.step("At 100 columns", table="A long answer"):
        observe_copies(lab, tui)
        lab.observe("alternate screen", tui.screen.modes.alternate, otherwise="normal screen")
    for columns in (70, 120):
        with lab.step(f"At {columns} columns", table="A long answer"):
            tui.resize(columns, 30)
            assert tui.screen.size == (columns, 30)
            observe_copies(lab, tui)
    tui.save_screen("scripted-resized", state="idle")
