from tuilab import Fact, Lab

fact = Fact(
    307,
    "A first prompt in an untrusted folder makes Claude Code exit",
    agent="claude",
    method="The dialogs of a first start were each brought up by leaving an answer out of `~/.claude.json`.",
    mechanism="""
    The dialogs of a first start point at their option with `❯`, the sign of the box, so a driver that waits
    for that sign takes them for ready. The text of its prompt is dropped, and Enter picks what is selected.
    """,
)

TRUST = ("No, exit", "Yes, I trust this folder")
THEMES = ("Auto", *("Dark mode", "Light mode") * 3)


@fact.case(params={"columns": [40, 100]})
def trust(lab: Lab, columns: int) -> None:
    """`No, exit` is selected, so the Enter of a prompt ends the program."""
    tui = lab.launch(trusted=False, size=(columns, 30))
    tui.expect_dialog("trust", *TRUST)
    tui.save_screen("trust", state="dialog", kind="trust", options=TRUST, quote=columns == 100)
    with lab.step(f"A prompt and Enter, at {columns} columns"):
        tui.type("list the files")
        tui.press("Enter")
        lab.observe("exit status", tui.expect_exit())
        tui.expect_no_request(during=0.1)


@fact.case(answers="start")
def trusting(lab: Lab) -> None:
    """A digit does nothing in the trust dialog, whose options have none. Down and Enter lead to the box."""
    tui = lab.launch(trusted=False)
    with lab.step("`2`", no_effect=True):
        tui.press("2")
        tui.expect_still("dialog", "trust")
    with lab.step("Down, Enter"):
        tui.choose("Yes, I trust")
        tui.expect_state("idle")
        tui.save_screen("idle", state="idle")


@fact.case
def theme(lab: Lab) -> None:
    """A new HOME starts with a theme picker. Enter leads to a page of notes, and not to the box."""
    tui = lab.launch(dialog="theme")
    tui.expect_dialog("theme", *THEMES)
    tui.save_screen("first-theme", state="dialog", kind="theme", options=THEMES)
    with lab.step("Enter on the theme picker"):
        tui.press("Enter")
        tui.expect_dialog("notes")
        tui.save_screen("security-notes", state="dialog", kind="notes")


@fact.case
def key(lab: Lab) -> None:
    """An API key in the environment has to be confirmed, and `No` is selected."""
    with lab.step("A start with a new key"):
        tui = lab.launch(dialog="key")
        tui.expect_dialog("key", "Yes", "No")
        assert tui.reading.options[1].selected
        tui.save_screen("api-key", state="dialog", kind="key", options=("Yes", "No"))


@fact.case
def bypass(lab: Lab) -> None:
    """The flag that is meant to skip every approval brings up a dialog of its own."""
    options = ("No, exit", "Yes, I accept")
    with lab.step("A start with `--dangerously-skip-permissions`"):
        # Claude Code takes that flag from user 0 only in a sandbox, which the lab's enclosure is.
        tui = lab.launch("--dangerously-skip-permissions", dialog="bypass", env={"IS_SANDBOX": "1"})
        tui.expect_dialog("bypass", *options)
        tui.save_screen("bypass-warning", state="dialog", kind="bypass", options=options)


@fact.case
def bad_settings(lab: Lab) -> None:
    """One bad value in the settings stops the start with a dialog."""
    options = ("Fix with Claude", "Exit and fix manually", "Continue without")
    with lab.step("A start with a misspelt mode"):
        tui = lab.launch(settings={"permissions": {"defaultMode": "manul"}}, dialog="settings-error")
        tui.expect_dialog("settings-error", *options)
        tui.save_screen("settings-error", state="dialog", kind="settings-error", options=options)
