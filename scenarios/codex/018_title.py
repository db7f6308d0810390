import re

from tuilab import Fact, Lab

from ._turns import EMPTY_BOX, ask_to_run, expect_completion, launch, stream

fact = Fact(
    18,
    "Codex's title tells its state when the screen does not",
    agent="codex",
    mechanism="""
    The busy line is hidden while text streams, and the box never leaves, so unless its footer offers to
    interrupt, a streaming screen reads like an idle one. Read the terminal's title too: in tmux,
    `#{pane_title}`. Since the spinner keeps redrawing it, the output never falls silent during a turn.
    """,
)

STATES = "The title in each state"
SPINNER = re.compile(r"^[⠀-⣿] ")
RESTING = re.compile(r"^(?![⠀-⣿\[]).*work$")


@fact.case(smoke=True)
def title(lab: Lab) -> None:
    """A braille spinner leads the title during a turn, and `Action Required` on an approval."""
    tui = launch(lab)
    with lab.step("An answer streams", table=STATES):
        answer = stream(tui)
        tui.expect_that("the title starts with a spinner", lambda: SPINNER.search(tui.screen.title))
        tui.expect_gone("Working (")
        lab.observe(
            "the footer offers to interrupt",
            tui.has_text("esc to interrupt"),
            otherwise="the footer does not offer to interrupt",
        )
        tui.expect_text(EMPTY_BOX, says="with an empty box")
        tui.expect_records("task_started", among_others=True)
        tui.save_screen("streaming", state="busy", quote=True)
    with lab.step("The turn has ended", table=STATES):
        answer.release()
        expect_completion(tui)
        tui.expect_title(RESTING, says="the title has no spinner")
    with lab.step("An approval is open", table=STATES):
        ask_to_run(tui, "touch made")
        tui.expect_title("Action Required")
        tui.expect_records("task_started", among_others=True)
