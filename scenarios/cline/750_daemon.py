from contextlib import suppress

import psutil

from tuilab import Fact, Lab, Run, Tui

fact = Fact(
    750,
    "One Ctrl+C ends an idle Cline, and leaves a daemon that runs the commands of later launches",
    agent="cline",
    mechanism="""
    A launch that finds no daemon starts one, and runs its own session without it. A launch that finds one
    hands its session over. So the first Cline in a HOME differs from all later ones, and a driver that looks
    for commands below the pane's process finds them only in the first. The other facts describe a first
    launch.
    """,
)

TABLE = "The parent of a command"


def daemons(tui: Tui) -> list[psutil.Process]:
    found = []
    for process in tui.enclosure.processes():
        with suppress(psutil.Error):
            found += [process] * ("--cline-hub-daemon" in process.cmdline())
    return found


def launch_with_a_daemon(lab: Lab) -> Tui:
    tui = lab.launch()
    with tui.setting_up("a daemon"):
        tui.expect_file("~/.cline/data/locks/hub/production.json", timeout=60)
    return tui


def daemon_runs_a_job(lab: Lab, tui: Tui, prompt: str) -> bool:
    job = lab.job()
    tui.submit(prompt, reply=Run(job.command))
    tui.approve()
    tui.expect_process(job.name)
    tui.await_steady(0.5)
    below = [child for daemon in daemons(tui) for child in daemon.children(recursive=True)]
    in_the_daemon = any(job.name in " ".join(child.cmdline()) for child in below)
    job.finish()
    tui.expect_state("idle")
    return in_the_daemon


@fact.case(smoke=True, answers="quit")
def ctrl_c(lab: Lab) -> None:
    """One Ctrl+C at an empty box exits, with no question. The daemon stays."""
    tui = launch_with_a_daemon(lab)
    tui.save_screen("start", state="idle")
    with lab.step("Ctrl+C"):
        tui.press("C-c")
        tui.expect_exit(status=0)
        tui.await_steady()
        assert len(daemons(tui)) == 1


@fact.case
def later_launch(lab: Lab) -> None:
    """The first launch runs a command itself. The second has the daemon run it."""
    first = launch_with_a_daemon(lab)
    with lab.step("The first launch", table=TABLE):
        assert not daemon_runs_a_job(lab, first, "Run the first job.")
    second = lab.launch()
    with lab.step("The second launch", table=TABLE):
        assert daemon_runs_a_job(lab, second, "Run the second job.")
        second.save_screen("answered", state="idle")
