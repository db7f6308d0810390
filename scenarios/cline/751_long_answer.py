from tuilab import Fact, Hold, Lab

fact = Fact(
    751,
    "While a long answer streams, nothing on Cline's screen shows that it is busy",
    agent="cline",
    mechanism="""
    The only sign of a turn is a spinner where the answer begins, and that scrolls away. The box, the footer
    and the title stay as they are. The classifier reads such a screen as `idle`, but not as certain. A driver
    has to ask the session's status file or wait for a hook (fact 120).
    """,
)

TABLE = "An answer streams"


@fact.case(answers="over")
def spinner(lab: Lab) -> None:
    """A short answer has a spinner. A long one looks the same, colours included, before and after its end."""
    tui, short = lab.launch(), Hold("A short answer.\n\n")
    long = Hold("".join(f"Paragraph {number}.\n\n" for number in range(1, 41)))
    with lab.step("It fits the pane", table=TABLE):
        tui.submit("Write a short answer.", reply=short)
        tui.expect_text("A short answer.")
        tui.expect_state("busy")
        tui.save_screen("streaming", state="busy")
        short.release()
        tui.expect_state("idle")
        tui.await_steady()
        assert tui.reading.certain
    with lab.step("It is longer than the pane", table=TABLE):
        tui.submit("Write a long answer.", reply=long)
        tui.expect_text("Paragraph 40.")
        tui.await_steady()
        assert tui.status == "running"
        assert not tui.reading.certain
        streaming = tui.screen
    with lab.step("It has ended", table=TABLE):
        long.release()
        tui.expect_that("the status file says idle", lambda: tui.status == "idle")
        tui.await_steady()
        # The footer counts tokens.
        assert tui.screen.ansi.split("\n")[:27] == streaming.ansi.split("\n")[:27]
        assert tui.screen.title == streaming.title
