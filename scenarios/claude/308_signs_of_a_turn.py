import json
import re

from tuilab import Fact, HttpError, Lab, Repeat, Run, Say

from ._turns import STATUS_LINE, await_turn_end, stream

fact = Fact(
    308,
    "Each sign of a running Claude Code turn can be missing",
    agent="claude",
    mechanism="""
    The box is drawn during a turn too. The spinner is hidden while text streams, the interrupt hint goes when
    the box has text, and under tmux the title stands still. What is left on the screen is that no row such
    as `✻ Worked for 3s` has closed the reply. The `status` in `~/.claude/sessions/PID.json` is surer.
    """,
)

HINT = "esc to interrupt"
SPINNING = re.compile("^[◐◑\u2800-\u28ff]")


def status(lab: Lab) -> str:
    try:
        return " ".join(
            json.loads(one.read_bytes())["status"] for one in lab.home.glob(".claude/sessions/*.json")
        )
    except ValueError, KeyError:
        # The file is being written, or has no status yet.
        return ""


@fact.case(params={"columns": [40, 100]})
def draft(lab: Lab, columns: int) -> None:
    """While text streams there is no spinner, and a draft hides the hint as well."""
    tui = lab.launch(size=(columns, 30))
    answer = stream(tui)
    tui.expect_text(HINT)
    tui.save_screen("streaming", state="busy")
    with lab.step(f"A draft while the answer streams, at {columns} columns"):
        tui.type("a draft")
        tui.expect_gone(HINT)
        tui.expect_no_text(re.compile(r"(?m)^[·✢✳✶✻✽*] "), during=0.1, says="with no spinner")
        tui.save_screen("streaming-draft", state="busy", quote=columns == 100)
    with lab.step("The answer ends"):
        answer.release()
        await_turn_end(tui)
        tui.save_screen("answered-draft", state="idle")


@fact.case(params={"tmux": ["seen", "hidden"]})
def title(lab: Lab, tmux: str) -> None:
    """The title spins during a turn only where `TMUX` is not set."""
    tui = lab.launch(env={"TMUX": ""} if tmux == "hidden" else {})
    with lab.step(f"An answer streams, with tmux {tmux}", table="The title"):
        stream(tui)
        spins = bool(tui.watch(lambda screen: SPINNING.search(screen.title), 1.5))
        lab.observe("the title spins", spins, otherwise="the title stands still")
        assert spins == (tmux == "hidden")


@fact.case(params={"status_line": ["none", "custom"]})
def shortcuts_hint(lab: Lab, status_line: str) -> None:
    """A custom status line takes away `? for shortcuts`."""
    custom = status_line == "custom"
    tui = lab.launch(settings=STATUS_LINE if custom else {})
    with lab.step(f"The idle box, status line: {status_line}"):
        tui.expect_text("12% of context" if custom else "? for shortcuts")
        if custom:
            tui.expect_no_text("? for shortcuts", during=0.1)


@fact.case(params={"columns": [40, 100]})
def status_line(lab: Lab, columns: int) -> None:
    """Under a status line and a mode's label, a narrow pane can cut off the interrupt hint."""
    tui = lab.launch("--permission-mode", "acceptEdits", settings=STATUS_LINE, size=(columns, 30))
    tui.expect_text("12% of context")
    tui.save_screen("status-line", state="idle")
    with lab.step(f"An answer streams, at {columns} columns", table="Under a status line"):
        answer = stream(tui)
        lab.observe("the hint shows", tui.has_text(HINT), otherwise="the hint is cut off")
        assert tui.state != "idle"
        tui.save_screen("status-line-streaming", state="busy")
    answer.release()
    await_turn_end(tui)
    tui.save_screen("status-line-answered", state="idle")


@fact.case
def long_turn(lab: Lab) -> None:
    """After a minute the spinner's timer gains a field."""
    tui = lab.reach("running").tui
    with lab.step("A minute passes"):
        tui.expect_text(re.compile(r"\(1m (?=\d+s)"), timeout=90, says="with minutes in the timer")
        tui.expect_state("busy")
        tui.save_screen("past-a-minute", state="busy")


@fact.case
def retry(lab: Lab) -> None:
    """The wait after an HTTP 429 is part of the turn. A countdown stands in for the spinner."""
    tui = lab.launch()
    with lab.step("The model answers 429"):
        tui.submit("Say hello.", reply=Repeat(HttpError(429, {"retry-after": "40"})))
        tui.expect_text("retrying in")
        tui.expect_records("user", among_others=True)
        tui.expect_still("busy")
        tui.save_screen("retrying", state="busy")


@fact.case(answers="over")
def session_file(lab: Lab) -> None:
    """The session file tells an approval, a turn and rest apart."""
    job = lab.job()
    tui = lab.launch()
    with lab.step("On an approval"):
        tui.submit("Run the job.", reply=[Run(job.command), Say("It ran.")])
        tui.expect_dialog("command")
        tui.expect_that("the status is `waiting`", lambda: status(lab) == "waiting")
        tui.expect_records("user", "tool_use")
    with lab.step("While the command runs"):
        tui.approve()
        tui.expect_that("the status is `busy`", lambda: status(lab) == "busy")
        tui.expect_records("call-started")
    with lab.step("After the turn"):
        job.finish()
        await_turn_end(tui)
        tui.expect_that("the status is `idle`", lambda: status(lab) == "idle")
