import re

from tuilab import Fact, Lab, Say, Tui

from ._turns import SIZES, TITLE, resize, streaming

fact = Fact(
    405,
    "opencode's pickers float above an input box that still looks ready",
    agent="opencode",
    mechanism="""
    An approval replaces the input box, but a picker is a window in the middle of the pane. The box and the
    footer stay as they are when idle, so a detector that reads the last rows alone calls the screen ready.
    The window has the keyboard: a prompt becomes its search text. Each window has `esc` at the right of its
    heading, and that is what tuilab's rules look for.
    """,
    not_measured=["The update window, which needs the network."],
)

WINDOWS = {
    "models": ("Select model", "model"),
    "themes": ("Themes", "theme"),
    "agents": ("Select agent", "agent"),
    "sessions": ("Sessions", "session"),
    "help": ("Help", "help"),
    "status": ("Status", "other"),
    "rename": ("Rename Session", "other"),
    "mcps": ("MCPs", "other"),
    "connect": ("Connect a provider", "other"),
    "timeline": ("Timeline", "other"),
    "export": ("Export Options", "other"),
}
COMMANDS = [
    "/agents",
    "/connect",
    "/debug",
    "/diff",
    "/editor",
    "/exit",
    "/help",
    "/init",
    "/mcps",
    "/models",
]
FOOTER = "ctrl+p commands"


def after_a_turn(lab: Lab) -> Tui:
    tui = lab.launch()
    tui.submit("Say hello.", reply=Say("Hello."))
    tui.expect_title(TITLE)
    tui.expect_state("idle")
    return tui


def expect_window(tui: Tui, heading: str) -> None:
    tui.expect_text(re.compile(f"{heading}(?= +esc)"))
    tui.await_steady(0.3)


def run_command(tui: Tui, command: str) -> None:
    tui.type(command)
    tui.wait_for(
        lambda screen: f"┃  {command}" in screen.text and tui.read(screen).selected == command,
        f"{command} at the head of the list",
    )
    tui.press("Enter")


def close(tui: Tui) -> None:
    tui.press("Escape")
    tui.wait_for(lambda screen: tui.read(screen).state == "idle", "the window to close")


@fact.case(smoke=True)
def palette(lab: Lab) -> None:
    """With the command palette open, the box and the footer are whole, and a prompt goes to the palette."""
    tui = after_a_turn(lab)
    bottom = tui.screen.rows[-5:]
    with lab.step("Ctrl+P"):
        tui.press("C-p")
        expect_window(tui, "Commands")
        assert tui.screen.rows[-5:] == bottom
        tui.save_screen("palette", state="dialog", kind="menu", quote=True)
    with lab.step("a prompt, then Enter"):
        tui.type("fix the bug")
        tui.expect_text("No results found")
        tui.press("Enter")
        tui.expect_no_request()
        tui.expect_state("dialog", "menu")
    close(tui)
    for columns, rows in SIZES:
        resize(tui, columns, rows)
        with lab.step(f"Ctrl+P at {columns}x{rows}", table="The palette at other sizes"):
            tui.press("C-p")
            expect_window(tui, "Commands")
            tui.save_screen("palette", state="dialog", kind="menu")
        close(tui)


@fact.case
def pickers(lab: Lab) -> None:
    """Each of these commands opens such a window, and one Esc closes it."""
    tui = after_a_turn(lab)
    for command, (heading, kind) in WINDOWS.items():
        with lab.step(f"`/{command}`", table="Commands that open a window"):
            run_command(tui, f"/{command}")
            expect_window(tui, heading)
            tui.expect_text(FOOTER)
            tui.save_screen(f"{command}-window", state="dialog", kind=kind)
        close(tui)


@fact.case
def during_a_turn(lab: Lab) -> None:
    """A window opens during a turn too. Esc then closes the window, and does not arm the interrupt."""
    tui, _ = streaming(lab)
    tui.press("C-p")
    expect_window(tui, "Commands")
    tui.save_screen("palette-while-streaming", state="dialog", kind="menu")
    with lab.step("Esc"):
        tui.press("Escape")
        tui.expect_state("busy")
        tui.expect_no_text("esc again")


@fact.case
def completions(lab: Lab) -> None:
    """`/` and `@` open a list on top of the box. Enter then picks from the list, and sends nothing."""
    tui = lab.launch()
    tui.press("C-p")
    expect_window(tui, "Commands")
    tui.save_screen("palette-at-start", state="dialog", kind="menu")
    close(tui)
    tui.type("/")
    tui.expect_text("/connect")
    assert re.findall(r"┃ (/\w+)", tui.screen.text) == COMMANDS
    tui.save_screen("slash-menu", state="dialog", kind="menu", options=COMMANDS)
    tui.press("BSpace")
    tui.expect_state("idle")
    tui.type("ask @")
    tui.expect_text("@general")
    tui.save_screen("mention-menu", state="dialog", kind="menu", options=("@explore", "@general"))
    with lab.step("Enter after `ask @`"):
        tui.press("Enter")
        tui.expect_text("ask @explore")
        tui.expect_no_request()
        tui.expect_state("idle")
