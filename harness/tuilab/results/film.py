"""Turns a tape into whole frames, masked as saved screens are."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from tuilab.results.privacy import Privacy
from tuilab.terminal.emulator import Emulator
from tuilab.terminal.escapes import ESCAPE
from tuilab.terminal.masking import OSC
from tuilab.terminal.screen import Screen
from tuilab.terminal.tape import Piece, Tape
from tuilab.terminal.wraps import may_run_on

# Seconds. After a shorter pause a program is taken to be still drawing, unless it has drawn for long.
PAUSE, LONGEST_DRAWING = 0.005, 0.04
# All frames together, so that a large screen gets fewer.
MOST_CELLS = 4_000_000
MOST_FRAMES = 1500
MOST_CHARACTERS = 4 << 20
MOST_SCROLLBACK_ROWS = 1000
# On a busy machine one read may hold a message and what wipes it away, so there is a frame before each wipe.
_BREAK = re.compile(rb"(?<=\x1b\[\?2026l)|(?=\x1b\[2J|\x1b\[H\x1b\[J|\x1b\[\?(?:1049|1047|47)[hl]|\x1bc)")
_MOST_BREAKS = 20


class Frame(NamedTuple):
    at: float
    size: tuple[int, int]
    rows: Sequence[str]
    """Each begins and ends in the plain style."""
    cursor: tuple[int, int] | None
    """None while it is hidden."""
    title: str

    def rows_unlike(self, other: Frame | None) -> list[tuple[int, str]]:
        """With their numbers."""
        if not other or other.size != self.size:
            return list(enumerate(self.rows))
        return [(number, row) for number, row in enumerate(self.rows) if row != other.rows[number]]


class Film:
    def __init__(self, tape: Tape, privacy: Privacy) -> None:
        self._privacy, self._shown = privacy, tape.shown
        self._runs_on = cache(may_run_on)
        self._emulator = Emulator(tape.first_size)
        self._size = tape.first_size
        self._plain_rows: dict[str, str] = {}
        self._is_clean: dict[str, bool] = {}
        self._masked_groups: dict[str, list[str]] = {}
        self.gaps: list[tuple[float, str]] = []
        """When something is left out, and what."""
        start, end = tape.parts()
        self.frames = self._masked(self._within_bounds(start, end, tape.left_out))

    def scrollback(self) -> str:
        rows = self._emulator.history().split("\n")
        # Masked with the screen, and with rows to spare, since a secret may run over either end.
        whole = Screen("\n".join(rows[-2 * MOST_SCROLLBACK_ROWS - self._size[1] :]) + "\n", size=self._size)
        shown = self._privacy.screen(self._shown(whole))
        return "\n".join(shown.rows[: -self._size[1]][-MOST_SCROLLBACK_ROWS:]).strip("\n")

    def _within_bounds(self, start: list[Piece], end: list[Piece], left_out: int) -> list[Frame]:
        frames: deque[tuple[Frame, int]] = deque()
        total, dropped = 0, 0

        def played() -> Iterator[Frame]:
            yield from self._play(start)
            if end:
                self.gaps.append((end[0].at, f"{left_out:,} bytes of output"))
                # Either side of the gap may lie inside a sequence.
                self._emulator.feed(b"\x18\x1b[?2026l\x1b[m\x1b[2J")
                yield from self._play([end[0]._replace(data=_from_a_break(end[0].data)), *end[1:]])

        for frame in played():
            if frames and frame[1:] == frames[-1][0][1:]:
                continue
            weight = sum(len(row) for _, row in frame.rows_unlike(frames[-1][0] if frames else None))
            frames.append((frame, weight))
            total += weight
            while total > MOST_CHARACTERS and len(frames) > 1:
                total -= frames.popleft()[1]
                dropped += 1
        if dropped:
            self.gaps.append((frames[0][0].at, f"the first {dropped:,} frames"))
        return [frame for frame, _ in frames]

    def _play(self, whole_pieces: list[Piece]) -> Iterator[Frame]:
        pieces, stops = _stops(whole_pieces)
        for index, piece in enumerate(pieces):
            if piece.size != self._size:
                self._size = piece.size
                self._emulator.resize(*piece.size)
            self._emulator.feed(piece.data)
            if index in stops:
                # What a program was drawing when it died is what its terminal is left with.
                screen = self._emulator.screen(whole=index < len(pieces) - 1)
                shown, height = self._shown(screen), self._size[1]
                rows = [*shown.ansi.split("\n"), *[""] * height][:height]
                cursor = screen.cursor if screen.modes.cursor_visible else None
                yield Frame(piece.at, self._size, rows, cursor, shown.title)

    def _masked(self, frames: list[Frame]) -> list[Frame]:
        """Backwards, so that a secret that is typed or streamed is hidden before a mask would know it."""
        masked: list[Frame] = []
        secrets: dict[int, tuple[str, str]] = {}
        for frame in reversed(frames):
            rows = [row for group in self._groups(frame) for row in self._masked_group(group, frame.size)]
            for number, later in secrets.items():
                if number < len(rows):
                    rows[number] = _hidden_as_later(rows[number], self._plain(frame.rows[number]), *later)
            pairs = (
                (self._plain(one), self._plain(other)) for one, other in zip(frame.rows, rows, strict=True)
            )
            secrets = {number: pair for number, pair in enumerate(pairs) if pair[0] != pair[1]}
            title = self._masked_group([frame.title], None)[0]
            masked.append(frame._replace(rows=rows, title=title))
        return masked[::-1]

    def _plain(self, row: str) -> str:
        if row not in self._plain_rows:
            self._plain_rows[row] = ESCAPE.sub("", row)
        return self._plain_rows[row]

    def _groups(self, frame: Frame) -> Iterator[Sequence[str]]:
        """Rows that may read as one line. Most stay from frame to frame, and are masked only once."""
        first = 0
        for number, row in enumerate(frame.rows, 1):
            if number == len(frame.rows) or not (row and self._runs_on(self._plain(row), frame.size[0])):
                yield frame.rows[first:number]
                first = number

    def _masked_group(self, rows: Sequence[str], size: tuple[int, int] | None) -> list[str]:
        drawn = "\n".join(rows) + "\n"
        if (key := f"{size}{drawn}") not in self._masked_groups:
            # A shimmer changes only the colours.
            plain = "\n".join(map(self._plain, rows)) + "\n"
            if (text := f"{size}{plain}") not in self._is_clean:
                self._is_clean[text] = self._privacy.screen(Screen(plain, size=size)).ansi == plain
            is_clean = self._is_clean[text]
            masked = OSC.sub("", drawn) if is_clean else self._privacy.screen(Screen(drawn, size=size)).ansi
            self._masked_groups[key] = masked.split("\n")[:-1]
        return self._masked_groups[key]


def _from_a_break(data: bytes) -> bytes:
    return data[found.start() :] if (found := re.search(rb"[\r\n\x1b]", data)) else b""


def _stops(whole_pieces: list[Piece]) -> tuple[list[Piece], set[int]]:
    """The pieces, cut where a picture ends, and the indexes of those after which a frame is taken."""
    pieces: list[Piece] = []
    stays: dict[int, float] = {}
    last_stop = 0.0
    for piece, following in pairwise([*whole_pieces, None]):
        assert piece
        for part in filter(None, _BREAK.split(piece.data, _MOST_BREAKS)):
            if pieces and (part is not piece.data or _BREAK.match(part)):
                stays.setdefault(len(pieces) - 1, 0.0)
            pieces.append(piece._replace(data=part))
        stay = following.at - piece.at if following else float("inf")
        if pieces and (stay >= PAUSE or piece.at - last_stop >= LONGEST_DRAWING):
            stays[len(pieces) - 1], last_stop = stay, piece.at
    cells = max((piece.size[0] * piece.size[1] for piece in whole_pieces), default=1)
    room = max(min(MOST_FRAMES, MOST_CELLS // cells), 4)
    # Of too many, the last tell most about a failure, and of the others those that stayed longest.
    stops = sorted(stays)
    latest, earlier = stops[-room // 4 :], stops[: -room // 4]
    return pieces, {*latest, *sorted(earlier, key=lambda index: -stays[index])[: room - len(latest)]}


def _hidden_as_later(row: str, plain: str, later: str, later_masked: str) -> str:
    """Mask the start of what the same row goes on to show, and has masked then."""
    shared = next((at for at, one in enumerate(plain) if later[at : at + 1] != one), len(plain))
    runs = (run.span() for run in re.finditer("x+", later_masked[:shared]))
    spans = [(start, end) for start, end in runs if later[start:end].strip("x")]
    patterns = [re.compile(rf"\A.{{{start}}}(.{{{end - start}}})") for start, end in spans]
    if all(not ESCAPE.sub("", row)[start:end].strip("x") for start, end in spans):
        return row
    return Screen(row).masked(patterns).ansi
