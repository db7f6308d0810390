"""The five situations that every agent has, and what there is to observe in each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from tuilab.errors import UsageError
from tuilab.lab.job import Job
from tuilab.lab.tui import Tui
from tuilab.model.replies import Hold, Run

SITUATIONS = ("idle", "draft", "streaming", "running", "approval")
DRAFT = "an unsent draft"


_OTHERWISE = {
    "draft kept": "draft gone",
    "stream closed": "stream open",
    "command lives": "command killed",
    "command ran": "command not run",
}


class _Lab(Protocol):
    work: Path

    def job(self) -> Job: ...

    def observe(self, name: str, value: object, *, otherwise: str = "") -> None: ...


@dataclass
class Situation:
    lab: _Lab
    tui: Tui
    probes: dict[str, Callable[[], bool]] = field(default_factory=dict)

    def observe(self) -> None:
        """Wait for things to stop changing, and record what became of the draft, stream or command."""
        self.tui.await_steady()
        for name, probe in self.probes.items():
            self.lab.observe(name, probe(), otherwise=_OTHERWISE[name])


def check_situation(name: str) -> None:
    if name not in SITUATIONS:
        raise UsageError(f"{name!r} is not a situation; they are {', '.join(SITUATIONS)}")


def reach(lab: _Lab, tui: Tui, name: str) -> Situation:
    situation = Situation(lab, tui)
    with tui.setting_up(name):
        if name == "draft":
            tui.paste(DRAFT)
            tui.expect_text(DRAFT)
            situation.probes["draft kept"] = lambda: tui.running and DRAFT in tui.screen.text
        elif name == "streaming":
            answer = Hold("The answer starts here.\n\nIt goes on.\n\n")
            tui.submit("Write a long answer.", reply=answer)
            # Some agents draw nothing of an answer until it is complete.
            tui.has_text("The answer starts here.", during=tui.timeout)
            tui.expect_state("busy")
            situation.probes["stream closed"] = answer.dropped.is_set
        elif name == "running":
            job = lab.job()
            tui.submit("Run the job.", reply=Run(job.command))
            tui.approve()
            tui.expect_process(job.name)
            tui.expect_state("busy")
            situation.probes["command lives"] = lambda: tui.has_process(job.name)
        elif name == "approval":
            tui.submit("Make a file.", reply=Run("touch made"))
            tui.expect_dialog("command")
            situation.probes["command ran"] = (lab.work / "made").exists
        # What the turn writes and draws on a timer belongs to the set-up, not to the key that follows.
        if name != "idle":
            tui.await_steady(0.5)
    return situation
