from tuilab import Fact, Lab, Tui

from ._turns import ASKING

fact = Fact(
    16,
    "Enter on Codex's update dialog runs the installer",
    agent="codex",
    method="""
    Codex's note of its last check named release 99.0.0, and it was told that npm had installed it. The `npm`
    on its PATH was a script that only leaves a file.
    """,
    mechanism="""
    The dialog comes on the day that a release appears, in a set-up that worked the day before. A driver that
    takes it for the box and sends a prompt replaces the user's Codex and loses its pane.
    `check_for_update_on_startup = false` in `config.toml` prevents it.
    """,
)

ANSWERS = "Keys on the update dialog"


def at_update(lab: Lab) -> Tui:
    npm = lab.write("~/bin/npm", f'#!/bin/sh\n: > "{lab.work}/npm-ran"\n')
    npm.chmod(0o755)
    return lab.launch(*ASKING, dialog="update", env={"PATH": f"{npm.parent}:/usr/bin:/bin"})


@fact.case
def prompt(lab: Lab) -> None:
    """`Update now` is selected, so the Enter of a prompt runs `npm` and ends the TUI."""
    tui = at_update(lab)
    options = ("Update now", "Skip", "Skip until next version")
    tui.save_screen("update", state="dialog", kind="update", options=options, quote=True)
    with lab.step("A pasted prompt and Enter", table=ANSWERS):
        tui.paste("Say hello.")
        tui.press("Enter")
        tui.expect_file("npm-ran", says="the installer runs")
        assert tui.expect_exit() == 0


@fact.case
def skip(lab: Lab) -> None:
    """`2` skips it at once, for this start only. `3` skips it for later starts too."""
    tui = at_update(lab)
    with lab.step("`2` (Skip)", table=ANSWERS):
        tui.press("2")
        tui.expect_title("work", says="Codex finishes starting")
        tui.expect_state("idle")
    tui = at_update(lab)
    with lab.step("`3` (Skip until next version), at the next start", table=ANSWERS):
        tui.press("3")
        tui.expect_title("work", says="Codex finishes starting")
        tui.expect_state("idle")
    with lab.step("the start after that", table=ANSWERS):
        tui = lab.launch(*ASKING, env={"CODEX_MANAGED_BY_NPM": "1"}, wait=False)
        tui.expect_title("work", timeout=60, says="Codex finishes starting")
        tui.expect_state("idle")
        tui.expect_no_file("npm-ran", during=0, says="the installer does not run")
