"""Which builds a test runs on. `tuilab run`'s own planner decides."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

from tuilab.agents.build import Build, NotInstalled
from tuilab.agents.registry import DEFAULT_AGENT, split_agent
from tuilab.errors import TuilabError
from tuilab.install.releases import select_releases
from tuilab.places import find_lab
from tuilab.runner.catalog import Catalog
from tuilab.runner.plan import Planner

_PLANNERS = pytest.StashKey[dict[tuple[Path | None, tuple[str, ...]], Planner]]()


def planner_for(config: pytest.Config, path: Path, agents: Sequence[str]) -> Planner:
    """One for each lab, so that a release is looked up, and a build is hashed, once."""
    planners = config.stash.setdefault(_PLANNERS, {})
    key = (find_lab(path.parent), tuple(agents))
    if key not in planners:
        planners[key] = Planner(
            Catalog(path.parent), agents, config.option.tuilab_bin, terminals=config.option.tuilab_terminal
        )
    return planners[key]


def is_among(planner: Planner, agent: str, others: Sequence[str]) -> bool:
    """Whatever their releases, and however each is spelt."""
    first, *rest = (planner.adapter(split_agent(one)[0]).name for one in (agent, *others))
    return first in rest


def build_id(build: Build) -> str:
    """With no `@`, which `-k` cannot take."""
    return f"{build.adapter.name}-{build.release}"


def builds_for(test: pytest.Item) -> list[Any]:
    """The parameters of a test that uses `lab`. A problem is one too, and stops that test alone."""
    asked = test.config.option.tuilab_agent
    marker = test.get_closest_marker("tuilab")
    marked = (
        [*marker.args, *(one for name, one in marker.kwargs.items() if name != "time_limit")]
        if marker
        else []
    )
    try:
        planner = planner_for(test.config, test.path, asked or marked)
        chosen = asked or marked or planner.catalog.settings.agents or [DEFAULT_AGENT]
        fitting = [one for one in chosen if not marked or is_among(planner, one, marked)]
        builds = {build_id(build): build for agent in fitting for build in _builds(test, planner, agent)}
    except TuilabError as problem:
        if isinstance(problem, NotInstalled) and not asked:
            return [_skipped(str(problem), "not-installed")]
        return [pytest.param(problem, id="no-agent")]
    parameters = [pytest.param(build, id=name) for name, build in builds.items()]
    return parameters or [_skipped(f"it is about {', '.join(marked)}", "other-agent")]


def _builds(test: pytest.Item, planner: Planner, agent: str) -> list[Build]:
    name, at, releases = split_agent(agent)
    if not at:
        return [planner_for(test.config, test.path, [name]).only_build()]
    adapter = planner.adapter(name)
    return [Build(adapter, release) for release in select_releases(adapter, releases)]


def _skipped(reason: str, name: str) -> Any:
    return pytest.param(None, id=name, marks=pytest.mark.skip(reason=reason))
