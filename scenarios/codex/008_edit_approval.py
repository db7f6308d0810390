from tuilab import Edit, Fact, Lab, Tui

from ._turns import expect_abort, expect_completion, launch

fact = Fact(
    8,
    "Codex asks before an edit with the keys of a command approval, but `a` for `p`",
    agent="codex",
    method="The sandbox was read-only, so every edit needed an approval.",
    mechanism="""
    The two approvals look alike and differ in their second option (fact 7). For an edit it covers only the
    files named, and saves no rule. A no ends the turn, as it does for a command (fact 36).
    """,
)

ANSWERS = "The answers to an edit approval"
OPTIONS = ("Yes, proceed", "Yes, and don't ask again for these files", "No, and tell Codex")


def ask_to_edit(tui: Tui, name: str) -> None:
    tui.submit(f"Write {name}.", reply=Edit(name, "hello\n"))
    tui.expect_dialog("edit", *OPTIONS)


@fact.case
def once(lab: Lab) -> None:
    """`1`, `y` and Enter each make the edit. The same file is asked about again."""
    tui = launch(lab)
    for name, key in {"`1`": "1", "`y`": "y", "Enter": "Enter"}.items():
        ask_to_edit(tui, "notes.txt")
        if key == "1":
            tui.save_screen("edit-approval", state="dialog", kind="edit", options=OPTIONS, quote=True)
        with lab.step(name, table=ANSWERS):
            tui.press(key)
            tui.expect_file("notes.txt")
            expect_completion(tui)
        (lab.work / "notes.txt").unlink()


@fact.case
def always(lab: Lab) -> None:
    """`2` and `a` make the edit, and allow further edits of that file. Another file is asked about."""
    tui = launch(lab)
    for key in ("2", "a"):
        ask_to_edit(tui, name := f"notes-{key}.txt")
        with lab.step(f"`{key}`", table=ANSWERS):
            tui.press(key)
            tui.expect_file(name)
            expect_completion(tui)
        (lab.work / name).unlink()
        with lab.step(f"the same file after `{key}`", table=ANSWERS):
            tui.submit("Once more.", reply=Edit(name, "again\n"))
            tui.expect_file(name)
            expect_completion(tui)
    assert not list(lab.home.glob(".codex/rules/*"))


@fact.case
def deny(lab: Lab) -> None:
    """`3`, `n`, Esc and Ctrl+C each leave the file unwritten and abort the turn."""
    tui = launch(lab)
    for name, key in {"`3`": "3", "`n`": "n", "Esc": "Escape", "Ctrl+C": "C-c"}.items():
        ask_to_edit(tui, "notes.txt")
        with lab.step(name, table=ANSWERS):
            tui.press(key)
            expect_abort(tui)
            tui.expect_no_file("notes.txt", during=0.1)
