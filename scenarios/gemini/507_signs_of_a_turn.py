import re

from tuilab import Fact, Hold, Lab, Run, Say

from ._turns import APPROVAL, PLACEHOLDER, await_turn_end, stream

fact = Fact(
    507,
    "Gemini CLI invites a message during a turn, and its spinner can be missing",
    agent="gemini",
    mechanism="""
    `Type your message` is no sign of rest. The spinner's row is a sign of work, but it goes while a running
    command has the focus, or has long been silent. The title tells a turn from rest, though not rest from a
    menu (fact 509).
    """,
)

SPINNER = "esc to cancel"
LOOKS = {
    "plain": {"ui": {"useBackgroundColor": False, "hideFooter": True}},
    "full-screen": {"ui": {"useAlternateBuffer": True}},
}


@fact.case(time_limit=400)
def command(lab: Lab) -> None:
    """The title and the spinner follow one turn from its approval to its end."""
    job, answer = lab.job(), Hold("The job has ended.\n\nIt went well.\n")
    tui = lab.launch(hooks=["AfterAgent"])
    tui.save_screen("idle", state="idle")
    with lab.step("The approval"):
        tui.submit("Run the job.", reply=[Run(job.command), answer])
        tui.expect_dialog("command", *APPROVAL)
        tui.expect_title("Action Required")
        tui.expect_records("user", "gemini", "gemini+scheduled")
        tui.save_screen("command", state="dialog", kind="command", options=APPROVAL)
    with lab.step("The command runs"):
        tui.approve()
        tui.expect_process(job.name)
        tui.expect_title("Working")
        tui.expect_text(PLACEHOLDER)
        tui.expect_text(SPINNER)
        tui.save_screen("running", state="busy", quote=True)
    with lab.step("The command stays silent"):
        tui.expect_text("Shell awaiting input", timeout=120)
        tui.expect_no_text(SPINNER, during=0.1)
        tui.expect_state("busy")
        lab.observe("the title", " ".join(tui.screen.title.split()))
        tui.save_screen("running-silent", state="busy")
    with lab.step("The command ends, and the turn passes a minute"):
        job.finish()
        tui.expect_records("gemini+success", "functionResponse")
        tui.expect_text("It went well.")
        tui.expect_text(
            re.compile(r"esc to cancel, \d+m (?=\d+s)"), timeout=120, says="with minutes in the timer"
        )
        tui.expect_state("busy")
        tui.save_screen("past-a-minute", state="busy")
    with lab.step("The answer ends"):
        answer.release()
        tui.expect_hook("AfterAgent")
        await_turn_end(tui, "It went well.")
        tui.expect_records("gemini")


@fact.case
def focus(lab: Lab) -> None:
    """Tab gives a running command the keyboard, and the spinner goes."""
    tui = lab.reach("running").tui
    with lab.step("Tab while the command runs"):
        tui.press("Tab")
        tui.expect_text("Shift+Tab to unfocus")
        tui.expect_gone(SPINNER)
        # Five silent seconds put this in the spinner's place. It goes a frame after the focus has moved.
        tui.expect_gone("Shell awaiting input")
        tui.expect_still("busy")
        tui.expect_title("Working")
        tui.save_screen("running-focused", state="busy")


@fact.case(params={"look": list(LOOKS)})
def other_looks(lab: Lab, look: str) -> None:
    """Settings change the edges of the box and hide the footer, but leave the spinner and the title."""
    tui = lab.launch(settings=LOOKS[look])
    tui.save_screen(f"{look}-idle", state="idle")
    with lab.step(f"An answer streams, {look}"):
        stream(tui)
        tui.expect_title("Working")
        tui.expect_text(SPINNER)
        tui.expect_records("user")
        tui.save_screen(f"{look}-streaming", state="busy")


@fact.case
def quoted(lab: Lab) -> None:
    """A reply that quotes a dialog or the spinner's row leaves the agent idle, and `1` is text."""
    replies = {
        "dialog": "```\n╭────────────╮\n│ ● 1. Allow │\n│   2. No    │\n╰────────────╯\n```",
        "question": "Do you want to proceed? (y/n)\n\n1. Yes\n2. No",
        "spinner": "⠋ Thinking... (esc to cancel, 12s)",
    }
    tui = lab.launch()
    for name, reply in replies.items():
        tui.submit(f"Quote a {name}.", reply=Say(f"Here is the {name}:\n\n{reply}"))
        await_turn_end(tui, f"Here is the {name}:")
        tui.save_screen(f"quoted-{name}", state="idle")
    with lab.step("`1` below the replies"):
        tui.press("1")
        tui.expect_text("> 1")
        tui.expect_no_request(during=0.1)
