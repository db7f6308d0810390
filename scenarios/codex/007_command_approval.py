from tuilab import Fact, Lab, Run

from ._turns import ask_to_run, expect_completion, launch

fact = Fact(
    7,
    "Codex approves a command once, or for good",
    agent="codex",
    mechanism="""
    The second option is not for the session only: it writes a rule under `~/.codex/rules`, which later
    sessions read too. A driver that presses `2` changes the user's settings. The ways to say no are in
    fact 36.
    """,
)

ANSWERS = "The ways to say yes"


@fact.case(answers="approve")
def once(lab: Lab) -> None:
    """`1`, `y` and Enter each run the command. The same command is asked about again."""
    tui = launch(lab)
    for name, key in {"`1`": "1", "`y`": "y", "Enter": "Enter"}.items():
        ask_to_run(tui, "touch made")
        with lab.step(name, table=ANSWERS):
            tui.press(key)
            tui.expect_file("made", says="the command runs")
            expect_completion(tui)
        (lab.work / "made").unlink()
    assert not list(lab.home.glob(".codex/rules/*"))


@fact.case(params={"key": ["2", "p"]})
def always(lab: Lab, key: str) -> None:
    """`2` and `p` run the command and save a rule, so that it next runs unasked."""
    tui = ask_to_run(launch(lab), "touch made")
    with lab.step(f"`{key}`", table=ANSWERS):
        tui.press(key)
        tui.expect_file("made", says="the command runs")
        expect_completion(tui)
        tui.expect_that("a rule is saved in HOME", lambda: list(lab.home.glob(".codex/rules/*.rules")))
    (lab.work / "made").unlink()
    with lab.step(f"the same command after `{key}`", table=ANSWERS):
        tui.submit("Once more.", reply=Run("touch made"))
        tui.expect_file("made", says="the command runs")
        expect_completion(tui)
