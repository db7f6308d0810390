import re

from tuilab import Fact, Lab, Say

from ._turns import ASKING, expect_completion, launch, stream, think

fact = Fact(
    19,
    "Words on a Codex screen do not tell its state; their place does",
    agent="codex",
    mechanism="""
    An answer can hold any words, those of a dialog and of the busy line included. What it cannot do is take
    the place of the box: a real dialog ends the screen, and a real busy line starts in the first column just
    above the box. A pattern for the busy line must allow for minutes, and none can rely on the status line,
    which is the user's to set. The title settles most doubts (fact 18).
    """,
)

SCREENS = "Screens that mislead a search for words"
QUOTED_DIALOG = """It looks like this:

```
  Would you like to run the following command?

› 1. Yes, proceed (y)
  2. No, and tell Codex what to do differently (esc)

  Press enter to confirm or esc to cancel
```"""
QUOTED_BUSY_LINE = "Shall I go on? (y/n) The line was:\n\n```\n• Working (12s • esc to interrupt)\n```"


@fact.case
def quoted(lab: Lab) -> None:
    """An answer that quotes a dialog or the busy line leaves Codex idle, and the next prompt is taken."""
    tui = launch(lab)
    with lab.step("An answer quotes the busy line, and asks yes or no", table=SCREENS):
        tui.submit("Show the busy line.", reply=Say(QUOTED_BUSY_LINE))
        expect_completion(tui)
        tui.expect_text("esc to interrupt")
        tui.save_screen("quoted-busy-line", state="idle")
    with lab.step("An answer quotes an approval", table=SCREENS):
        tui.submit("Show an approval.", reply=Say(QUOTED_DIALOG))
        expect_completion(tui)
        tui.expect_text("Press enter to confirm")
        tui.save_screen("quoted-dialog", state="idle")


@fact.case
def own_status_line(lab: Lab) -> None:
    """With the user's own status line, a streaming turn has neither the usual footer nor a busy line."""
    tui = lab.launch(*ASKING, settings={"tui": {"status_line": ["context-remaining"]}})
    tui.save_screen("own-status-line", state="idle")
    stream(tui)
    with lab.step("An answer streams under another status line", table=SCREENS):
        tui.expect_gone("Working (")
        tui.expect_still("busy", during=0.2)
        tui.save_screen("streaming-own-status-line", state="busy")


@fact.case
def long_turn(lab: Lab) -> None:
    """After a minute the busy line's timer gains a field."""
    tui = launch(lab)
    think(tui)
    with lab.step("A turn passes 60 s", table=SCREENS):
        tui.expect_that(
            "the timer shows minutes", lambda: tui.has_text(re.compile(r"\(1m \d\ds • esc"), during=90)
        )
        tui.expect_state("busy")
        tui.save_screen("long-turn", state="busy")
