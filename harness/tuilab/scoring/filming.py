"""Plans the sessions for some releases, and records them side by side."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import zip_longest
from pathlib import Path

import msgspec

from tuilab.agents.build import Build, named_build
from tuilab.agents.registry import adapter_for, split_agent
from tuilab.errors import UsageError
from tuilab.files import write_files
from tuilab.install.releases import select_releases
from tuilab.places import BUILT_IN, find_lab
from tuilab.scoring.frames import Recording
from tuilab.scoring.scenes import record
from tuilab.scoring.variations import Variation, variations

PlannedSession = tuple[Build, Variation]


def builds_of(arguments: Sequence[str], binary: Path | None) -> list[Build]:
    """Each argument is `NAME` or `NAME@RELEASES`."""
    if binary and len(arguments) > 1:
        raise UsageError("--bin is a build of one agent")
    builds = []
    for argument in arguments:
        name, at, releases = split_agent(argument)
        if at and not binary:
            adapter = adapter_for(name, find_lab(Path.cwd()))
            builds += [Build(adapter, release) for release in select_releases(adapter, releases)]
        else:
            builds.append(named_build(argument, binary))
    return builds


def plan_sessions(builds: Sequence[Build], seed: int, most: int | None) -> list[PlannedSession]:
    """`most` is for each agent. The agents take turns, so that a run that is cut short has some of each."""
    by_agent = []
    for adapter in {build.adapter.name: build.adapter for build in builds}.values():
        releases = {build.release: build for build in builds if build.adapter.name == adapter.name}
        drawn = variations(adapter, list(releases), seed)[:most]
        by_agent.append([(releases[one.release], one) for one in drawn])
    return [session for turn in zip_longest(*by_agent) for session in turn if session]


def record_sessions(sessions: Sequence[PlannedSession], jobs: int, out: Path | None) -> Iterator[Recording]:
    """Each is saved as soon as it ends."""
    screens = {name: _known_screens(name) for name in {build.adapter.name for build, _ in sessions}}
    pool = ThreadPoolExecutor(jobs)
    try:
        pending = [pool.submit(record, build, one, screens[build.adapter.name]) for build, one in sessions]
        for done in as_completed(pending):
            recording = done.result()
            if out:
                write_files({recording.path_in(out): msgspec.json.encode(recording)})
            yield recording
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _known_screens(agent: str) -> list[str]:
    return [path.read_text("utf-8") for path in sorted((BUILT_IN / "screens" / agent).glob("*.txt"))]
