from tuilab import Fact, Lab

from ._turns import enter

fact = Fact(
    313,
    "Claude Code's menus take the place of the box, and Esc closes them",
    agent="claude",
    mechanism="""
    A slash command can leave a panel open that has the keyboard, with or without numbered options. The list
    of suggestions is no such panel: the box stays, and takes what is typed.
    """,
)

KINDS = {
    "/model": "model",
    "/theme": "theme",
    "/permissions": "permissions",
    "/resume": "resume",
    "/help": "help",
    "/hooks": "hooks",
    "/memory": "memory",
    "/effort": "effort",
}
PANELS = [*((command, 100) for command in KINDS), ("/model", 50)]
OPTIONS = {
    "/model": ("Default", "Opus", "Fable", "Sonnet", "Haiku"),
    "/theme": ("Auto", *("Dark mode", "Light mode") * 3, "New custom theme"),
}


@fact.case(params=[{"command": command, "columns": columns} for command, columns in PANELS])
def panel(lab: Lab, command: str, columns: int) -> None:
    """The command opens a panel, and one Esc brings the box back."""
    kind = KINDS[command]
    tui = lab.launch(size=(columns, 40 if columns < 100 else 30))
    enter(tui, command)
    tui.expect_dialog(kind, *OPTIONS.get(command, ()))
    tui.await_steady(0.5)
    tui.save_screen(f"menu-{kind}", state="dialog", kind=kind, options=OPTIONS.get(command, ()))
    with lab.step(f"Esc on `{command}`, at {columns} columns", table="Closing a panel"):
        tui.press("Escape")
        tui.expect_state("idle")
        tui.await_steady(0.5)


@fact.case
def keys(lab: Lab) -> None:
    """`/`, `?` and `!` leave the box in place. Ctrl+O and Ctrl+R do not."""
    tui = lab.launch()
    for key, name, sign in (
        ("/", "suggestions", "/add-dir"),
        ("?", "shortcuts", "/ for"),
        ("!", "shell", "! for"),
    ):
        with lab.step(f"`{key}`", table="Keys on an empty box"):
            tui.type(key)
            tui.expect_text(sign)
            tui.expect_state("idle")
            tui.save_screen(f"box-{name}", state="idle")
        tui.press("BSpace")
        tui.expect_text("? for shortcuts")
    for key, kind in (("C-o", "transcript"), ("C-r", "search")):
        with lab.step(f"`{key}`", table="Keys on an empty box"):
            tui.press(key)
            tui.expect_dialog(kind)
            tui.await_steady(0.5)
            tui.save_screen(kind, state="dialog", kind=kind)
        tui.press("Escape")
        tui.expect_state("idle")
