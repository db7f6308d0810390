from collections.abc import Sequence

from tuilab import Ask, Call, Fact, Hold, Lab, Run, Say, Tui

fact = Fact(
    210,
    "Corbits Code keeps its input box on screen under prompts and pickers",
    agent="corbits",
    mechanism="""
    The box and its placeholder say nothing about the state. A dialog is a second box with square corners
    above it. Under a menu or a picker the footer still reads `corbits code`, as when idle, so a driver that
    looks only at the footer types into the picker. A Markdown table in an answer has the same corners.
    """,
    not_measured=["The later steps of the provider set-up.", "The task list, and the view of a live worker."],
)

PERMISSION = ("Reject", "Accept once", "Always allow touch *", "Always allow this exact command")
IDLE_FOOTER = "╰─ corbits code"
COLOURS = ("Red", "Blue")
SETTINGS = ("compaction", "approval wait", "telemetry", "show cost", "permissions", "plugins", "hooks")
DEFAULT, WIDE, SMALL, NARROW, TINY = (100, 30), (200, 50), (60, 20), (40, 24), (40, 12)


def keep_dialog(
    tui: Tui, name: str, text: str, kind: str, options: Sequence[str] = (), quote: bool = False
) -> None:
    tui.expect_text(text)
    tui.expect_text("message…")
    if kind == "picker":
        tui.expect_text(IDLE_FOOTER)
    tui.save_screen(name, state="dialog", kind=kind, options=options, quote=quote)


def close(tui: Tui) -> None:
    tui.press("Escape")
    tui.expect_state("idle")


def resize(tui: Tui, size: tuple[int, int]) -> None:
    tui.resize(*size)
    edge = size[0] - 2
    tui.wait_for(
        lambda screen: any(row.endswith("╯") and len(row) - 1 == edge for row in screen.rows),
        "the box to fit the pane",
    )
    tui.await_steady(0.3)


@fact.case
def prompts(lab: Lab) -> None:
    """Under a prompt the footer reads `waiting`. A small pane hides options with no hint that it does: at
    60×20 only the selected one shows, and at 40×12 none.
    """
    tui = lab.launch()
    with lab.step("A permission prompt"):
        tui.submit("Make a file.", reply=Run("touch made"))
        tui.expect_text("▌ waiting")
        for size, shown in ((WIDE, 4), (NARROW, 2), (SMALL, 1), (TINY, 0), (DEFAULT, 4)):
            resize(tui, size)
            assert len(tui.options) == shown
            tui.save_screen(
                "command", state="dialog", kind="command", options=PERMISSION[:shown], quote=size == SMALL
            )
        tui.press("Down")
        keep_dialog(tui, "command-accept-selected", "█ Accept once", "command", PERMISSION)
    close(tui)
    tui.save_screen("idle-after-rejection", state="idle")
    with lab.step("An operator question"):
        tui.submit("Ask me.", reply=Ask("Which colour?", COLOURS))
        keep_dialog(tui, "question", "█ Red", "question", COLOURS)
        resize(tui, NARROW)
        tui.save_screen("question", state="dialog", kind="question", options=COLOURS)
        resize(tui, DEFAULT)
        tui.press("Tab")
        keep_dialog(tui, "question-own-answer", "answer>", "question", COLOURS)
    tui.press("Escape")
    tui.expect_gone("answer>")
    close(tui)
    with lab.step("A chain of two commands"):
        tui.submit("Make two files.", reply=Run("touch one && touch two"))
        keep_dialog(tui, "command-chain", "2) touch two", "command", (*PERMISSION[:2], PERMISSION[3]))


@fact.case
def worker(lab: Lab) -> None:
    """A worker's prompts open in the same place, and name the worker."""
    tui = lab.launch()
    tui.script("Write the notes.", [Call("write_file", {"path": "notes", "content": "A"}), Run("touch made")])
    task = Call("task", {"description": "scribe", "prompt": "Write the notes.", "intent": "implement"})
    with lab.step("A worker writes a file"):
        tui.submit("Delegate this.", reply=task)
        always = ("Allow Always (this file)", "Allow Always (this directory)")
        keep_dialog(tui, "worker-edit", "agent: scribe", "edit", (*PERMISSION[:2], *always))
    with lab.step("It runs a command"):
        tui.approve()
        keep_dialog(tui, "worker-command", "Always allow touch *", "command", PERMISSION)


@fact.case
def pickers(lab: Lab) -> None:
    """Menus and pickers take the keyboard, and leave the footer as it is when idle."""
    tui = lab.launch()
    tui.save_screen("first-screen", state="idle")
    with lab.step("`/settings` on the first screen"):
        tui.type("/settings")
        tui.press("Enter")
        keep_dialog(tui, "settings", "approval wait", "picker", SETTINGS)
    close(tui)
    tui.submit("Say hello.", reply=Say("Hello."))
    tui.expect_state("idle")
    with lab.step("`/`"):
        tui.type("/")
        tui.expect_text("/changelog")
        tui.expect_text(IDLE_FOOTER)
        tui.save_screen("slash-menu", state="dialog", kind="menu")
    with lab.step("`/model`"):
        tui.type("model")
        tui.press("Enter")
        keep_dialog(tui, "model", "model / provider", "picker", ["mock"], quote=True)
        resize(tui, NARROW)
        tui.save_screen("model", state="dialog", kind="picker", options=["mock"])
        resize(tui, DEFAULT)
    close(tui)
    with lab.step("`/help`, `/mcp`, `/plugins`, `/hooks`, Alt+C and `@`"):
        for command in ("help", "mcp", "plugins", "hooks"):
            tui.type(f"/{command}")
            tui.press("Enter")
            keep_dialog(tui, command, f"│ {command} · ", "picker")
            close(tui)
        tui.press("M-c")
        keep_dialog(tui, "copy", "│ copy · ", "picker", ["your message", "assistant message"])
        close(tui)
        tui.type("@")
        tui.expect_text("│ mentions · ")
        tui.expect_text(IDLE_FOOTER)
        tui.save_screen("mentions", state="dialog", kind="picker")


@fact.case
def no_dialog(lab: Lab) -> None:
    """With no dialog, a spinner in the footer tells a running turn from an idle box, whatever the answer
    above it looks like.
    """
    job, tui = lab.job(), lab.launch()
    with lab.step("An answer that ends in a table"):
        tui.submit("List them.", reply=Say("| Choice |\n|---|\n| Reject |\n| Accept once |\n"))
        tui.expect_text("└─")
        tui.expect_text(IDLE_FOOTER)
        for size in (NARROW, TINY, WIDE, DEFAULT):
            resize(tui, size)
            tui.save_screen("idle-after-table", state="idle")
    with lab.step("An answer streams, and a follow-up is queued"):
        answer = Hold("The footer says `corbits code` when I am done.\n\n")
        tui.submit("Explain the footer.", reply=answer)
        tui.expect_text("when I am done")
        for size in (NARROW, DEFAULT):
            resize(tui, size)
            tui.save_screen("streaming", state="busy")
        tui.queue("Run the job.", reply=Run(job.command), key="M-Enter")
        tui.expect_text("follow-up 1")
        tui.save_screen("streaming-with-follow-up", state="busy")
    with lab.step("A command runs"):
        answer.release()
        tui.approve()
        tui.expect_process(job.name)
        tui.save_screen("running", state="busy")
    with lab.step("Ctrl+C, and a draft"):
        tui.press("C-c")
        tui.expect_text(IDLE_FOOTER)
        tui.expect_gone("press ctrl+c again")
        tui.save_screen("idle-after-interrupt", state="idle")
        tui.paste("A draft\nof two lines")
        tui.expect_text("of two lines")
        tui.save_screen("draft", state="idle")


@fact.case
def resume(lab: Lab) -> None:
    """`--resume` starts at a picker, above an input box that looks ready."""
    first = lab.launch()
    first.submit("Say hello.")
    first.expect_records("user", "assistant")
    first.expect_state("idle")
    first.press("C-c", "C-c", gap=0.3)
    first.expect_exit()
    with lab.step("`--resume`"):
        tui = lab.launch("--resume", dialog="picker")
        keep_dialog(tui, "resume", "Resume conversation", "picker", ["Say hello."])


@fact.case
def no_provider(lab: Lab) -> None:
    """The exception is the set-up that opens when no provider is configured: it has no input box."""
    with lab.step("A launch with no provider"):
        tui = lab.launch(dialog="login", files={"~/.corbits/settings.json": '{"providers": {}}'})
        tui.expect_text("step 1 of 4")
        tui.expect_no_text("message…", during=0.1)
        tui.save_screen("provider-setup", state="dialog", kind="login")
