"""What a program tells its terminal besides the screen: bells, notifications, progress and copied text."""

import base64
import binascii
import re
from collections import deque
from typing import NamedTuple

from tuilab.terminal.modes import numbers_in

MOST_KEPT = 1000
LONGEST_TEXT = 4096
PROGRESS_STATES = ("none", "normal", "error", "indeterminate", "paused")
# OSC 9 also carries ConEmu's numbered commands, of which 4 is progress.
NUMBERED_COMMAND = re.compile(r"(?:[1-9]|1[0-2])(?:;|$)")


class Notification(NamedTuple):
    title: str
    body: str
    code: int
    """The number of the OSC sequence: 9, 99 or 777."""
    passthrough: bool = False
    """Whether it was wrapped for tmux, which drops a notification that is not."""

    @property
    def text(self) -> str:
        return ": ".join(filter(None, (self.title, self.body)))

    @property
    def texts(self) -> tuple[str, ...]:
        return self.title, self.body, self.text


class Progress(NamedTuple):
    state: str = "none"
    percent: int = 0


class Notices:
    def __init__(self) -> None:
        self.bells = 0
        self.progress = Progress()
        self.clipboard: str | None = None
        self._notifications: deque[tuple[int, Notification]] = deque(maxlen=MOST_KEPT)
        self._parts: dict[str, dict[str, bytes]] = {}

    def notifications(self, after: int = 0) -> list[tuple[int, Notification]]:
        """The latest ones, each with its number, counted from 1."""
        return [(number, one) for number, one in self._notifications.copy() if number > after]

    def take(self, osc: str, passthrough: bool) -> None:
        code, _, rest = osc.partition(";")
        if code == "9" and not NUMBERED_COMMAND.match(rest):
            self._add("", rest, 9, passthrough)
        elif code == "9" and rest.startswith("4"):
            _, state, percent, *_ = *numbers_in(rest), 0, 0
            if state < len(PROGRESS_STATES):
                self.progress = Progress(PROGRESS_STATES[state], min(percent, 100) if state else 0)
        elif code == "777" and rest.startswith("notify;"):
            title, _, body = rest.removeprefix("notify;").partition(";")
            self._add(title, body, 777, passthrough)
        elif code == "99":
            self._take_part(rest, passthrough)
        elif code == "52" and (payload := rest.partition(";")[2]) != "?":
            self.clipboard = _decoded(payload).decode(errors="replace")

    def _take_part(self, rest: str, passthrough: bool) -> None:
        """kitty's notifications come in parts, all but the last of which say d=0."""
        metadata, _, payload = rest.partition(";")
        keys = dict(pair.partition("=")[::2] for pair in metadata.split(":"))
        name, kind = keys.get("i", "")[:LONGEST_TEXT], keys.get("p", "title")
        if kind in ("?", "close", "alive"):
            return
        parts = self._parts.pop(name, {"title": b"", "body": b""})
        if kind in parts:
            data = _decoded(payload) if keys.get("e") == "1" else payload.encode()
            parts[kind] = (parts[kind] + data)[:LONGEST_TEXT]
        if keys.get("d") != "0":
            title, body = (part.decode(errors="replace") for part in parts.values())
            self._add(title, body, 99, passthrough)
        elif len(self._parts) < MOST_KEPT:
            self._parts[name] = parts

    def _add(self, title: str, body: str, code: int, passthrough: bool) -> None:
        if title or body:
            number = self._notifications[-1][0] + 1 if self._notifications else 1
            notification = Notification(title[:LONGEST_TEXT], body[:LONGEST_TEXT], code, passthrough)
            self._notifications.append((number, notification))


def _decoded(payload: str) -> bytes:
    """As in xterm, what is not base64 stands for nothing."""
    try:
        return base64.b64decode(payload.encode() + b"==")
    except binascii.Error:
        return b""
