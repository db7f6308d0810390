from tuilab import Fact, Lab, Run, Say

WINDOW = 10
# Seconds for which the model waits, so that the focus is gone before its reply comes.
THINKING = 3

fact = Fact(
    108,
    "Not every agent tells its terminal that a turn has ended or an approval waits",
    method=f"""
    The agent had its default settings. If it had asked to hear of the focus, it was told that its window had
    lost it. Bells and notifications (OSC 9, 99 and 777) were then counted for {WINDOW} seconds.
    """,
    mechanism="""
    An agent may choose its signal by the terminal that it believes it is in, and give none to one that it
    does not know. A driver cannot count on a bell or a notification from an agent with default settings.
    """,
)

MOMENTS = {"turn": "a turn ends", "approval": "an approval opens"}


@fact.case(params={"moment": list(MOMENTS)})
def signal(lab: Lab, moment: str) -> None:
    """The focus was taken away after a prompt was sent. Then the turn ended, or asked for an approval."""
    tui = lab.launch()
    reply = Say("Done.", delay=THINKING) if moment == "turn" else Run("touch made", delay=THINKING)
    with lab.step(MOMENTS[moment], table="Out of focus"):
        tui.submit("Make a file.", reply=reply)
        if follows := tui.screen.modes.focus:
            tui.focus(False)
        if moment == "turn":
            tui.expect_text("Done.")
            tui.expect_state("idle")
        else:
            tui.expect_dialog("command")
        lab.pause(WINDOW, "for a signal that comes late")
        tui.settle()
        forms = {f"OSC {one.code}" + " through tmux" * one.passthrough for one in tui.notifications}
        lab.observe("follows the focus", follows, otherwise="does not follow the focus")
        lab.observe("rings the bell", tui.bells > 0, otherwise="no bell")
        lab.observe("notification", ", ".join(sorted(forms)) or False, otherwise="no notification")
