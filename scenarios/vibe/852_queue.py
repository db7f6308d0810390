from tuilab import Ask, Edit, Fact, Lab

fact = Fact(
    852,
    "Mistral Vibe keeps a queued prompt waiting after an interrupt, and Esc on a dialog is no interrupt",
    agent="vibe",
    mechanism="""
    The prompt is neither sent, as in Kimi Code (fact 651), nor put back in the box, as in Qwen Code (fact
    700). The box is empty, and the next Enter sends it.
    """,
)

DIALOGS = {"edit": Edit("made", "A line.\n"), "question": Ask("Which colour?", ["Red", "Blue"])}


@fact.case(answers="interrupt")
def queued(lab: Lab) -> None:
    """After Esc the queued prompt waits above an empty box, until Enter is pressed."""
    scene = lab.reach("streaming")
    tui = scene.tui
    tui.save_screen("streaming", state="busy")
    prompt = tui.queue("Then say more.")
    tui.save_screen("queued", state="busy")
    with lab.step("Esc", table="With a queued prompt"):
        tui.press("Escape")
        tui.expect_that("the stream is closed", scene.probes["stream closed"])
        tui.expect_state("idle")
        tui.expect_no_request(during=1)
        assert not tui.reading.draft
        tui.save_screen("queue-waits", state="idle", quote=True)
    with lab.step("Enter", table="With a queued prompt"):
        tui.press("Enter")
        tui.expect_that("the queued prompt has reached the model", lambda: prompt.asked == 1)
        tui.expect_text("Done.")
        tui.expect_state("idle")


@fact.case(params={"kind": list(DIALOGS)}, answers="decline")
def dialog(lab: Lab, kind: str) -> None:
    """The row above a dialog offers Esc to interrupt. Esc refuses the call, and the model is asked again."""
    tui = lab.launch()
    tui.submit("Make a file.", reply=DIALOGS[kind])
    tui.expect_dialog(kind)
    tui.expect_text("Esc/Ctrl+C to interrupt")
    tui.await_steady(0.5)
    tui.save_screen(kind, state="dialog", kind=kind)
    with lab.step(f"On the {kind} dialog", table="Esc"):
        tui.press("Escape")
        tui.expect_requests(1)
        tui.expect_text("Done.")
        tui.expect_state("idle")
        tui.expect_no_file("made", during=0.1)
