from tuilab import Fact, Lab

from ._turns import ASKING, expect_completion

fact = Fact(
    15,
    "Codex runs a new hook only after a review at start-up",
    agent="codex",
    mechanism="""
    A hook in `config.toml` is not enough. A driver that dismisses this dialog gets a working Codex whose
    hooks never fire (fact 17), and waits for them in vain. Here a digit is not always an answer, unlike in
    fact 4.
    """,
)

ANSWERS = "Keys on the hook review"
OPTIONS = ("Review hooks", "Trust all and continue", "Continue without trusting")


@fact.case
def trust(lab: Lab) -> None:
    """`2` only selects `Trust all and continue`. Enter confirms it, and the hook then fires."""
    tui = lab.launch(*ASKING, hooks=["Stop"], dialog="hooks")
    tui.save_screen("hook-review", state="dialog", kind="hooks", options=OPTIONS, quote=True)
    with lab.step("`2`", table=ANSWERS):
        tui.press("2")
        tui.expect_still("dialog", "hooks")
        tui.expect_text("› 2. Trust all")
    with lab.step("then Enter, and a turn", table=ANSWERS):
        tui.press("Enter")
        tui.expect_title("work", says="Codex finishes starting")
        tui.submit("Say hello.")
        expect_completion(tui)
        tui.expect_hook("Stop")


@fact.case
def skip(lab: Lab) -> None:
    """Esc goes on with the hook switched off."""
    tui = lab.launch(*ASKING, hooks=["Stop"], dialog="hooks")
    with lab.step("Esc, and a turn", table=ANSWERS):
        tui.press("Escape")
        tui.expect_title("work", says="Codex finishes starting")
        tui.submit("Say hello.")
        expect_completion(tui)
        tui.expect_no_hook("Stop")
