from tuilab import Fact, Lab

fact = Fact(
    103,
    "A bracketed paste of several lines stays one prompt",
    mechanism="""
    Each agent asks its terminal for bracketed paste, so the line breaks inside a paste are text, not Enter.
    In tmux that takes `paste-buffer -p`. Typing the same text is another matter (fact 102).
    """,
)

PROMPT = "The first line\nThe second line\nThe third line"
TABLE = "Three lines, pasted"


@fact.case
def paste(lab: Lab) -> None:
    """The paste sends nothing. One Enter then sends all three lines as one prompt."""
    scene = lab.reach("idle")
    tui, prompt = scene.tui, scene.tui.script(PROMPT)
    with lab.step("the paste", table=TABLE):
        tui.paste(PROMPT)
        scene.observe()
        tui.expect_no_request(during=0.1)
        lab.observe(
            "shown in full",
            all(line in tui.screen.text for line in PROMPT.split("\n")),
            otherwise="shown in short",
        )
    with lab.step("then Enter", table=TABLE):
        tui.press("Enter")
        tui.expect_requests(1, timeout=60)
        tui.expect_state("idle")
        scene.observe()
        assert prompt.asked == 1
        lab.observe("sent whole", prompt.asked == 1, otherwise="not sent whole")
