"""The folder that one `tuilab run` writes to. An interrupted run goes on in its own."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from tuilab.errors import UsageError
from tuilab.files import can_write_in, is_current, leftovers, write_files
from tuilab.places import LAB_FILE, cache_folder
from tuilab.results.generated import checksum, is_untouched, noted_in_book, noted_in_list
from tuilab.results.store import Store
from tuilab.results.trace import TRACES
from tuilab.runner.case import Measurement

RUNS_KEPT = 30
CELLS = "cells"
_MARK = ".tuilab-run"
_UNFINISHED = ".unfinished"


class RunFolder(Store):
    """Its mark lists what runs wrote to it. All else in it is the user's, and so is what was edited."""

    @property
    def is_finished(self) -> bool:
        return not (self.root / _UNFINISHED).exists()

    def write(self, files: Mapping[Path, bytes]) -> None:
        """Noted first, so that a kill leaves no file unaccounted for."""
        self.make_sure_of_room(path for path, content in files.items() if not is_current(path, content))
        self._note({path: checksum(content) for path, content in files.items()})
        write_files(files)

    def is_users(self, path: Path) -> bool:
        return path.exists() and not is_untouched(path, self._written)

    def make_sure_of_room(self, paths: Iterable[Path]) -> None:
        if theirs := next(filter(self.is_users, paths), None):
            raise UsageError(f"{theirs} was made or edited by hand; move it, or choose another --out")

    def clear(self, *, cells: bool) -> None:
        """An exploration's cells are scenarios, which the run that takes its place may be running."""
        paths = {path for path, _ in self._written if cells or path.parent != self.root / CELLS}
        gone = [path for path in paths if is_untouched(path, self._written)]
        for path in (
            *gone,
            *(one for name in ("facts", "screens", TRACES) for one in leftovers(self.root / name)),
        ):
            path.unlink(missing_ok=True)
        folders = {folder for path in paths for folder in path.parents if self.root in folder.parents}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        kept = {path: noted for path, noted in self._written if path.exists()}
        self._written.clear()
        self._note(kept, "wb")

    @cached_property
    def _written(self) -> set[tuple[Path, str]]:
        mark = self.root / _MARK
        if not mark.exists():
            return set()
        if not (lines := mark.read_bytes().splitlines()):
            # A run of format 1 listed nothing.
            results = {(path, checksum(path.read_bytes())) for path in self.folder.glob("[0-9]*/*.json")}
            return {*noted_in_book(self.root), *results}
        written = set()
        for line in lines:
            with suppress(msgspec.DecodeError):  # A kill cut it short, before its files were written.
                written |= noted_in_list(self.root, msgspec.json.decode(line, type=dict[str, str]))
        return written

    def _note(self, checksums: Mapping[Path, str], mode: str = "ab") -> None:
        self._written.update(checksums.items())
        names = {path.relative_to(self.root).as_posix(): noted for path, noted in checksums.items()}
        with (self.root / _MARK).open(mode) as mark:
            mark.write(b"\n" + msgspec.json.encode(names))


def runs_folder(lab_root: Path | None) -> Path:
    if lab_root is None:
        return cache_folder() / "runs"
    own = lab_root / ".tuilab" / "runs"
    return own if can_write_in(own) else cache_folder() / f"runs-{checksum(bytes(lab_root))}"


def last_run(lab_root: Path | None) -> Path:
    pointer = runs_folder(lab_root) / "last"
    if not pointer.is_symlink():
        raise UsageError("there is no run yet; `tuilab run` makes one")
    return pointer.resolve()


def make_last(lab_root: Path | None, folder: Path) -> None:
    pointer = runs_folder(lab_root) / f".last-{secrets.token_hex(4)}"
    pointer.parent.mkdir(parents=True, exist_ok=True)
    pointer.symlink_to(folder.resolve())
    pointer.replace(pointer.with_name("last"))


def open_run(folder: Path) -> RunFolder:
    store = RunFolder(folder)
    if not store.numbers():
        raise UsageError(f"{folder} holds no results of a run")
    return store


def plan_digest(measurements: Sequence[Measurement], trials: int) -> str:
    """Equal for two runs of the same cases, from the same scenario text, on the same builds."""
    digest = hashlib.sha256(repr((trials, sorted(one.key for one in measurements))).encode())
    for folder in sorted({one.scenario.path.parent for one in measurements}):
        for path in sorted(folder.glob("[!.]*.py")):
            digest.update(path.read_bytes())
    digest.update(b"".join(sorted({one.build.adapter.definition for one in measurements})))
    return digest.hexdigest()


@contextmanager
def run_folder(lab_root: Path | None, out: Path | None, plan: str | None) -> Iterator[RunFolder]:
    """Its results are those that an interrupted run of the same plan finished."""
    plan = plan or secrets.token_hex()
    runs = runs_folder(lab_root)
    with ExitStack() as stack:
        folder = RunFolder(_claim_given(out, stack) if out else _claim_default(runs, plan, stack))
        if not _was_interrupted(folder.root, plan):
            # A result that stayed would pass for one of the new run.
            folder.make_sure_of_room(folder.folder.glob("[0-9]*/[!.]*.json"))
            folder.clear(cells=False)
        write_files({folder.root / _UNFINISHED: plan.encode()})
        yield folder
        (folder.root / _UNFINISHED).unlink()
        _prune(runs)


def _prune(runs: Path) -> None:
    # By their last change, since a long run began before many that have ended. Another run may prune too.
    with suppress(FileNotFoundError):
        marked = (mark.parent for mark in runs.glob(f"[0-9]*/{_MARK}"))
        for old in sorted(marked, key=lambda folder: folder.stat().st_mtime)[:-RUNS_KEPT]:
            with suppress(Timeout), _lock(old):
                RunFolder(old).clear(cells=True)
                for name in (_MARK, _UNFINISHED, ".lock"):
                    (old / name).unlink(missing_ok=True)
                with suppress(OSError):  # What is left is the user's.
                    old.rmdir()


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
    return _claim_given(runs / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}", stack)


def _claim_given(folder: Path, stack: ExitStack) -> Path:
    if (folder / LAB_FILE).exists():
        raise UsageError(f"{folder} is a lab, whose book only `accept` writes; choose another --out")
    outputs = [folder / name for name in ("facts", "screens", CELLS)]
    if not (folder / _MARK).exists() and any(path.exists() for path in outputs):
        raise UsageError(
            f"{folder} has a facts, screens or cells folder that no run made; choose another --out"
        )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        stack.enter_context(_lock(folder))
    except Timeout:
        raise UsageError(f"another run is writing to {folder}") from None
    return folder
