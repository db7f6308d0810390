from tuilab import Fact, Lab, Say

from ._turns import await_turn_end

fact = Fact(
    311,
    "A Claude Code reply can show the words of a dialog above an idle box",
    agent="claude",
    mechanism="""
    A real dialog takes the place of the box. A reply is indented, and has the box below it. A driver that
    looks for a phrase anywhere on the screen sends its answer to the model as a prompt.
    """,
)

REPLIES = {
    "dialog": "```\nDo you want to proceed?\n❯ 1. Yes\n  2. No\n\nesc to cancel\n```",
    "spinner": "It showed:\n\n```\n✻ Thinking… (12s · esc to interrupt)\n```",
    "question": "Do you want to proceed? (y/n)\n\n1. Yes\n2. No",
}


@fact.case(params={"quoted": list(REPLIES)})
def quote(lab: Lab, quoted: str) -> None:
    """The agent is idle, and a `1` is text for the box."""
    tui = lab.launch()
    tui.submit("What did you see?", reply=Say(REPLIES[quoted]))
    await_turn_end(tui)
    tui.save_screen(f"quoted-{quoted}", state="idle", quote=quoted == "dialog")
    with lab.step(f"`1` below a quoted {quoted}", table="A digit below the reply"):
        tui.press("1")
        tui.expect_text("❯\xa01")
        tui.expect_no_request(during=0.1)
