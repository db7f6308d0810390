"""The folder that one `tuilab run` writes to. An interrupted run goes on in its own."""

import hashlib
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from tuilab.errors import UsageError
from tuilab.files import is_current, write_files
from tuilab.places import LAB_FILE, cache_folder
from tuilab.results.store import Store
from tuilab.runner.case import Measurement

RUNS_KEPT = 30
_MARK = ".tuilab-run"
_UNFINISHED = ".unfinished"


def runs_folder(lab_root: Path | None) -> Path:
    return lab_root / ".tuilab" / "runs" if lab_root else cache_folder() / "runs"


def last_run(lab_root: Path | None) -> Path:
    pointer = runs_folder(lab_root) / "last"
    if not pointer.is_symlink():
        raise UsageError("there is no run yet; `tuilab run` makes one")
    return pointer.resolve()


def make_last(lab_root: Path | None, folder: Path) -> None:
    pointer = runs_folder(lab_root) / f".last-{secrets.token_hex(4)}"
    pointer.symlink_to(folder.resolve())
    pointer.replace(pointer.with_name("last"))


def open_run(folder: Path) -> Store:
    store = Store(folder)
    if not store.numbers():
        raise UsageError(f"{folder} holds no results of a run")
    return store


def fingerprint(measurements: Sequence[Measurement], trials: int) -> str:
    """Equal for two runs of the same cases, from the same scenario text, on the same builds."""
    digest = hashlib.sha256(repr((trials, sorted(one.key for one in measurements))).encode())
    for folder in sorted({one.scenario.path.parent for one in measurements}):
        for path in sorted(folder.glob("[!.]*.py")):
            digest.update(path.read_bytes())
    digest.update(b"".join(sorted({one.build.adapter.definition for one in measurements})))
    return digest.hexdigest()


@contextmanager
def run_folder(lab_root: Path | None, out: Path | None, plan: str | None) -> Iterator[Store]:
    """Its results are those that an interrupted run of the same plan finished."""
    plan = plan or secrets.token_hex()
    runs = runs_folder(lab_root)
    runs.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        folder = _claim_given(out, plan, stack) if out else _claim_default(runs, plan, stack)
        write_files({folder / _UNFINISHED: plan.encode()})
        yield Store(folder)
        (folder / _UNFINISHED).unlink()
        _prune(runs)


def _prune(runs: Path) -> None:
    # By their last change, since a long run began before many that have ended. Another run may prune too.
    with suppress(FileNotFoundError):
        for old in sorted(runs.glob("[0-9]*"), key=lambda folder: folder.stat().st_mtime)[:-RUNS_KEPT]:
            with suppress(Timeout), _lock(old):
                shutil.rmtree(old, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / ".lock", blocking=False)


def _was_interrupted(folder: Path, plan: str) -> bool:
    return is_current(folder / _UNFINISHED, plan.encode())


def _claim_default(runs: Path, plan: str, stack: ExitStack) -> Path:
    for folder in sorted(runs.glob("[0-9]*"), reverse=True):
        if _was_interrupted(folder, plan):
            with suppress(Timeout):
                stack.enter_context(_lock(folder))
                return folder
    return _claim_given(runs / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}", plan, stack)


def _claim_given(folder: Path, plan: str, stack: ExitStack) -> Path:
    if (folder / LAB_FILE).exists():
        raise UsageError(f"{folder} is a lab, whose record only `accept` writes; choose another --out")
    outputs = [folder / name for name in ("facts", "screens", "cells")]
    if not (folder / _MARK).exists() and any(path.exists() for path in outputs):
        raise UsageError(
            f"{folder} has a facts, screens or cells folder that no run made; choose another --out"
        )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        stack.enter_context(_lock(folder))
    except Timeout:
        raise UsageError(f"another run is writing to {folder}") from None
    (folder / _MARK).touch()
    if not _was_interrupted(folder, plan):
        for path in outputs:
            shutil.rmtree(path, ignore_errors=True)
    return folder
