"""The pytest plugin: its options, hooks and fixtures.

pytest imports this for every project in the environment, so the rest of tuilab loads only on first use.
`lazy` imports would not do: pytest reads every name of a plugin, and the signature of each fixture.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from tuilab import job_log

if TYPE_CHECKING:
    from tuilab.agents.build import Build
    from tuilab.lab.lab import Lab
    from tuilab.pytest_plugin.snapshots import ScreenSnapshot
    from tuilab.terminal.terminal import Terminal


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("tuilab").addoption
    add(
        "--tuilab-agent",
        action="append",
        default=[],
        metavar="NAME[@RELEASE]",
        help="What scenarios and the `lab` fixture run on, as in `tuilab run --agent`. May be repeated.",
    )
    add("--tuilab-bin", type=Path, metavar="PATH", help="Your own build of the one --tuilab-agent.")
    add(
        "--tuilab-terminal",
        action="append",
        default=[],
        type=str.lower,
        metavar="NAME",
        help="The terminal that scenarios and the `lab` fixture run in. May be repeated.",
    )
    add("--tuilab-trials", type=int, default=1, metavar="N", help="Run each case of a scenario N times.")
    add(
        "--tuilab-strict",
        action="store_true",
        help="Fail on `known-fault`, `recorded` and a new `unsupported` too.",
    )
    add(
        "--tuilab-out", type=Path, metavar="DIR", help="Keep the scenarios' results, for `tuilab accept DIR`."
    )
    add("--tuilab-update", action="store_true", help="Write screen snapshots instead of comparing them.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "tuilab(*agents, time_limit=): what the `lab` fixture runs this test on, and its seconds",
    )
    config.addinivalue_line("markers", "tuilab_case: a case of a tuilab scenario")
    config.addinivalue_line("markers", "tuilab_smoke: a case that `tuilab run --smoke` runs")
    if config.option.tuilab_trials < 1:
        raise pytest.UsageError("--tuilab-trials must be 1 or more")
    if config.option.tuilab_bin and len(config.option.tuilab_agent) != 1:
        raise pytest.UsageError("--tuilab-bin is a build of one agent; name it with one --tuilab-agent")
    if config.option.tuilab_terminal:
        from tuilab.terminal.kinds import TERMINALS

        if unknown := set(config.option.tuilab_terminal) - set(TERMINALS):
            raise pytest.UsageError(
                f"--tuilab-terminal is one of {', '.join(TERMINALS)}, not {min(unknown)!r}"
            )
    if job_log.is_read_by_a_runner():
        from tuilab.pytest_plugin.runner_pause import RunnerPause

        config.pluginmanager.register(RunnerPause())
    config.pluginmanager.register(_NothingMeasured())
    if not hasattr(config, "workerinput") and not config.option.tuilab_out:
        config.pluginmanager.register(_TraceKeeper(config))
    if config.option.tuilab_out:
        from tuilab.pytest_plugin.recorder import Recorder, Sender

        config.pluginmanager.register(Sender() if hasattr(config, "workerinput") else Recorder(config))


class _TraceKeeper:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "tuilab_traces"):
            from tuilab.pytest_plugin.traces import keep_traces

            keep_traces(self._config, report)


class _NothingMeasured:
    """A session in which every test was an `unsupported` case ends as one with no tests does."""

    def __init__(self) -> None:
        self._unsupported: set[bool] = set()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            is_skipped = report.skipped and not hasattr(report, "wasxfail")
            self._unsupported.add(is_skipped and "tuilab_case" in report.keywords)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._unsupported == {True} and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    from tuilab.pytest_plugin.discovery import is_named_as_a_test, is_scenario

    others = yield
    if not is_scenario(file_path, parent.session):
        return others
    from tuilab.pytest_plugin.scenarios import ScenarioFile

    # pytest would import a file named on its command line, and fail on a scenario's relative imports.
    kept = others if is_named_as_a_test(file_path, parent.config) else []
    return [*kept, ScenarioFile.from_parent(parent, path=file_path)]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    # Not "lab": a project may have a fixture of its own by that name.
    if "tuilab_build" in metafunc.fixturenames:
        from tuilab.pytest_plugin.planning import builds_for

        metafunc.parametrize("tuilab_build", builds_for(metafunc.definition), indirect=True)
    if "tuilab_terminal" in metafunc.fixturenames and (terminals := metafunc.config.option.tuilab_terminal):
        metafunc.parametrize("tuilab_terminal", list(dict.fromkeys(terminals)))


@pytest.fixture
def tuilab_terminal() -> str:
    """The name of the terminal that `lab` runs in."""
    from tuilab.terminal.kinds import DEFAULT_TERMINAL

    return DEFAULT_TERMINAL


@pytest.fixture
def tuilab_build(request: pytest.FixtureRequest) -> Build:
    """The agent and release that `lab` runs."""
    build: Build | Exception = request.param
    if isinstance(build, Exception):
        pytest.fail(str(build), pytrace=False)
    return build


@pytest.fixture
def lab(request: pytest.FixtureRequest, tuilab_build: Build, tuilab_terminal: str) -> Iterator[Lab]:
    """What a scenario's case is handed. The test runs once for each chosen agent and release."""
    from tuilab.lab.lab import Lab
    from tuilab.pytest_plugin.evidence import LabWitness, listening
    from tuilab.pytest_plugin.limits import Limits

    with Lab(tuilab_build, terminal=tuilab_terminal) as opened, listening(request.config, LabWitness(opened)):
        request.config.pluginmanager.register(limits := Limits())
        yield opened
        request.config.pluginmanager.unregister(limits)


@pytest.fixture
def terminal(request: pytest.FixtureRequest) -> Iterator[Callable[..., Terminal]]:
    """Starts a program, with the arguments of `tuilab.Terminal`, and closes it after the test."""
    from tuilab.pytest_plugin.evidence import TerminalWitness, listening

    with TerminalWitness() as witness, listening(request.config, witness):
        yield witness.start


@pytest.fixture
def screen_snapshot(request: pytest.FixtureRequest) -> ScreenSnapshot:
    """Waits until a terminal shows the screen that `--tuilab-update` saved for this test."""
    from tuilab.pytest_plugin.snapshots import ScreenSnapshot

    return ScreenSnapshot(request.node, request.config.option.tuilab_update)
