from tuilab import Fact, Lab

fact = Fact(
    306,
    "Claude Code starts in auto mode unless a flag says otherwise",
    agent="claude",
    mechanism="""
    In auto mode a model decides about commands, so a driver that waits for an approval may see none.
    `--permission-mode default` is the way to start asking with no dialog in between, and tuilab passes it.
    """,
    not_measured=["What auto mode allows: that takes the real service."],
)


@fact.case
def unset(lab: Lab) -> None:
    """With no flag and no setting the session is in auto mode. Shift+Tab goes round the modes."""
    with lab.step("A start with no mode given"):
        tui = lab.launch(settings={"permissions": {"defaultMode": None}})
        tui.expect_text("auto mode on")
        tui.save_screen("mode-auto", state="idle")
    for mode in ("manual mode", "accept edits", "plan mode"):
        with lab.step(f"Shift+Tab to {mode}"):
            tui.press("BTab")
            tui.expect_text(f"{mode} on")
            tui.save_screen(f"mode-{mode.split()[0]}", state="idle")


@fact.case
def in_settings(lab: Lab) -> None:
    """`defaultMode = "default"` in the settings brings up an offer to switch, with yes selected."""
    options = ("Yes, set auto mode", "No, keep manual mode")
    with lab.step("A start with the mode in the settings"):
        tui = lab.launch(settings={"permissions": {"defaultMode": "default"}}, wait=False)
        tui.expect_dialog("auto-mode", *options, timeout=60)
        assert tui.reading.options[0].selected
        tui.save_screen("auto-mode-offer", state="dialog", kind="auto-mode", options=options, quote=True)
