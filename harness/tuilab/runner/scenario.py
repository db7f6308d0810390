"""Loads a scenario file."""

import hashlib
import importlib.util
import sys
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

from tuilab.errors import TuilabError, UsageError
from tuilab.lab.fact import Case, Fact
from tuilab.places import BUILT_IN
from tuilab.results.result import CaseText, FactText
from tuilab.runner.asserts import ScenarioLoader, load_helpers_in
from tuilab.runner.fingerprint import PythonFile
from tuilab.runner.time_limit import OutOfTime, time_limit

IMPORT_LIMIT = 30.0


@dataclass(frozen=True)
class Scenario:
    fact: Fact
    path: Path
    name: str
    """Its path as documents show it, which says nothing about the machine."""
    source: PythonFile
    """As it was loaded: the file may be edited while a run goes on."""
    built_in: bool = False

    @cached_property
    def text(self) -> FactText:
        fact = self.fact
        cases: dict[str, CaseText] = {}
        for case in fact.cases:
            if case.name not in cases:
                code = self.source.fingerprint(case.function)
                cases[case.name] = CaseText(case.name, case.claim, [], code, list(case.answers))
            cases[case.name].ids.append(case.id)
        prose = (fact.method, fact.mechanism, fact.incident, fact.not_measured)
        return FactText(fact.number, fact.title, fact.agent, self.name, *prose, list(cases.values()))

    def code(self, case: Case) -> str:
        return next((one.code for one in self.text.cases if one.name == case.name), "")


def load_scenario(path: Path, name: str) -> Scenario | None:
    """The file's one `Fact`. Its folder acts as a package, so `from ._shared import …` works."""
    package_name = f"tuilab_scenarios_{hashlib.sha256(bytes(path.parent)).hexdigest()[:12]}"
    if package_name not in sys.modules:
        sys.modules[package_name] = ModuleType(package_name)
        sys.modules[package_name].__path__ = [str(path.parent)]
        sys.path.append(str(path.parent))
        load_helpers_in(path.parent)
    loader = ScenarioLoader(f"{package_name}.{path.stem.replace('.', '_')}", str(path))
    # The stubs still ask for `load_module`, which Python has dropped.
    spec = importlib.util.spec_from_loader(loader.name, loader)  # type: ignore[arg-type]
    assert spec is not None
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    try:
        with redirect_stdout(sys.stderr), time_limit(IMPORT_LIMIT):
            content = path.read_bytes()
            loader.exec_module(module)
    except (Exception, SystemExit, OutOfTime) as problem:
        line = problem.lineno if isinstance(problem, SyntaxError) else line_in(path, problem)
        raise UsageError(f"{name}:{line or 1} does not import: {describe(problem)}") from None
    facts = {id(value): value for value in vars(module).values() if isinstance(value, Fact)}
    if len(facts) > 1:
        raise UsageError(f"{name} has {len(facts)} facts; a scenario file has one")
    built_in = path.is_relative_to(BUILT_IN / "scenarios")
    return Scenario(facts.popitem()[1], path, name, PythonFile(path, content), built_in) if facts else None


def line_in(path: Path, problem: BaseException) -> int | None:
    """The innermost line of this file that the problem passed through."""
    frames = traceback.walk_tb(problem.__traceback__)
    return next(reversed([line for frame, line in frames if frame.f_code.co_filename == str(path)]), None)


def describe(problem: BaseException) -> str:
    if isinstance(problem, TuilabError | OutOfTime):
        return str(problem)
    return f"{type(problem).__name__}: {problem.msg if isinstance(problem, SyntaxError) else problem}"
