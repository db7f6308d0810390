"""A trace travels on its test's report, so those of xdist workers on other machines arrive too."""

import os
from pathlib import Path

import msgspec
import pytest

from tuilab.files import write_files
from tuilab.results.trace import Trace, cast_name

_ATTRIBUTE = "tuilab_traces"
_OWN_FOLDER = Path(".tuilab", "pytest")


def name_for(report: pytest.TestReport, words: str, identity: str) -> str:
    """A test with both fixtures has two traces."""
    earlier = len(getattr(report, _ATTRIBUTE, {}))
    return cast_name(words + "-and" * earlier, identity)


def attach(report: pytest.TestReport, name: str, trace: Trace) -> None:
    attached = getattr(report, _ATTRIBUTE, {})
    setattr(report, _ATTRIBUTE, attached | {name: msgspec.json.encode(trace).decode()})


def files_in(report: pytest.TestReport, folder: Path) -> dict[Path, bytes]:
    """They are taken off the report, which pytest keeps to the end."""
    files: dict[Path, bytes] = {}
    for name, encoded in vars(report).pop(_ATTRIBUTE, {}).items():
        files |= msgspec.json.decode(encoded, type=Trace).files(folder / name)
    return files


def shown_path(config: pytest.Config, name: str) -> str:
    """From where pytest was started, which keeps the machine's own paths out of JUnit."""
    here, out = config.invocation_params.dir, config.option.tuilab_out
    return os.path.relpath((here / out if out else config.rootpath / _OWN_FOLDER) / name, here)


def keep_traces(config: pytest.Config, report: pytest.TestReport) -> None:
    """For a session with no `--tuilab-out`. A test's trace replaces its last one."""
    folder = config.rootpath / _OWN_FOLDER
    try:
        write_files({folder / ".gitignore": b"*\n"} | files_in(report, folder))
    except OSError as problem:
        # An error in this hook would end the whole session.
        report.sections.append(("tuilab: trace", f"it could not be written: {problem}"))
