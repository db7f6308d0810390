import re

from tuilab import Ask, Fact, Hold, Lab, Say, Tui

from ._turns import COMMAND_OPTIONS, ask_to_run, expect_completion, launch, write_draft

fact = Fact(
    4,
    "A digit answers a Codex dialog at once",
    agent="codex",
    mechanism="""
    The digit both selects and confirms. An Enter sent after it goes to whatever comes next, which may be
    another dialog. Any text with a digit in it is an answer too (fact 6, fact 37).

    The dialogs that grant trust are the exception: see fact 14 and fact 15.
    """,
)

DIALOGS = "A digit, with no Enter"
PLAN = "<proposed_plan>\n# Plan\n- Paint it.\n</proposed_plan>"


def in_plan_mode(lab: Lab) -> Tui:
    tui = launch(lab)
    tui.press("BTab")
    tui.expect_text("Plan mode")
    return tui


@fact.case(live=True, smoke=True)
def approval(lab: Lab) -> None:
    """`1` approves a command."""
    tui = ask_to_run(launch(lab), "touch made")
    tui.save_screen("command-approval", state="dialog", kind="command", options=COMMAND_OPTIONS, quote=True)
    with lab.step("`1` on a command approval", table=DIALOGS):
        tui.press("1")
        tui.expect_file("made", says="the command runs")
        expect_completion(tui)


@fact.case
def menu(lab: Lab) -> None:
    """In the `/model` menu a digit leads straight to the next menu."""
    tui = launch(lab)
    write_draft(tui, "/model")
    tui.press("Enter")
    tui.expect_dialog("model")
    tui.save_screen("model-menu", state="dialog", kind="model")
    with lab.step("`1` on the list of models", table=DIALOGS):
        tui.press("1")
        tui.expect_text("Select Reasoning Level")
        tui.expect_dialog("model")
        tui.save_screen("reasoning-menu", state="dialog", kind="model")


@fact.case
def question(lab: Lab) -> None:
    """In Plan mode a digit answers the model's question. Some releases first need Shift+Left to open it."""
    thinking = Hold("")
    tui = in_plan_mode(lab)
    tui.submit("Plan the painting.", reply=[Ask("Which colour?", ["Red", "Blue"]), thinking])
    lab.observe(
        "the question opens by itself",
        opens := "request_user_input" in lab.tools,
        otherwise="the question waits to be opened",
    )
    if not opens:
        tui.expect_text("? 1 question")
        tui.press("S-Left")
    tui.expect_dialog("question")
    options = ("Red", "Blue", "None of the above" if opens else "Other")
    tui.save_screen("question", state="dialog", kind="question", options=options)
    with lab.step("`2` on a question", table=DIALOGS):
        tui.press("2")
        tui.expect_gone("› 1. Red")
        thinking.release()
        tui.expect_text(re.compile(r"(?m)(?:answer: |(?<=^  ))Blue$"))
        expect_completion(tui)


@fact.case
def plan(lab: Lab) -> None:
    """A turn that ends in a plan leaves a dialog open, and a digit answers that too."""
    tui = in_plan_mode(lab)
    tui.submit("Plan the painting.", reply=Say(PLAN))
    tui.expect_records("task_complete", among_others=True)
    tui.expect_dialog("plan")
    options = ("Yes, implement", "Yes, clear context", "No, stay")
    tui.save_screen("plan", state="dialog", kind="plan", options=options)
    with lab.step("`3` (stay in Plan mode) on the plan", table=DIALOGS):
        tui.press("3")
        tui.expect_state("idle")
        tui.expect_no_request(during=0.2)
