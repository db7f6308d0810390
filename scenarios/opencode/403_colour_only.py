import re

from tuilab import Edit, Fact, Lab, Run, Tui

from ._turns import BUTTONS, SIZES, STARTED, ask_to_run, resize

fact = Fact(
    403,
    "Only colour shows what Enter does in an opencode approval",
    agent="opencode",
    mechanism="""
    The options are buttons in a row, with no number and no marker. Plain `capture-pane` text is the same
    whichever is selected, so a driver needs `capture-pane -e` to know what Enter will do. The letters `l`
    and `h` move the selection like the arrows, so a prompt typed into the dialog changes it (fact 104).
    """,
)

MOVES = "Keys in the approval"
FORMS = "Forms of the approval"
CONFIRM = ("Confirm", "Cancel")


def expect_lit(tui: Tui, label: str) -> None:
    """Judged from the cells, not by the screen rules."""

    def is_lit() -> bool:
        grounds = {name: tui.screen.style_of(name).bg for name in BUTTONS}
        return list(grounds.values()).count(grounds[label]) == 1

    tui.expect_that(f"`{label}` alone has another background", is_lit)


@fact.case(smoke=True)
def selection(lab: Lab) -> None:
    """Moving the selection changes no character of the screen. It wraps around at the ends."""
    tui = lab.launch()
    ask_to_run(tui, "touch made")
    expect_lit(tui, "Allow once")
    tui.save_screen("command-approval", state="dialog", kind="command", options=BUTTONS, quote=True)
    before = tui.reading.rows
    for key, label in (("Right", "Allow always"), ("l", "Reject"), ("h", "Allow always")):
        with lab.step(f"`{key}`", table=MOVES):
            tui.press(key)
            expect_lit(tui, label)
            assert tui.reading.rows == before
    with lab.step("`Right`, `Right`", table=MOVES):
        tui.press("Right", "Right")
        expect_lit(tui, "Allow once")


@fact.case
def struck_through(lab: Lab) -> None:
    """A rejected command stays in the transcript as it was, but struck through."""
    tui = lab.launch()
    ask_to_run(tui, "touch made")
    assert not tui.screen.style_of("$ touch made").strike
    with lab.step("Reject"):
        tui.reject()
        tui.expect_state("idle")
        tui.expect_that("the command is struck through", lambda: tui.screen.style_of("touch made\n").strike)
        tui.expect_no_text(re.compile("[Rr]eject"), says="with no word of the rejection")
        tui.save_screen("command-rejected", state="idle")


@fact.case
def always(lab: Lab) -> None:
    """`Allow always` runs nothing yet. A second dialog then allows the program, with any arguments."""
    tui = lab.launch()
    ask_to_run(tui, "touch made")
    with lab.step("Allow always"):
        tui.choose("Allow always")
        tui.expect_dialog("always", *CONFIRM)
        tui.expect_no_file("made", says="the command does not run")
        tui.save_screen("always-allow", state="dialog", kind="always", options=CONFIRM, quote=True)
    with lab.step("Confirm"):
        tui.choose("Confirm")
        tui.expect_file("made", says="the command runs")
        tui.expect_state("idle")
    with lab.step("another `touch`"):
        tui.submit("Make another.", reply=Run("touch other"))
        tui.expect_file("other")
        tui.expect_state("idle")


@fact.case
def forms(lab: Lab) -> None:
    """The same buttons ask about an edit and about a file outside the folder, at every size."""
    tui = lab.launch()
    edits = {
        "an edit": ("edit-approval", "edit", Edit("note.txt", "first\nsecond\n")),
        "a file outside the folder": ("outside-approval", "permission", Edit("../outside.txt", "first\n")),
    }
    for what, (name, kind, edit) in edits.items():
        with lab.step(what, table=FORMS):
            tui.submit(f"Write {edit.path}.", reply=edit)
            tui.expect_dialog(kind, *BUTTONS)
            tui.expect_records(*STARTED, "tool")
            tui.save_screen(name, state="dialog", kind=kind, options=BUTTONS)
        tui.reject()
        tui.await_steady(0.3)
    ask_to_run(tui, "touch made")
    with lab.step("a command, and Ctrl+F", table=FORMS):
        tui.press("C-f")
        tui.expect_text("ctrl+f minimize")
        tui.save_screen("full-screen-approval", state="dialog", kind="command", options=BUTTONS)
    with lab.step("Ctrl+F again", table=FORMS):
        tui.press("C-f")
        tui.expect_text("ctrl+f fullscreen")
    for columns, rows in SIZES:
        with lab.step(f"at {columns}x{rows}", table=FORMS):
            resize(tui, columns, rows)
            tui.expect_dialog("command", *BUTTONS)
            tui.save_screen("command-approval", state="dialog", kind="command", options=BUTTONS)
