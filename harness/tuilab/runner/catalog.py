"""The facts that can be run from a folder: its lab's own, and the built-in ones."""

import difflib
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from tuilab.errors import UsageError
from tuilab.files import read_toml
from tuilab.lab.fact import Case
from tuilab.places import BUILT_IN, LAB_FILE, find_lab
from tuilab.results.judge import baseline_for, judge
from tuilab.results.result import FactText, Key, Result
from tuilab.results.store import Store
from tuilab.runner.scenario import Scenario, load_scenario

Selection = list[tuple[Scenario, Case]]
_Index = tuple[dict[str, Scenario], dict[Path, UsageError]]


class LabSettings(msgspec.Struct, forbid_unknown_fields=True):
    agents: list[str] = []
    """What a fact with no agent of its own runs on, when `--agent` is not given."""
    compare_records: bool = True
    """False for a lab whose driver reads none, so that only the records that a case claims count."""

    def comparable(self, result: Result) -> Result:
        return result if self.compare_records else result.with_any_records()


class Catalog:
    def __init__(self, start: Path | None = None) -> None:
        self.root = find_lab(start or Path.cwd())
        self.settings = read_toml(self.root / LAB_FILE, LabSettings) if self.root else LabSettings()
        self._roots = list(dict.fromkeys(root for root in (self.root, BUILT_IN) if root))
        self._loaded: dict[Path, Scenario | None] = {}
        self._indexes: dict[Path, _Index] = {}
        self._accepted: dict[tuple[Path, str], list[Result]] = {}
        self._by_case: dict[Path, dict[str, list[Result]]] = {}

    def lab_root(self) -> Path:
        if not self.root:
            raise UsageError(f"no {LAB_FILE} in this folder or above it; make a lab with `tuilab init`")
        return self.root

    @cached_property
    def own(self) -> dict[str, Scenario]:
        """The lab's own facts, or with no lab the built-in ones."""
        return self._numbered(_files(self._roots[0] / "scenarios"))

    @cached_property
    def everything(self) -> dict[str, Scenario]:
        return dict(sorted((self._numbered(_files(BUILT_IN / "scenarios")) | self.own).items()))

    def select(self, arguments: Sequence[str]) -> Selection:
        chosen: dict[tuple[str, str], tuple[Scenario, Case]] = {}
        if arguments:
            wanted = [
                (one, case)
                for fact, _, case in (a.partition("::") for a in arguments)
                for one in self._find(fact)
            ]
        else:
            wanted = [(scenario, "") for scenario in (self.own or self.everything).values()]
        self._numbered(scenario.path for scenario, _ in wanted)
        for scenario, name in wanted:
            chosen |= {(scenario.fact.number, case.id): (scenario, case) for case in _cases(scenario, name)}
        return list(chosen.values())

    def named(self, arguments: Sequence[str]) -> set[Path]:
        """The scenarios that are selected by their number or their file, and not as part of a folder."""
        facts = (argument.partition("::")[0] for argument in arguments)
        return {
            one.path for fact in facts for one in self._find(fact) if fact.isdecimal() or Path(fact).is_file()
        }

    def __contains__(self, number: object) -> bool:
        stored = any(store.has(str(number)) for store in self.stores())
        return stored or self._by_number(str(number)) is not None

    def current(self, stored: FactText) -> FactText | None:
        """A fact's words as its scenario file has them now. None if that is out of reach."""
        scenario = self._by_number(stored.number)
        if scenario and self._is_borrowed(scenario) and scenario.name != stored.scenario:
            scenario = None
        # A file elsewhere in the lab, which was run by its path.
        if scenario is None and self.root:
            path = (self.root / stored.scenario).resolve()
            scenario = self.load(path) if path.is_relative_to(self.root) and path.is_file() else None
        if scenario is None or scenario.fact.number != stored.number:
            return None
        return msgspec.structs.replace(
            scenario.text.succeeding(stored), in_reach=not self._is_borrowed(scenario)
        )

    def _is_borrowed(self, scenario: Scenario) -> bool:
        """A built-in one in a user's lab, which a later tuilab may move or drop."""
        return scenario.built_in and self.root not in (BUILT_IN, None)

    def accepted(self, scenario: Scenario) -> list[Result]:
        """A fact's baselines, without their screens. The lab's own come last, and so win."""
        number = scenario.fact.number
        roots = [root for root in reversed(self._roots) if self._is_book_of(root, scenario)]
        for root in roots:
            if (root, number) not in self._accepted:
                self._accepted[root, number] = [
                    msgspec.structs.replace(one.without_step_screens(), screens=[])
                    for one in Store(root).results(number)
                ]
        return [result for root in roots for result in self._accepted[root, number]]

    def baseline(self, scenario: Scenario, key: Key, like: Result | None = None) -> Result | None:
        """With `like`, a new result, a case that was renamed is found by its code or by what it looks at."""
        if scenario.path not in self._by_case:
            by_case = self._by_case[scenario.path] = {}
            for result in self.accepted(scenario):
                by_case.setdefault(result.case_id, []).append(result)
        by_case = self._by_case[scenario.path]
        if (baseline := baseline_for(key, by_case.get(key.case, []))) or like is None:
            return baseline
        gone = by_case.keys() - set(scenario.text.case_ids)
        return baseline_for(
            key, (one for case in sorted(gone) for one in by_case[case] if _is_renamed(one, like))
        )

    def judged(self, scenario: Scenario, result: Result) -> Result:
        return judge(result, self.baseline(scenario, result.key, result))

    def _is_book_of(self, root: Path, scenario: Scenario) -> bool:
        """A file that only shares its number with a fact must not borrow that fact's results."""
        store, number = Store(root), scenario.fact.number
        if not store.has(number) or not (root == self.root or scenario.built_in):
            return False
        return (
            scenario.path.is_relative_to(root / "scenarios") or store.text(number).scenario == scenario.name
        )

    def check_claim_to_number(self, text: FactText) -> None:
        """Refuse a run of another file under the number of one of the lab's own facts."""
        own = self._by_number(text.number)
        is_own = own is not None and own.path.is_relative_to(self.lab_root())
        if own and is_own and own.name != text.scenario and not text.scenario.startswith("scenarios/"):
            raise UsageError(f"{own.name} and {text.scenario} are both fact {text.number}; renumber one")

    def stores(self) -> list[Store]:
        return [Store(root) for root in self._roots]

    def load(self, path: Path) -> Scenario | None:
        path = path.resolve()
        if path not in self._loaded:
            root = next((root for root in self._roots if path.is_relative_to(root)), None)
            name = path.relative_to(root).as_posix() if root else path.name
            self._loaded[path] = load_scenario(path, name)
        return self._loaded[path]

    def _find(self, argument: str) -> list[Scenario]:
        if argument.isdecimal():
            if scenario := self._by_number(f"{int(argument):03d}"):
                return [scenario]
            raise UsageError(f"there is no fact {argument}; `tuilab list` shows the facts")
        folders = [root / "scenarios" / name for name in (argument, argument.lower()) for root in self._roots]
        for path in (*folders, Path(argument)):
            if argument and path.exists():
                if scenarios := self._numbered(_files(path) if path.is_dir() else [path]):
                    return list(scenarios.values())
                raise UsageError(f"{argument} has no scenario: nothing in it makes a `Fact`")
        names = sorted({path.name for root in self._roots for path in root.glob("scenarios/[a-z]*/")})
        raise UsageError(
            f"{argument!r} is not a fact's number, a file, or a folder of scenarios ({', '.join(names)})"
        )

    def _by_number(self, number: str) -> Scenario | None:
        for root in self._roots:
            if root not in self._indexes:
                self._indexes[root] = self._index(root)
            numbered, broken = self._indexes[root]
            for path, problem in broken.items():
                # A broken file that is named after another fact is not in the way of this one.
                if not (named := re.match(r"\d+", path.name)) or int(named[0]) == int(number):
                    raise problem
            if number in numbered:
                return numbered[number]
        return None

    def _index(self, root: Path) -> _Index:
        sound, broken = [], {}
        for path in _files(root / "scenarios"):
            try:
                self.load(path)
                sound.append(path)
            except UsageError as problem:
                broken[path] = problem
        return self._numbered(sound), broken

    def _numbered(self, paths: Iterable[Path]) -> dict[str, Scenario]:
        numbered: dict[str, Scenario] = {}
        for scenario in filter(None, map(self.load, paths)):
            other = numbered.setdefault(scenario.fact.number, scenario)
            if other is not scenario:
                raise UsageError(f"{other.name} and {scenario.name} are both fact {scenario.fact.number}")
        return dict(sorted(numbered.items()))


def _is_renamed(old: Result, new: Result) -> bool:
    names = [[*(step.name for step in one.steps), *one.observed, *one.rates] for one in (old, new)]
    same_case = old.code == new.code != "" or names[0] == names[1] != []
    return same_case and list(old.params.values()) == list(new.params.values())


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.py") if not path.name.startswith(("_", ".", "conftest")))


def _cases(scenario: Scenario, name: str) -> list[Case]:
    fact = scenario.fact
    if not fact.cases:
        raise UsageError(f"{scenario.name} has no case; mark a function with @fact.case")
    if cases := [case for case in fact.cases if name in ("", case.name, case.id)]:
        return cases
    names = list(dict.fromkeys(case.id if "[" in name else case.name for case in fact.cases))
    nearest = difflib.get_close_matches(name, names, n=12, cutoff=0)
    raise UsageError(f"fact {fact.number} has no case {name!r}; it has {', '.join(nearest)}")
