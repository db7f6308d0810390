import re

from tuilab import Fact, Lab

fact = Fact(
    310,
    "Claude Code does not send a long prompt that shares a write with its Enter",
    agent="claude",
    mechanism="""
    A long run of input with no bracketed paste around it is still taken for a paste, and an Enter inside it
    for a line break. A driver should paste the text, wait for it to show, and then send Enter.
    """,
    not_measured=["A slow link, which splits one write into several reads."],
)


@fact.case(params={"characters": [20, 200, 1500]}, answers="send")
def one_write(lab: Lab, characters: int) -> None:
    """With Enter in the same write, a short prompt is sent, and one of 1,500 characters stays in the box."""
    scene = lab.reach("idle")
    text = ("word " * characters)[: characters - 1] + "."
    prompt = scene.tui.script(text)
    with lab.step(f"{characters:,} characters", table="Text and Enter in one write"):
        scene.tui.type(f"{text}\r")
        scene.tui.expect_text(re.compile(r"word word|\[Pasted"), echo=True, says="the text arrives")
        scene.observe()
        lab.observe("sent", prompt.asked > 0, otherwise="not sent")
        if characters != 200:
            assert prompt.asked == (characters == 20)
