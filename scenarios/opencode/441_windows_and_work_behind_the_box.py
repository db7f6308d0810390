from tuilab import Call, Fact, Hold, Lab, Repeat, Say

fact = Fact(
    441,
    "opencode's box stays whole under a window, and while a sub-agent works in the background",
    agent="opencode",
    mechanism="""
    A window floats over the transcript, and darkens all that lies under it. In a transparent theme the
    transcript shows through, so only the colours tell that it is there. Sub-agents in the background are
    experimental, and leave a spinner in the transcript.
    """,
)


@fact.case
def see_through(lab: Lab) -> None:
    """In a transparent theme, the words of a reply run into the window's heading."""
    tui = lab.launch(size=(90, 24), files={"~/.config/opencode/tui.json": '{"theme": "lucent-orng"}'})
    tui.submit("Fill the pane.", reply=Say("word " * 300))
    tui.expect_state("idle")
    with lab.step("Ctrl+P", any_records=True):
        tui.press("C-p")
        tui.expect_text("wordCommands")
        tui.expect_state("dialog")


@fact.case
def background(lab: Lab) -> None:
    """A reply that imitates a window's heading is no window, and a sub-agent shows by its spinner."""
    tui, count = lab.launch(env={"OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS": "1"}), Hold("Counting.\n\n")
    with lab.step("A reply has a bold heading and a grey `esc`", any_records=True):
        tui.submit("Imitate it.", reply=Say("**A heading that is long**      ~~esc~~\n"))
        tui.expect_text("A heading that is long      esc")
        tui.expect_state("idle")
    task = {"description": "Count", "prompt": "Count the pebbles.", "subagent_type": "general"}
    tui.script(task["prompt"], count)
    with lab.step("The model starts a sub-agent in the background", any_records=True):
        tui.submit(
            "Delegate it.", reply=[Call("task", {**task, "background": True}), Say("It is delegated.")]
        )
        tui.expect_text("It is delegated.")
        tui.expect_state("idle")
        assert tui.reading.background
    with lab.step("The sub-agent ends", any_records=True):
        lab.unprompted(Repeat(Say("It is counted.")))
        count.release()
        tui.expect_text("It is counted.")
        tui.expect_that("the reading has no `background`", lambda: not tui.reading.background)
