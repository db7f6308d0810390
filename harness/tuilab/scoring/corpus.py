"""Labelled screens, read from the files that a run or `accept` wrote."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tuilab.errors import UsageError
from tuilab.places import BUILT_IN
from tuilab.results.store import check_format
from tuilab.states.label import Label


@dataclass(frozen=True)
class Sample:
    label: Label
    label_file: Path

    @property
    def name(self) -> str:
        return f"{self.label_file.parent.name}/{self.label_file.stem}"

    def file(self, *, ansi: bool) -> Path:
        return self.label_file.with_suffix(".ansi" if ansi else ".txt")

    def capture(self, *, ansi: bool) -> bytes:
        try:
            return self.file(ansi=ansi).read_bytes()
        except OSError as problem:
            raise UsageError(f"{self.file(ansi=ansi)}: {problem.strerror}") from None


def read_corpus(folder: Path | None = None, agents: Collection[str] = ()) -> list[Sample]:
    """`folder` is a run or a lab, its `screens`, or one agent's part of those. By default the built-in ones.

    Each of `agents` is `NAME` or `NAME@RELEASE`.
    """
    folder = folder or BUILT_IN
    screens = folder / "screens" if (folder / "screens").is_dir() else folder
    labels = sorted(screens.glob("*/*.json")) or sorted(screens.glob("*.json"))
    if not (samples := [Sample(_read_label(path), path) for path in labels]):
        raise UsageError(f"{folder} holds no labelled screens")
    wanted = {agent.lower() for agent in agents}
    known = set().union(*map(_selectors, samples))
    if missing := sorted(wanted - known):
        raise UsageError(f"there are no screens of {missing[0]}; there are of {', '.join(sorted(known))}")
    return [sample for sample in samples if not wanted or wanted & _selectors(sample)]


def _selectors(sample: Sample) -> set[str]:
    return {sample.label.agent, f"{sample.label.agent}@{sample.label.release}".lower()}


def _read_label(path: Path) -> Label:
    try:
        label = msgspec.json.decode(path.read_text("utf-8-sig"), type=Label)
    except (UnicodeDecodeError, msgspec.DecodeError) as problem:
        raise UsageError(f"{path} is not the label of a screen: {problem}") from None
    check_format(path, label.format)
    return label
