"""The frames of recorded sessions, with what was true at each, and their files."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from tuilab.errors import UsageError
from tuilab.results.store import check_format
from tuilab.scoring.variations import Variation
from tuilab.terminal.screen import Screen

FOLDER = "frames"


class LabelledFrame(msgspec.Struct, omit_defaults=True):
    ansi: str
    title: str
    scene: str
    """The part of the session."""
    states: list[str]
    """The truth. During a change, each state that the truth passed through."""
    changing: bool = False
    kind: str = ""
    draft: bool | None = None
    """Whether the session had left text in the box. None while it types."""
    t: float = 0.0
    """Seconds since the session began."""

    @property
    def screen(self) -> Screen:
        return Screen(self.ansi, self.title)


class Recording(msgspec.Struct):
    format: int
    agent: str
    variation: Variation
    frames: list[LabelledFrame]
    stopped: str = ""
    """Why the session did not reach its end."""

    @property
    def name(self) -> str:
        return f"{self.agent}-{self.variation.release}-{self.variation.seed:08x}"

    def __str__(self) -> str:
        return f"{self.agent} {self.variation.release} {self.variation}"

    def path_in(self, folder: Path) -> Path:
        return folder / FOLDER / f"{self.name}.json"


def read_recordings(folder: Path) -> Iterator[Recording]:
    """One at a time, so that memory does not grow with their number."""
    for path in sorted((folder / FOLDER).glob("*.json")):
        try:
            recording = msgspec.json.decode(path.read_text("utf-8-sig"), type=Recording)
        except (UnicodeDecodeError, msgspec.DecodeError) as problem:
            raise UsageError(f"{path} is not a recording of frames: {problem}") from None
        check_format(path, recording.format)
        yield recording
