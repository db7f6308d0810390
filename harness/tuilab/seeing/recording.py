"""`tuilab record`: seats a person, and writes what they did."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from tuilab.agents.build import Build
from tuilab.errors import TuilabError, UsageError
from tuilab.lab.lab import Lab
from tuilab.lab.tui import DEFAULT_SIZE
from tuilab.runner.catalog import Catalog
from tuilab.seeing.agent_recorder import AgentRecorder
from tuilab.seeing.program_recorder import ProgramRecorder
from tuilab.seeing.scenario_writer import CaseWriter
from tuilab.seeing.seat import room
from tuilab.seeing.source import Code, SourceFile
from tuilab.terminal.tape import TapedTerminal

_FIRST_OWN_NUMBER = 900
_PROGRAM_SIZE = (80, 24)
_NOTHING = "nothing happened that could be checked, so nothing was written"


def record_case(build: Build, agent: str, flags: Sequence[str], path: Path, name: str) -> str:
    """Gives the name of the new case. `agent` is as a `Fact` names it."""
    file = SourceFile(path, name)
    number = _free_number(path) if file.is_new else _check_is_about(path, agent)
    size = _fitting(DEFAULT_SIZE)
    with Lab(build) as lab:
        recorder = AgentRecorder(lab, lab.launch(*flags, size=size))
        recorder.sit()
        recorder.finish()
    writer = CaseWriter(build.adapter, recorder.moves)
    if not writer.claims_anything:
        raise TuilabError(_NOTHING)
    name, launch = (
        file.name_like("recorded"),
        Code("lab.launch", *flags, size=None if size == DEFAULT_SIZE else size),
    )
    opening = "fact = " + "\n".join(Code("Fact", number, writer.title, agent=agent).lines())
    file.add(writer.function(name, launch), opening, sorted(writer.imports))
    return name


def record_test(command: Sequence[str], cwd: str | None, path: Path, name: str) -> str:
    """Gives the name of the new test."""
    file = SourceFile(path, name if not name or name.startswith("test") else f"test_{name}")
    size = _fitting(_PROGRAM_SIZE)
    with TapedTerminal(command, size=size, cwd=cwd) as terminal:
        recorder = ProgramRecorder(terminal)
        recorder.sit()
        if not recorder.finish():
            raise TuilabError(_NOTHING)
    name = file.name_like("test_" + re.sub(r"\W+", "_", Path(command[0]).name, flags=re.ASCII).lower())
    file.add(recorder.function(name, command, size=None if size == _PROGRAM_SIZE else size, cwd=cwd))
    return name


def _fitting(usual: tuple[int, int]) -> tuple[int, int]:
    columns, rows = room()
    return min(usual[0], columns), min(usual[1], rows)


def _free_number(path: Path) -> int:
    catalog = Catalog()
    if not (digits := re.match(r"\d+", path.name)):
        return next(number for number in count(_FIRST_OWN_NUMBER) if str(number) not in catalog)
    if f"{int(digits[0]):03d}" in catalog:
        raise UsageError(f"there is a fact {digits[0]} already; give {path.name} another number")
    return int(digits[0])


def _check_is_about(path: Path, agent: str) -> int:
    if not (scenario := Catalog().load(path)):
        raise UsageError(f"{path} is no scenario, so no case can be added to it; choose another --to")
    if scenario.fact.agent not in (None, agent):
        raise UsageError(f"{path} is about {scenario.fact.agent}, and not {agent}; choose another --to")
    return int(scenario.fact.number)
