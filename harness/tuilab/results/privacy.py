"""Keeps the machine and its user out of what gets saved and published."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from tuilab.private_text import SECRETS, own_patterns
from tuilab.results.steps import Capture
from tuilab.terminal.screen import Screen

# Masked cells are volatile too: what they hid has another length on another machine.
_MASKED = "x{3,}"
_MASKED_NAME = re.compile(r"<name(?: ([0-9a-f]{2}))?>")
_WORD = re.compile(rf"{_MASKED_NAME.pattern}|[^\W_]+")
_LONGEST_SUMMARY = 4000


class Privacy:
    def __init__(self, private_paths: Sequence[Path] = (), volatile: Sequence[str] = ()) -> None:
        longest_first = sorted(set(map(str, private_paths)) - {"/"}, key=len, reverse=True)
        home, self._names = own_patterns()
        self._paths = [*(re.compile(re.escape(path)) for path in longest_first), *home]
        self.patterns = [*self._paths, *SECRETS, *self._names]
        self._volatile = [*volatile, _MASKED]

    def screen(self, screen: Screen) -> Screen:
        return screen.masked(self.patterns)

    def capture(self, screen: Screen) -> Capture:
        masked = self.screen(screen)
        shown = f"{masked.text}\n{masked.title}"
        volatile = [pattern for pattern in self._volatile if re.search(pattern, shown, re.MULTILINE)]
        return Capture(masked.ansi, masked.size or (0, 0), masked.title, volatile)

    def text(self, text: str) -> str:
        """Masked as a screen is, for a message that may quote one."""
        return _overwritten(text, self.patterns)

    def summary(self, text: str) -> str:
        """A failure's, masked before its last cut, since no mask knows a piece of a secret."""
        return self.text(text[: 2 * _LONGEST_SUMMARY])[:_LONGEST_SUMMARY]

    def value(self, value: Any, *, is_label: bool = False) -> Any:
        """Masked so that `alike` can still compare it, with each text in it.

        A path comes out the same on every machine. Two secrets stay different, by a digest
        that is too short to tell what they were.
        """
        return _with_texts(value, lambda text: self._replaced(text, () if is_label else self._names))

    def alike(self, one: Any, other: Any) -> bool:
        """Whether two masked values may be the same, though they were masked on different machines.

        Where a user is called "user", that word is masked, and elsewhere it stays. Format 1 masked no value.
        """
        if _dumped(one) == _dumped(other):
            return True
        as_on_screens = _with_texts([one, other], lambda text: _overwritten(text, self._names))
        masked = self.value([one, other])
        names = set(_MASKED_NAME.findall(_dumped(masked)))

        def unnamed(word: re.Match[str]) -> str:
            return "<name>" if _MASKED_NAME.match(word[0]) or _name_digest(word[0]) in names else word[0]

        nameless = _with_texts(masked, lambda text: _WORD.sub(unnamed, text))
        return any(_dumped(first) == _dumped(second) for first, second in (as_on_screens, nameless))

    def _replaced(self, text: str, names: Sequence[re.Pattern[str]]) -> str:
        for pattern in self._paths:
            text = pattern.sub("<path>", text)
        for pattern in SECRETS:
            text = pattern.sub(lambda secret: f"<private {_digest(secret[0])[:4]}>", text)
        for pattern in names:
            text = pattern.sub(lambda name: f"<name {_name_digest(name[0])}>", text)
        return text


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_with_texts(item, change) for item in value]
    if isinstance(value, dict):
        return {_with_texts(key, change): _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, msgspec.Struct):
        return type(value)(**{name: _with_texts(field, change) for name, field in asdict(value).items()})
    return value


def _overwritten(text: str, patterns: Sequence[re.Pattern[str]]) -> str:
    for pattern in patterns:
        text = pattern.sub(lambda match: "x" * len(match[0]), text)
    return text


def _dumped(value: Any) -> str:
    """For a comparison in which True is not 1."""
    return json.dumps(value)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _name_digest(name: str) -> str:
    """Names are easy to guess, so one in 256 shares it."""
    return _digest(name)[:2]
