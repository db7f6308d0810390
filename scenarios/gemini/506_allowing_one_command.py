from tuilab import Fact, Lab, Run, Say, Tui

from ._turns import await_turn_end

fact = Fact(
    506,
    "`tools.allowed` makes Gemini CLI deny other commands unasked",
    agent="gemini",
    mechanism="""
    One allowed command in that setting turns the rest from "ask" to "deny", so a driver waits for an approval
    that never comes. A rule in `~/.gemini/policies/` allows one command and leaves the rest alone.
    """,
)

POLICY = """[[rule]]
toolName = "run_shell_command"
commandPrefix = "mkdir"
decision = "allow"
priority = 100
"""
TABLE = "`touch`, where only `mkdir` is allowed"


def run_the_allowed_one(tui: Tui) -> None:
    tui.submit("Make a folder.", reply=[Run("mkdir folder"), Say("It is there.")])
    tui.expect_file("folder")
    await_turn_end(tui, "It is there.")


@fact.case
def setting(lab: Lab) -> None:
    """The other command fails with no dialog and no row on the screen, and the turn goes on."""
    tui = lab.launch(settings={"tools": {"allowed": ["run_shell_command(mkdir)"]}})
    run_the_allowed_one(tui)
    with lab.step("by `tools.allowed`", table=TABLE):
        tui.submit("Make a file.", reply=Run("touch made"))
        await_turn_end(tui)
        tui.expect_records("gemini+error", "functionResponse", "gemini", among_others=True)
        tui.expect_no_text("touch made", during=0.1)
        tui.expect_no_file("made", during=0.1, says="the command does not run")


@fact.case
def policy(lab: Lab) -> None:
    """With a policy file the other command still asks."""
    tui = lab.launch(files={"~/.gemini/policies/lab.toml": POLICY})
    run_the_allowed_one(tui)
    with lab.step("by a policy file", table=TABLE):
        tui.submit("Make a file.", reply=Run("touch made"))
        tui.expect_dialog("command")
        tui.expect_records("user", "gemini", "gemini+scheduled")
