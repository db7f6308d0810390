"""Reads a program's output for all that is not drawing. It is cheap enough to see every byte of a flood."""

import re
from collections import deque

from tuilab.terminal.escapes import STRING, UNFINISHED, kept_for_later, passed_through
from tuilab.terminal.modes import FRAME, REQUEST, Modes, ModeTracker, numbers_in
from tuilab.terminal.notices import Notices

SEQUENCE = re.compile(rf"\x1b(?:(?P<request>{REQUEST})|{STRING}|[()](?P<lines>0)|{UNFINISHED})|\x07")
# Most output has only sequences that move, erase and colour, and this rules them out five times as fast.
MORE_THAN_DRAWING = re.compile(rb"\x1b(?!\[[0-9;:]*+[@-~])")
EXIT_REPORT = re.compile(rb"\x1b\]7770;(\w+);(-?\d+)\x07")
LONGEST_REPORT = 64
RECENT = 256 << 10


class OutputScanner:
    """Takes the output in pieces of any size. `token` tells the supervisor's report from a program's."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        self._tail = b""
        self._unfinished = ""
        self._tracker = ModeTracker()
        self._recent: deque[tuple[int, bytes]] = deque()
        self.notices = Notices()
        self.received = 0
        self.last_mark = -1
        """How much had been received when a frame last began or ended."""
        self.draws_lines = False
        """Whether the line-drawing character set may have been used."""
        self.has_links = False
        self.exit_status: int | None = None

    @property
    def modes(self) -> Modes:
        return self._tracker.modes

    @property
    def in_frame(self) -> bool:
        return self._tracker.in_frame

    @property
    def uses_frames(self) -> bool:
        return self.last_mark >= 0

    def since(self, received: int) -> tuple[bytes, int]:
        """What is still kept of the output after that much, and how much had been received by its end."""
        pieces = [(end, data) for end, data in self._recent.copy() if end > received]
        return b"".join(data for _, data in pieces), pieces[-1][0] if pieces else received

    def feed(self, data: bytes) -> None:
        self.received += len(data)
        self._recent.append((self.received, data))
        while self._recent[0][0] < self.received - RECENT:
            self._recent.popleft()
        if b"\x0e" in data:
            self.draws_lines = True
        if self._unfinished or b"\x07" in data or (b"\x1b" in data and MORE_THAN_DRAWING.search(data)):
            # Latin-1 keeps each byte as it is, so a piece may end inside a character.
            text, self._unfinished = self._unfinished + data.decode("latin-1"), ""
            self._scan(text, passthrough=False)
        # Looked for apart, because the program may have died inside a sequence.
        stream, self._tail = self._tail + data, (self._tail + data[-LONGEST_REPORT:])[-LONGEST_REPORT:]
        for token, status in EXIT_REPORT.findall(stream) if b"\x07" in data else ():
            if token == self._token:
                self.exit_status = int(status)

    def _scan(self, text: str, passthrough: bool) -> None:
        for found in SEQUENCE.finditer(text):
            match found.lastgroup:
                case None if found[0] == "\x07":
                    self.notices.bells += 1
                case "osc":
                    self.has_links |= found["osc"].startswith("8;")
                    self.notices.take(found["osc"].encode("latin-1").decode(errors="replace"), passthrough)
                case _ if passthrough:
                    pass
                case "request":
                    request = found["request"]
                    if str(FRAME) in request and FRAME in numbers_in(request):
                        self.last_mark = self.received
                    self._tracker.apply(request)
                case "dcs":
                    self._scan(passed_through(found["dcs"]), passthrough=True)
                case "lines":
                    self.draws_lines = True
                case "unfinished":
                    self._unfinished = kept_for_later(found[0])
