import re

from tuilab import Fact, Hold, HttpError, Lab, Repeat, Say

from ._turns import ANSWERED, BUTTONS, SIZES, TITLE, ask_to_run, resize, streaming

fact = Fact(
    406,
    "Only the footer tells whether opencode is busy",
    agent="opencode",
    mechanism="""
    The input box stays during a turn, the placeholder `Ask anything` is gone after the first prompt, and
    the pane's title names the session and carries no state. What is left is the row below the box, which
    has a spinner and `esc interrupt` during a turn. It must be read by its position, since an answer can
    hold the same words, and by the spinner, since a narrow pane wraps the words apart.
    """,
)

APPROVAL = """It showed:

```
┃  △ Permission required
┃    # Shell command
┃  $ rm x
┃   Allow once   Allow always   Reject     ⇆ select  enter confirm
```
"""
BUSY_FOOTER = """The footer was:

```
╹▀▀▀▀▀▀▀▀▀▀
 ⬝⬝■■⬝⬝⬝⬝  esc interrupt
```
"""
QUOTES = (
    ("quoted-approval", "Allow once", APPROVAL),
    ("quoted-busy-hint", "esc interrupt", BUSY_FOOTER),
    ("yes-no-question", "2. No", "Do you want to proceed? (y/n)\n\n1. Yes\n2. No\n"),
)


@fact.case(smoke=True)
def signs(lab: Lab) -> None:
    """The title comes from a side request to the model. It and the box are the same, busy or idle."""
    tui, answer = lab.launch(), Hold("The answer starts here.")
    with lab.step("at the start", table="What each state shows"):
        tui.expect_text("Ask anything")
        tui.expect_title("OpenCode")
        tui.save_screen("start", state="idle")
    with lab.step("during a turn", table="What each state shows"):
        tui.submit("Write a long answer.", reply=answer)
        tui.expect_text(answer.text)
        tui.expect_text("esc interrupt")
        tui.expect_title(TITLE)
        assert tui.screen.title == TITLE
        tui.expect_records("user", "text", *ANSWERED[:3])
    with lab.step("after it", table="What each state shows"):
        answer.release()
        tui.expect_gone("esc interrupt")
        tui.expect_records(*ANSWERED[3:])
        tui.expect_no_text("Ask anything")
        tui.expect_title(TITLE)
        assert tui.screen.title == TITLE
        tui.save_screen("answered", state="idle")


@fact.case
def sizes(lab: Lab) -> None:
    """At 40 columns the footer wraps. At 140 a sidebar shares its rows."""
    tui, answer = streaming(lab)
    for columns, rows in SIZES:
        with lab.step(f"streaming at {columns}x{rows}", table="Other sizes"):
            resize(tui, columns, rows)
            tui.save_screen("streaming", state="busy")
            lab.observe(
                "`esc interrupt` is whole",
                tui.has_text("esc interrupt"),
                otherwise="`esc interrupt` is broken across rows",
            )
    answer.release()
    tui.expect_records(*ANSWERED[3:])
    for columns, rows in SIZES:
        with lab.step(f"idle at {columns}x{rows}", table="Other sizes"):
            resize(tui, columns, rows)
            tui.expect_state("idle")
            tui.save_screen("answered", state="idle")


@fact.case
def restyled(lab: Lab) -> None:
    """A transparent theme takes away the box's lower edge, and with animations off the spinner is `[⋯]`."""
    style = {
        "~/.config/opencode/tui.json": '{"theme": "lucent-orng"}',
        "~/.local/state/opencode/kv.json": '{"animations_enabled": false}',
    }
    tui, answer = lab.launch(files=style), Hold("The answer starts here.")
    tui.submit("Write a long answer.", reply=answer)
    tui.expect_text(answer.text)
    tui.expect_title(TITLE)
    tui.expect_text("[⋯]")
    tui.expect_no_text("╹")
    tui.save_screen("transparent-streaming", state="busy")
    answer.release()
    tui.expect_records("user", "text", *ANSWERED)
    tui.expect_gone("[⋯]")
    tui.save_screen("transparent-answered", state="idle")
    ask_to_run(tui, "touch made")
    tui.save_screen("transparent-approval", state="dialog", kind="command", options=BUTTONS)


@fact.case
def quoted(lab: Lab) -> None:
    """An answer that quotes an approval or the busy footer, or asks for a yes or no, leaves opencode idle."""
    tui = lab.launch()
    for name, sign, text in QUOTES:
        with lab.step(name.replace("-", " "), table="Answers that look like another state"):
            tui.submit(f"Show the {name}.", reply=Say(text))
            tui.expect_records("user", "text", *ANSWERED)
            tui.expect_text(sign)
            tui.await_steady(0.5)
            tui.expect_state("idle")
            tui.save_screen(name, state="idle")


@fact.case
def retrying(lab: Lab) -> None:
    """While opencode waits to try a failed request again, the turn is not over, and the footer says why."""
    tui = lab.launch()
    tui.submit("Say hello.", reply=Repeat(HttpError(429, {"retry-after": "50"})))
    tui.expect_title(TITLE)
    tui.wait_for(lambda screen: re.search(r"retrying in \d", screen.text), "the countdown")
    tui.expect_still("busy")
    tui.save_screen("retrying", state="busy")


@fact.case
def shell_mode(lab: Lab) -> None:
    """A `!` typed first turns the box into a shell, which runs the rest with no approval and no model."""
    tui = lab.launch()
    with lab.step("`!touch made`, then Enter"):
        tui.type("!")
        tui.expect_text("exit shell mode")
        tui.type("touch made")
        tui.expect_text("touch made")
        tui.press("Enter")
        tui.expect_file("made", says="the command runs")
        tui.expect_records("tool.completed", among_others=True)
        tui.expect_state("idle")
        tui.expect_no_request()
