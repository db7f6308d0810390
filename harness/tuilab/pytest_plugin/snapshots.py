"""Screens saved beside a test, as text that reads well in a diff."""

import difflib
import hashlib
import re
import time
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

import pytest

from tuilab.errors import ExpectationFailed, UsageError
from tuilab.files import write_files
from tuilab.private_text import SECRETS, own_address, own_patterns, private_patterns
from tuilab.terminal.escapes import ESCAPE
from tuilab.terminal.masking import checked_patterns, covered, overwrite
from tuilab.terminal.screen import Screen
from tuilab.terminal.terminal import Terminal

__tracebackhide__ = True

FOLDER = "__screens__"
_FILL = "▒"
_HOME, _NAME, _SECRET = "⌂", "☻", "¤"
_PRIVATE = _HOME + _NAME + _SECRET
# The last row of a file with secrets. In a file without it, the one sign stands for every kind.
_DIGEST = f"── {_SECRET} is "
_STYLES = "── styles and blanks ──"
# A file with this heading was saved without the coloured spaces that end a row.
_STYLES_OF_TEXT = "── styles ──"
# Private text may change its width, and take the spaces around it along.
_PRIVATE_RUN = re.compile(f"( *+[{_PRIVATE}][{_PRIVATE} ]*+)")
_STILL = 0.3


class ScreenSnapshot:
    def __init__(self, test: pytest.Item, update: bool) -> None:
        self._test, self._update = test, update
        self._taken: list[Path] = []

    def __call__(
        self,
        terminal: Terminal,
        name: str = "",
        *,
        mask: Iterable[str | re.Pattern[str]] = (),
        styles: bool = False,
        timeout: float | None = None,
    ) -> None:
        """Wait until the screen equals the saved one.

        `mask` has regular expressions for what varies. `styles` compares colours and attributes too.
        """
        path = self._path(name or (str(len(self._taken) + 1) if self._taken else ""))
        masks = checked_patterns(mask)
        seconds = terminal.timeout if timeout is None else timeout
        saved = None if self._update or not path.exists() else _read(path)
        heading = (_STYLES_OF_TEXT if _STYLES_OF_TEXT in (saved or ()) else _STYLES) if styles else ""

        def rows_of(screen: Screen, private: Iterable[re.Pattern[str]] = ()) -> list[str]:
            return _rows(screen.masked(masks, _FILL).masked(private, _SECRET), heading)

        def rows_to_save(screen: Screen) -> list[str]:
            public, digest = _made_public(screen.masked(masks, _FILL))
            return [*_rows(public, heading), *digest]

        if self._update:
            rows = rows_to_save(_still_screen(terminal, rows_of, seconds))
            if not path.exists() or _comparable(_read(path)) != _comparable(rows):
                write_files({path: "".join(f"{row}\n" for row in rows).encode()})
            return
        if saved is None:
            raise ExpectationFailed(
                f"there is no snapshot {path}; --tuilab-update saves it",
                terminal.as_shown(terminal.screen).text,
            )

        def is_the_saved_one(screen: Screen) -> bool:
            shown = rows_of(screen)
            if _comparable(shown) == _comparable(saved):
                return True
            if set(_PRIVATE).intersection("".join(saved)) == {_SECRET} and not saved[-1].startswith(_DIGEST):
                return _matches(saved, shown, rows_of(screen, private_patterns()))
            return _matches(saved, shown, rows_to_save(screen))

        if not terminal.watch(is_the_saved_one, seconds):
            diff = difflib.unified_diff(saved, rows_to_save(terminal.screen), "saved", "shown", lineterm="")
            summary = f"expected the screen of {path} within {seconds:g} s; --tuilab-update saves the new one"
            raise ExpectationFailed("\n".join([summary, *diff]))

    def _path(self, name: str) -> Path:
        classes = [node.name for node in self._test.listchain() if isinstance(node, pytest.Class)]
        whole = ".".join(filter(None, [*classes, self._test.name, name]))
        stem = re.sub(r"[^\w.,\[\]-]", "_", whole, flags=re.ASCII)[:100]
        if stem != whole:
            stem += f"-{hashlib.sha256(whole.encode()).hexdigest()[:8]}"
        path = self._test.path.parent / FOLDER / self._test.path.stem / f"{stem}.txt"
        if path in self._taken:
            raise UsageError(f"this test has two snapshots named {name!r}")
        self._taken.append(path)
        return path


def _still_screen(terminal: Terminal, rows_of: Callable[[Screen], list[str]], seconds: float) -> Screen:
    """With nothing saved to wait for, a screen counts as drawn when it has stopped changing."""
    deadline, last = time.monotonic() + seconds, terminal.screen

    def another(screen: Screen) -> Screen | None:
        return screen if _comparable(rows_of(screen)) != _comparable(rows_of(last)) else None

    while changed := terminal.watch(another, _STILL):
        if time.monotonic() > deadline:
            summary = f"the screen still changes after {seconds:g} s; mask what varies"
            raise ExpectationFailed(summary, terminal.as_shown(changed).text)
        last = changed
    return last


def _made_public(screen: Screen) -> tuple[Screen, list[str]]:
    """Each kind of private text gets its sign. Secrets also get one row with a digest of them all.

    That is too short to tell what they were: one text in 65,536 shares it.
    """
    plain, columns = ESCAPE.sub("", screen.ansi), screen.size[0] if screen.size else None
    home, names = own_patterns()
    fills = dict.fromkeys(covered(plain, names, columns), _NAME)
    fills |= dict.fromkeys(
        covered(plain, SECRETS, columns) - covered(plain, [own_address()], columns), _SECRET
    )
    fills |= dict.fromkeys(covered(plain, home, columns), _HOME)
    secrets = "".join(character for place, character in enumerate(plain) if fills.get(place) == _SECRET)
    digest = hashlib.sha256(secrets.encode(errors="replace")).hexdigest()[:4]
    return screen.changed(ansi=overwrite(screen.ansi, fills)), [f"{_DIGEST}{digest} ──"] if secrets else []


def _rows(screen: Screen, styles_heading: str) -> list[str]:
    rows = screen.text.rstrip("\n").split("\n")
    if not styles_heading:
        return rows
    if styles_heading == _STYLES_OF_TEXT:
        screen = Screen("\n".join(row.rstrip(" ") for row in screen.ansi.split("\n")))
    styled = (
        f"row {number}: {text!r} {' '.join(looks)}"
        for number, spans in enumerate(screen.spans())
        for text, style in spans
        if (looks := [_look(*pair) for pair in style._asdict().items() if pair[1] not in (False, "default")])
    )
    return [*rows, styles_heading, *styled]


def _look(attribute: str, setting: str | bool) -> str:
    return attribute if setting is True else f"{attribute}={setting}"


def _read(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").rstrip(" \n").split("\n")
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def _comparable(rows: list[str]) -> str:
    """What is masked may change its width, and take the spaces around it along."""
    text = "\n".join(row.rstrip(" ") for row in rows).rstrip("\n")
    return re.sub(f" *{_FILL}[{_FILL} ]*", _FILL, text) if _FILL in text else text


def _matches(saved: list[str], shown: list[str], masked: list[str]) -> bool:
    """`masked` is `shown` as it would be saved."""
    if saved[-1].startswith(_DIGEST):
        *saved, digest = saved
        if masked[-1] != digest.rstrip(" "):
            return False
    forms = [_comparable(rows).split("\n") for rows in (saved, shown, masked[: len(shown)])]
    return len(set(map(len, forms))) == 1 and all(map(_row_matches, *forms, strict=True))


def _row_matches(saved: str, shown: str, masked: str) -> bool:
    """Private text of one kind may stand for another of that kind, and for nothing else.

    A word that is private here, such as the user's name, may have been saved as it is on another machine.
    """
    if saved == shown:
        return True
    parts = _PRIVATE_RUN.split(masked)
    public, runs = parts[::2], parts[1::2]
    if not (hidden := re.fullmatch("(.+)".join(map(re.escape, public)), shown)):
        return False
    pattern = re.escape(public[0])
    for run, text, after in zip(runs, hidden.groups(), public[1:], strict=True):
        kinds = "".join(f"{sign}[{sign} ]*+" for sign, _ in groupby(run.replace(" ", "")))
        pattern += f"(?: *+{kinds}|{re.escape(text)}){re.escape(after)}"
    return bool(re.fullmatch(pattern, saved))
