import re

from tuilab import Fact, Lab, Tui

fact = Fact(
    106,
    "Shift+Enter and Ctrl+C under extended keys depend on the protocol that an agent asks for",
    method="""
    tmux ran with `extended-keys on`, so it sends modified keys to a program that asks for xterm's
    modifyOtherKeys; what it sends differs by its version. The bare pseudo-terminal also speaks the kitty
    keyboard protocol.
    """,
    mechanism="""
    Shift+Enter has no traditional bytes. Unless the agent asks for a protocol that its terminal speaks, the
    key arrives as Enter, and sends the draft. Under the kitty protocol Ctrl+C is no longer the byte 3, which
    is what a driver that writes bytes still sends.
    """,
)

DRAFT = "an unsent draft"
TABLE = "With a draft in the box"


def with_a_draft(lab: Lab) -> Tui:
    tui = lab.launch(tmux_options={} if lab.terminal == "pty" else {"extended-keys": "on"})
    with tui.setting_up("draft"):
        tui.paste(DRAFT)
        tui.expect_text(DRAFT)
    return tui


@fact.case
def shift_enter(lab: Lab) -> None:
    """Shift+Enter was pressed after a draft, and then a word was pasted."""
    tui = with_a_draft(lab)
    modes = tui.screen.modes
    with lab.step("Shift+Enter", table=TABLE):
        asked = {"kitty": modes.kitty_keys, "modifyOtherKeys": modes.modify_other_keys}
        protocols = " and ".join(name for name in asked if asked[name])
        lab.observe("asks for", protocols or False, otherwise="asks for no protocol")
        tui.press("S-Enter")
        tui.await_steady()
        tui.paste("continued")
        tui.expect_text("continued")
        lab.observe("sent", tui.requests > 0, otherwise="not sent")
        if not tui.requests:
            below = re.search(rf"{DRAFT}\W*\n\W*continued", tui.screen.text)
            lab.observe("a new line", bool(below), otherwise="no new line")


@fact.case(params={"sent_as": ["key", "byte"]})
def ctrl_c(lab: Lab, sent_as: str) -> None:
    """Ctrl+C was sent as the terminal encodes it, and as the byte 3."""
    tui = with_a_draft(lab)
    with lab.step("Ctrl+C" if sent_as == "key" else "the byte 3", table=TABLE, no_effect=True):
        if sent_as == "key":
            tui.press("C-c")
        else:
            tui.type("\x03")
        tui.await_steady()
        lab.observe("draft kept", tui.running and DRAFT in tui.screen.text, otherwise="draft gone")
