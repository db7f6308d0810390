from tuilab import Fact, Lab, Run

from ._turns import ASKING, expect_completion, launch, require_daemon, stream, with_daemon

fact = Fact(
    24,
    "All Codex TUIs of one HOME share a daemon that outlives them",
    agent="codex",
    mechanism="""
    The first TUI starts `codex app-server`, and later ones join it. Ending every TUI ends neither the daemon
    nor its work (fact 23, fact 27), so a test harness has to stop it: `codex app-server daemon stop`. To
    keep sessions apart, give each its own `CODEX_HOME`, or no daemon (fact 25).
    """,
)

EVENTS = "What survives whom"


@fact.case
def shared(lab: Lab) -> None:
    """Two TUIs use one daemon. It survives the TUI that started it, and the last one too."""
    first = with_daemon(lab)
    with lab.step("A second TUI starts", table=EVENTS):
        second = launch(lab)
        second.expect_that("three `codex` processes run", lambda: second.processes.count("codex") == 3)
    answer = stream(second)
    with lab.step("The first exits during the second's turn", table=EVENTS):
        first.press("C-d")
        assert first.expect_exit() == 0
        second.expect_still("busy", during=0.2)
        answer.release()
        expect_completion(second)
    with lab.step("The second exits", table=EVENTS):
        second.press("C-d")
        assert second.expect_exit() == 0
        second.expect_process_lives("app-server", during=1)
    with lab.step("`codex app-server daemon stop`", table=EVENTS):
        stop = lab.launch("app-server", "daemon", "stop", wait=False)
        assert stop.expect_exit(timeout=60) == 0
        stop.expect_process_gone("app-server")


@fact.case
def stopped(lab: Lab) -> None:
    """A TUI survives its daemon and keeps its box. It tries to reconnect, and starts no new daemon."""
    tui = with_daemon(lab)
    with lab.step("The daemon is stopped under an idle TUI", table=EVENTS, tui=tui):
        assert lab.launch("app-server", "daemon", "stop", wait=False).expect_exit(timeout=60) == 0
        tui.expect_text("Reconnecting to ")
        tui.expect_no_process("app-server")
        tui.expect_state("unknown")
        tui.save_screen("daemon-stopped", state="unknown")


@fact.case
def environment(lab: Lab) -> None:
    """A command gets the environment of the TUI that started the daemon, not of the one that asked for it."""
    lab.launch(*ASKING, env={"WHOSE": "first"})
    require_daemon(lab)
    tui = lab.launch(*ASKING, env={"WHOSE": "second"})
    with lab.step("The second TUI runs `touch $WHOSE`"):
        tui.submit("Make a file.", reply=Run("touch $WHOSE"))
        tui.approve()
        expect_completion(tui)
        tui.expect_file("first", timeout=0)
