from tuilab import Fact, Lab, TuilabError

from ._turns import EMPTY_BOX, ask_to_run, expect_completion, launch

fact = Fact(
    6,
    "A prompt sent into a Codex approval approves the command",
    agent="codex",
    mechanism="""
    The dialog ignores a paste, and takes the Enter after it for its selected option, which is yes. Typed
    text is worse: its letters are shortcuts (fact 7), so the first `y` or `p` decides. Read the screen
    before every prompt. tuilab's `submit` does, and refuses.
    """,
)

PROMPTS = "A prompt while the approval is open"


@fact.case(live=True)
def pasted(lab: Lab) -> None:
    """The pasted text is lost, and its Enter approves."""
    tui = ask_to_run(launch(lab), "touch made")
    with lab.step("tuilab's `submit`", table=PROMPTS):
        refusal = ""
        try:
            tui.submit("Do not run that.")
        except TuilabError as error:
            refusal = str(error)
        tui.expect_that("it refuses, and names the dialog", lambda: "the command dialog is open" in refusal)
    with lab.step('"Do not run that." is pasted, then Enter', table=PROMPTS):
        tui.paste("Do not run that.")
        tui.press("Enter")
        tui.expect_file("made", says="the command runs")
        expect_completion(tui)
        tui.expect_text(EMPTY_BOX, says="with an empty box")
        tui.expect_no_text("Do not run that.", during=0)


@fact.case(live=True)
def typed(lab: Lab) -> None:
    """Typed text needs no Enter to approve."""
    tui = ask_to_run(launch(lab), "touch made")
    with lab.step('"why" is typed', table=PROMPTS):
        tui.type("why")
        tui.expect_file("made", says="the command runs")
        expect_completion(tui)
