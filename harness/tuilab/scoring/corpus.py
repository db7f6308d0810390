"""Labelled screens, read from the files that a run, `accept` or `frames` wrote."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tuilab.errors import UsageError
from tuilab.places import BUILT_IN
from tuilab.results.store import check_format
from tuilab.scoring.frames import LabelledFrame, read_recordings
from tuilab.states.label import Label


@dataclass(frozen=True)
class Sample:
    label: Label
    label_file: Path
    frame: tuple[int, LabelledFrame] | None = None
    """With its number, where `label_file` is a recording."""

    @property
    def name(self) -> str:
        if self.frame:
            return f"{self.label_file.stem}/{self.frame[0]}"
        return f"{self.label_file.parent.name}/{self.label_file.stem}"

    def file(self, *, ansi: bool) -> Path:
        return self.label_file if self.frame else self.label_file.with_suffix(".ansi" if ansi else ".txt")

    def capture(self, *, ansi: bool) -> bytes:
        if self.frame:
            screen = self.frame[1].screen
            return (screen.ansi if ansi else f"{screen.text}\n").encode()
        try:
            return self.file(ansi=ansi).read_bytes()
        except OSError as problem:
            raise UsageError(f"{self.file(ansi=ansi)}: {problem.strerror}") from None


def read_corpus(folder: Path | None = None, agents: Collection[str] = ()) -> list[Sample]:
    """`folder` is a run or a lab, its `screens`, one agent's part of those, or the `--out` of `frames`.

    Each of `agents` is `NAME` or `NAME@RELEASE`.
    """
    folder = folder or BUILT_IN
    screens = folder / "screens" if (folder / "screens").is_dir() else folder
    if not (samples := list(_frames_in(folder))):
        labels = sorted(screens.glob("*/*.json")) or sorted(screens.glob("*.json"))
        samples = [Sample(_read_label(path), path) for path in labels]
    if not samples:
        raise UsageError(f"{folder} holds no labelled screens")
    wanted = {agent.lower() for agent in agents}
    known = set().union(*map(_selectors, samples))
    if missing := sorted(wanted - known):
        raise UsageError(f"there are no screens of {missing[0]}; there are of {', '.join(sorted(known))}")
    return [sample for sample in samples if not wanted or wanted & _selectors(sample)]


def _frames_in(folder: Path) -> Iterator[Sample]:
    """Those with one true state."""
    for recording in read_recordings(folder):
        origin, variation = (recording.format, recording.agent), recording.variation
        for number, frame in enumerate(recording.frames):
            if not frame.changing and (state := frame.states[0]) != "unknown":
                label = Label(
                    *origin, variation.release, state, frame.kind, [], frame.title, variation.size, []
                )
                yield Sample(label, recording.path_in(folder), (number, frame))


def _selectors(sample: Sample) -> set[str]:
    return {sample.label.agent, f"{sample.label.agent}@{sample.label.release}".lower()}


def _read_label(path: Path) -> Label:
    try:
        label = msgspec.json.decode(path.read_text("utf-8-sig"), type=Label)
    except (UnicodeDecodeError, msgspec.DecodeError) as problem:
        raise UsageError(f"{path} is not the label of a screen: {problem}") from None
    check_format(path, label.format)
    return label
