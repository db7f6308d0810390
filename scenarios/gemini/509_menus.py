from tuilab import Fact, Lab

from ._turns import PLACEHOLDER, enter

fact = Fact(
    509,
    "Gemini CLI's title says Ready while a menu has the keyboard",
    agent="gemini",
    mechanism="""
    `Action Required` is for tool calls alone. A driver that goes by the title sends its prompt into a menu.
    """,
)

MENUS = {
    "/model": ("model", ("Auto", "Manual")),
    "/theme": ("theme", ()),
    "/settings": ("settings", ()),
    "/footer": ("footer", ()),
    "/permissions trust": ("trust", ("Trust this folder", "Trust parent folder", "Don't trust")),
    "/resume": ("resume", ()),
}


@fact.case
def menus(lab: Lab) -> None:
    """Each menu takes the place of the box under an unchanged title, and Esc closes it."""
    tui = lab.launch()
    for command, (kind, options) in MENUS.items():
        with lab.step(f"`{command}`", table="Menus"):
            enter(tui, command)
            tui.expect_dialog(kind, *options)
            tui.expect_title("Ready")
            tui.await_steady(0.5)
            tui.save_screen(f"menu-{kind}", state="dialog", kind=kind, options=options)
        tui.press("Escape")
        tui.expect_state("idle")


@fact.case
def keys(lab: Lab) -> None:
    """`/` and `?` leave the box in place. So does `!`, after which Enter runs the text in a shell."""
    tui = lab.launch()
    tui.type("/")
    tui.expect_text("Clear the screen")
    tui.save_screen("box-suggestions", state="idle")
    tui.press("BSpace")
    tui.expect_text(PLACEHOLDER)
    tui.type("?")
    tui.expect_text("! shell mode")
    tui.save_screen("box-shortcuts", state="idle")
    tui.press("Escape")
    tui.expect_gone("! shell mode")
    tui.press("C-r")
    tui.expect_dialog("search")
    tui.save_screen("search", state="dialog", kind="search")
    tui.press("Escape")
    tui.expect_state("idle")
    tui.type("!")
    tui.expect_text("Type your shell command")
    tui.save_screen("box-shell", state="idle")
    with lab.step("Text and Enter after `!`"):
        tui.paste("touch made")
        tui.press("Enter")
        tui.expect_file("made", says="the command runs")
        tui.expect_records("user")
        tui.expect_state("idle")
        tui.expect_no_request(during=0.1)
