from tuilab import Fact, Lab, Say, Tui

from ._turns import ask_to_run, expect_abort, expect_completion, launch

fact = Fact(
    21,
    "Resuming an aborted Codex session does not restart its turn",
    agent="codex",
    mechanism="""
    The session comes back idle, and goes on in the same rollout file. The denied command is not asked about
    again. To continue the work, send a prompt.
    """,
)


def expect_resumed(tui: Tui) -> None:
    tui.expect_text("Conversation interrupted")
    tui.expect_state("idle")
    tui.expect_no_request()
    tui.expect_no_file("made", during=0, says="the command does not run")


def abort_and_exit(lab: Lab) -> None:
    tui = ask_to_run(launch(lab), "touch made")
    tui.reject()
    expect_abort(tui)
    tui.press("C-d")
    tui.expect_exit()


@fact.case
def last(lab: Lab) -> None:
    """`codex resume --last` shows the old turn and waits. The next prompt is written to the same file."""
    abort_and_exit(lab)
    with lab.step("`codex resume --last`"):
        tui = lab.launch("resume", "--last")
        expect_resumed(tui)
    with lab.step("A new prompt"):
        tui.submit("Carry on.", reply=Say("Carrying on."))
        expect_completion(tui)
        tui.expect_that(
            "there is one rollout file", lambda: len(list(lab.home.glob(".codex/sessions/**/*.jsonl"))) == 1
        )


@fact.case
def picker(lab: Lab) -> None:
    """Plain `codex resume` opens a list of sessions first, and Enter takes the newest."""
    abort_and_exit(lab)
    tui = lab.launch("resume", dialog="resume")
    tui.expect_text("touch made")
    tui.save_screen("resume", state="dialog", kind="resume")
    with lab.step("Enter on the list"):
        tui.press("Enter")
        expect_resumed(tui)
