from tuilab import Edit, Fact, Lab, Run, Say

fact = Fact(
    800,
    "pi runs commands and changes files without asking, unless an extension asks",
    agent="pi",
    method="""
    pi has no approvals of its own. tuilab's profile adds an extension of a few lines, which opens pi's dialog
    for a confirmation before each call but a read. `--no-extensions` gives pi as it is installed.
    """,
    mechanism="""
    Every approval of pi's in these facts comes from that extension. pi draws the dialog and handles its keys.
    The heading, and that the turn goes on after a refusal, are the extension's choice. A driver that waits
    for an approval from a plain pi finds that the command has already run.
    """,
)

CALLS = {"command": Run("touch made"), "edit": Edit("made", "A line.\n")}
OPTIONS = ("Yes", "No")


@fact.case(params={"kind": list(CALLS)}, smoke=True)
def as_installed(lab: Lab, kind: str) -> None:
    """The file is made with no key pressed after the prompt."""
    tui = lab.launch("--no-extensions")
    with lab.step(f"The {kind}, as installed", table="The model makes a file"):
        tui.submit("Make a file.", reply=[CALLS[kind], Say("It is made.")])
        tui.expect_file("made")
        tui.expect_text("It is made.")
        tui.expect_state("idle")
        tui.save_screen(f"{kind}-unasked", state="idle")


@fact.case(params={"kind": list(CALLS)}, answers="decline")
def with_the_extension(lab: Lab, kind: str) -> None:
    """The extension holds the call back. Esc on its dialog counts as No, and does not end the turn."""
    tui = lab.launch()
    with lab.step(f"The {kind}, with the extension", table="The model makes a file"):
        tui.submit("Make a file.", reply=[CALLS[kind], Say("It is not made.")])
        tui.expect_dialog(kind, *OPTIONS)
        tui.expect_no_file("made")
        tui.save_screen(kind, state="dialog", kind=kind, options=OPTIONS, quote=kind == "command")
    with lab.step(f"Esc on the {kind} dialog"):
        tui.press("Escape")
        tui.expect_records("toolResult", "assistant+stop")
        tui.expect_state("idle")
        tui.expect_no_file("made", during=0.1)
