"""What a recording waits for, and which words on the screen show that a key had an effect."""

import re
import time
from collections.abc import Callable, Sequence

from tuilab.results.privacy import Privacy
from tuilab.terminal.screen import Screen

# Seconds in which nothing changes, after which a key is taken to have had all of its effect.
STEADY = 0.4
LONGEST_WAIT = 3.0
_PIECES = re.compile(r"[^\s│┃║─━═](?:[^\s│┃║─━═]| (?=\S))*")
_LONGEST_TEXT = 60


class Steadiness:
    def __init__(self) -> None:
        self._last: object = None
        self._began = self._changed = time.monotonic()

    def begin(self) -> None:
        self._began = self._changed = time.monotonic()

    def note(self, now: object) -> None:
        if now != self._last:
            self._last, self._changed = now, time.monotonic()

    def wait(self, look: Callable[[], None]) -> None:
        """A person who has paused to read the screen does not wait at all."""
        deadline = time.monotonic() + LONGEST_WAIT
        look()
        while time.monotonic() < min(self._changed + STEADY, deadline):
            time.sleep(0.02)
            look()

    def timeout(self, usual: float) -> int | None:
        """For an effect that took so long that the usual wait might miss it."""
        took = self._changed - self._began
        return round(took * 2 + usual) if took > usual / 2 else None


def new_text(before: Screen, after: Screen, privacy: Privacy, volatile: Sequence[str] = ()) -> str:
    """Words that only `after` shows, and that another run on another machine should show too."""
    unsteady = after.masked([*privacy.patterns, *volatile], fill="│")
    pieces = [piece[:_LONGEST_TEXT].strip() for piece in _PIECES.findall(unsteady.text)]
    fresh = [piece for piece in pieces if piece not in before.text and re.search(r"\w", piece)]
    # Digits are often a time or a count. Of equals the lowest on the screen is drawn last.
    return max(reversed(fresh), key=lambda one: (not re.search(r"\d", one), min(len(one), 12)), default="")
