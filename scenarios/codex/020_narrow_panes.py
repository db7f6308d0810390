from tuilab import Fact, Lab

from ._turns import ASKING, COMMAND_OPTIONS, ask_to_run, expect_completion, launch, stream, write_draft

fact = Fact(
    20,
    "A narrow pane changes Codex's words, not its keys",
    agent="codex",
    mechanism="""
    Codex wraps and cuts its own text, so a phrase that a driver looks for may be split over rows or gone,
    and an option may be out of sight. Give the pane a fixed size, of 80 columns or more.
    """,
)

SIZES = "In a small pane"


@fact.case
def narrow(lab: Lab) -> None:
    """At 30 columns an approval wraps its heading and its hint, and the busy line is cut. `1` still works."""
    job = lab.job()
    tui = lab.launch(*ASKING, size=(30, 16))
    tui.save_screen("start", state="idle")
    ask_to_run(tui, job.command)
    with lab.step("An approval at 30x16", table=SIZES):
        tui.expect_text("Would you like to")
        whole = ("Would you like to run the following command?", "Press enter to confirm or esc to cancel")
        tui.expect_that(
            "no row has the whole heading or the whole hint",
            lambda: not any(text in tui.screen.text for text in whole),
        )
        tui.save_screen("command-approval", state="dialog", kind="command", quote=True)
    with lab.step("then `1`", table=SIZES):
        tui.press("1")
        tui.expect_process(job.name)
        tui.expect_text("Working (")
        tui.expect_no_text("esc to interrupt", during=0)
        tui.expect_state("busy")
        tui.save_screen("running", state="busy")


@fact.case
def resized(lab: Lab) -> None:
    """A resize neither answers a dialog, nor stops a turn, nor loses a draft."""
    tui = ask_to_run(launch(lab), "touch made")
    with lab.step("A resize to 60x20 on an approval", table=SIZES, no_effect=True):
        tui.resize(60, 20)
        tui.expect_no_records()
        tui.expect_dialog("command", *COMMAND_OPTIONS)
        tui.save_screen("command-approval", state="dialog", kind="command", options=COMMAND_OPTIONS)
    tui.approve()
    expect_completion(tui)
    answer = stream(tui)
    draft = write_draft(tui)
    with lab.step("A resize to 45x15 during an answer", table=SIZES, no_effect=True):
        tui.resize(45, 15)
        tui.expect_no_records()
        tui.expect_state("busy")
        tui.expect_text(draft)
        assert not answer.dropped.is_set()
