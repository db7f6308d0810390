"""What each check waits for, and its words for a failure."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tuilab.errors import UsageError
from tuilab.terminal.modes import Modes
from tuilab.terminal.notices import PROGRESS_STATES, Notices, Notification
from tuilab.terminal.screen import Screen
from tuilab.terminal.styles import Style
from tuilab.terminal.wording import Text, described, nearest_row, on_one_line, pattern_for

Quote = Callable[[str], str]


class Goal[T](NamedTuple):
    what: str
    """It completes "expected …"."""
    test: Callable[[Screen], T | None]
    detail: Callable[[Screen], str] = lambda _: ""
    text_only: bool = True
    """See `Window.look`."""


def text[T](wanted: Text, test: Callable[[Screen], T | None]) -> Goal[T]:
    return Goal(described(wanted), test, lambda screen: nearest_row(wanted, screen))


def style(text: Text, attributes: Mapping[str, str | bool]) -> Goal[bool]:
    wanted, pattern = _checked_fields("expect_style", attributes, Style._fields), pattern_for(text)

    def looks(screen: Screen) -> list[set[str]]:
        return [{_listed(found, attributes) for found in place} for place in screen.styles_of(pattern)]

    def detail(screen: Screen) -> str:
        places = looks(screen)
        return f"it has {' and '.join(sorted(places[0]))}" if places else nearest_row(text, screen)

    return Goal(f"{described(text)} with {wanted}", lambda screen: {wanted} in looks(screen), detail, False)


def cursor(place: tuple[int, int]) -> Goal[bool]:
    what = f"the cursor at (column, row) {place}"
    return Goal(what, lambda screen: screen.cursor == place, lambda screen: f"it is at {screen.cursor}")


def modes(wanted: Mapping[str, bool | int | str]) -> Goal[bool]:
    return Goal(
        f"the modes {_checked_fields('expect_modes', wanted, Modes._fields)}",
        lambda screen: all(getattr(screen.modes, name) == value for name, value in wanted.items()),
        lambda screen: f"they are {_listed(screen.modes, wanted)}",
    )


def link(text: Text, address: str) -> Goal[bool]:
    pattern = pattern_for(text)

    def is_linked(screen: Screen) -> bool:
        return {address} in ({screen.cells[y][x].link for x, y in place} for place in screen.places(pattern))

    def detail(screen: Screen) -> str:
        return "it links to nothing, or elsewhere" if screen.search(pattern) else nearest_row(text, screen)

    return Goal(f"{described(text)} to link to {on_one_line(address)}", is_linked, detail, text_only=False)


def notification(
    notices: Notices, after: int, text: Text | None, quote: Quote
) -> Goal[tuple[int, Notification]]:
    pattern = re.compile("") if text is None else pattern_for(text)

    def found(_: Screen) -> tuple[int, Notification] | None:
        fresh = notices.notifications(after)
        return next((pair for pair in fresh if any(map(pattern.search, pair[1].texts))), None)

    def detail(_: Screen) -> str:
        fresh = notices.notifications(after)
        return f"the last one was {quote(fresh[-1][1].text)}" if fresh else "none came"

    return Goal("a notification" + ("" if text is None else f" with {described(text)}"), found, detail)


def progress(notices: Notices, state: str, percent: int | None) -> Goal[bool]:
    if state not in PROGRESS_STATES:
        raise UsageError(f"{state!r} is no state of progress; they are {', '.join(PROGRESS_STATES)}")
    return Goal(
        f"the progress {state}" + ("" if percent is None else f" at {percent}%"),
        lambda _: notices.progress.state == state and percent in (None, notices.progress.percent),
        lambda _: "it is {} at {}%".format(*notices.progress),
    )


def clipboard(notices: Notices, text: Text, quote: Quote) -> Goal[list[str]]:
    """The text comes in a list, since it may be empty."""
    pattern = pattern_for(text)

    def copied(_: Screen) -> list[str] | None:
        now = notices.clipboard
        is_met = now is not None and (now == text if isinstance(text, str) else pattern.search(now))
        return [now or ""] if is_met else None

    def detail(_: Screen) -> str:
        return "nothing was copied" if notices.clipboard is None else f"it has {quote(notices.clipboard)}"

    return Goal(f"{described(text)} on the clipboard", copied, detail)


def _checked_fields(check: str, wanted: Mapping[str, object], fields: Sequence[str]) -> str:
    if not wanted or not set(wanted) <= set(fields):
        raise UsageError(f"{check}() takes one or more of: {', '.join(fields)}")
    return ", ".join(f"{name}={value!r}" for name, value in wanted.items())


def _listed(found: Style | Modes, names: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={getattr(found, name)!r}" for name in names)
