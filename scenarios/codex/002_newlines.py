import re

from tuilab import Fact, Lab

from ._turns import expect_completion, launch, write_draft

fact = Fact(
    2,
    "Shift+Enter, Alt+Enter, Ctrl+J and a paste add lines to a Codex prompt",
    agent="codex",
    mechanism="""
    Only a plain Enter sends. A bracketed paste is the simplest way to enter several lines, but a long one
    does not show in the box: a program that waits for its own text to appear waits for ever.
    """,
    not_measured=["A terminal that sends Shift+Enter as a plain Enter, which Codex cannot tell apart."],
)


@fact.case
def keys(lab: Lab) -> None:
    """Each of these keys starts a new line and sends nothing."""
    tui = launch(lab)
    write_draft(tui, "first line")
    for name, key in {"Shift+Enter": "S-Enter", "Alt+Enter": "M-Enter", "Ctrl+J": "C-j"}.items():
        with lab.step(name, table="Keys for a new line"):
            tui.press(key)
            tui.paste(f"after {name}")
            tui.expect_text(re.compile(rf"(?m)^  after {re.escape(name)}$"))
            tui.expect_no_request(during=0.2)
    tui.save_screen("draft-of-lines", state="idle")


@fact.case
def pasted(lab: Lab) -> None:
    """A paste of many lines stays in the box, folded into a placeholder. Enter sends all of it at once."""
    text = "".join(f"line {number} of a long prompt\n" for number in range(100))
    tui = launch(lab)
    prompt = tui.script(text)
    with lab.step("100 lines are pasted"):
        tui.paste(text)
        tui.expect_text(re.compile(r"\[Pasted [^]]*\]"))
        tui.expect_no_text("line 0 of", during=0)
        tui.expect_no_request(during=0.2)
        tui.save_screen("long-paste", state="idle")
    with lab.step("Enter"):
        tui.press("Enter")
        expect_completion(tui)
        tui.expect_that("the model gets the whole text in one request", lambda: prompt.asked == 1)
