"""Decides which case runs on which build."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tuilab.agents.adapter import Adapter
from tuilab.agents.build import Build, NotInstalled, default_build, own_build, split_build
from tuilab.agents.registry import adapter_for
from tuilab.errors import UsageError
from tuilab.install.releases import release_order, select_releases
from tuilab.runner.case import Measurement
from tuilab.runner.catalog import Catalog, Selection
from tuilab.runner.scenario import Scenario
from tuilab.terminal.kinds import DEFAULT_TERMINAL


@dataclass
class Planner:
    catalog: Catalog
    agents: Sequence[str] = ()
    """Each as `NAME` or `NAME@RELEASES`."""
    binary: Path | None = None
    live: bool = False
    every_release: bool = False
    """Run each accepted release, not only the newest."""
    terminals: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._adapters: dict[str, Adapter] = {}
        self._default_builds: dict[str, Build | NotInstalled] = {}
        self._asked: dict[str, list[str]] = {}
        for argument in self.agents:
            name, at, releases = split_build(argument, self.binary)
            adapter = self.adapter(name)
            self._asked.setdefault(adapter.name, []).extend(
                select_releases(adapter, releases) if at else [""]
            )

    def adapter(self, name: str) -> Adapter:
        if name not in self._adapters:
            adapter = adapter_for(name, self.catalog.root)
            self._adapters[name] = self._adapters.setdefault(adapter.name, adapter)
        return self._adapters[name]

    def plan(self, selection: Selection, named: Container[Path] = ()) -> list[Measurement]:
        if self.live and not (selection := [(scenario, case) for scenario, case in selection if case.live]):
            raise UsageError("none of these cases is marked `live=True`, as fit for the real service")
        scenarios = {scenario.path: scenario for scenario, _ in selection}
        agents = {path: self._agents_of(scenario) for path, scenario in scenarios.items()}
        names = sorted({name for some in agents.values() for name in some})
        if scenarios and not names:
            about = sorted({scenario.fact.agent or "" for scenario in scenarios.values()})
            raise UsageError(f"these facts are about {', '.join(about)}, not {', '.join(self._asked)}")
        if left_out := [one for path, one in scenarios.items() if not agents[path]]:
            self._leave_out(left_out, named)
        if self.binary and len(names) > 1:
            raise UsageError(f"--bin is a build of one agent; choose among {', '.join(names)} with --agent")
        builds = {
            path: [
                build for name in some for build in self._builds(scenarios[path], name, alone=len(names) == 1)
            ]
            for path, some in agents.items()
        }
        planned = (
            Measurement(one, case, build, self.live, terminal=terminal)
            for one, case in selection
            for build in builds[one.path]
            for terminal in self.terminals or [DEFAULT_TERMINAL]
        )
        return list({measurement.key: measurement for measurement in planned}.values())

    def only_build(self) -> Build:
        """For a command that works on one release of one agent, and on no fact."""
        ((name, releases),) = self._asked.items()
        if len(releases) > 1:
            raise UsageError(f"choose one release of {name}, not {len(releases)}")
        return Build(self.adapter(name), releases[0]) if releases[0] else self._find_build(self.adapter(name))

    def _leave_out(self, scenarios: Sequence[Scenario], named: Container[Path]) -> None:
        """A folder may hold facts about other agents. A fact that was asked for by itself has to run."""
        asked = ", ".join(self._asked)
        for scenario in scenarios:
            if scenario.path in named:
                raise UsageError(f"fact {scenario.fact.number} is about {scenario.fact.agent}, not {asked}")
        self.notes.append(f"Left out, as they are not about {asked}: {len(scenarios)} of the facts.")

    def _agents_of(self, scenario: Scenario) -> list[str]:
        if agent := scenario.fact.agent:
            name = self.adapter(agent).name
            return [name] if name in self._asked or not self._asked else []
        measured = sorted({result.agent for result in self.catalog.accepted(scenario)})
        if (
            agents := list(self._asked)
            or [self.adapter(one).name for one in self.catalog.settings.agents]
            or measured
        ):
            return agents
        raise UsageError(f"fact {scenario.fact.number} runs on any agent; choose one with --agent")

    def _builds(self, scenario: Scenario, name: str, alone: bool) -> list[Build]:
        adapter = self.adapter(name)
        if self.live and not adapter.has_login:
            raise UsageError(f"--live does not work with {adapter.title}")
        builds: list[Build] = []
        for release in self._asked.get(name, [""]):
            if release:
                builds.append(Build(adapter, release))
            elif not self.binary and (accepted := self._accepted_releases([scenario], name)):
                builds += [Build(adapter, one) for one in (accepted if self.every_release else accepted[-1:])]
            elif isinstance(build := self._default_build(adapter), Build):
                builds.append(build)
            elif alone or name in self._asked:
                raise build
        return builds

    def _accepted_releases(self, scenarios: Sequence[Scenario], name: str) -> list[str]:
        results = (result for scenario in scenarios for result in self.catalog.accepted(scenario))
        return sorted(
            {one.release for one in results if one.agent == name and not one.series.is_own_build},
            key=release_order,
        )

    def _default_build(self, adapter: Adapter) -> Build | NotInstalled:
        if adapter.name not in self._default_builds:
            try:
                self._default_builds[adapter.name] = self._find_build(adapter)
            except NotInstalled as missing:
                self._default_builds[adapter.name] = missing
                self.notes.append(f"{missing}. Its facts are left out, and their accepted results stay.")
        return self._default_builds[adapter.name]

    def _find_build(self, adapter: Adapter) -> Build:
        return own_build(adapter, self.binary) if self.binary else default_build(adapter, self.catalog.root)


def shard_of(measurements: Sequence[Measurement], part: int, parts: int) -> list[Measurement]:
    """Neighbours share a build, so that each machine installs few releases."""
    ordered = sorted(measurements, key=lambda one: (one.build.adapter.name, release_order(one.build.release)))
    mine = {one.key for one in ordered[len(ordered) * (part - 1) // parts : len(ordered) * part // parts]}
    return [one for one in measurements if one.key in mine]
