"""From what a user writes after `@` to a list of releases."""

import bisect
import re
from functools import cache
from typing import Protocol

from packaging.version import InvalidVersion, Version

from tuilab.errors import TuilabError, UsageError
from tuilab.install import npm
from tuilab.install.cache import cached_releases

_STABLE = re.compile(r"\d+\.\d+\.\d+")
_EXACT = re.compile(r"\d+\.\d+\.\d+(?:[-+][\w.+-]+)?")


class Packaged(Protocol):
    name: str
    package: str

    def __hash__(self) -> int: ...


@cache
def release_order(release: str) -> Version:
    try:
        return Version(release)
    except InvalidVersion:
        # npm allows any words after the hyphen, and sorts such a build before its release.
        numbers = _STABLE.match(release)
        return Version(f"{numbers[0]}.dev0" if numbers else "0")


@cache
def _published(adapter: Packaged) -> tuple[list[str], str]:
    if not adapter.package:
        raise UsageError(f"{adapter.name} is not on npm, so it has no list of releases")
    try:
        versions, latest = npm.published(adapter.package)
    except TuilabError as problem:
        cached = sorted(
            (one.release for one in cached_releases() if one.agent == adapter.name), key=release_order
        )
        hint = f"; these are cached and run without it: {', '.join(cached)}" if cached else ""
        raise TuilabError(f"cannot list the releases of {adapter.package}: {problem}{hint}") from None
    return sorted(filter(_STABLE.fullmatch, versions), key=release_order), latest


def stable_releases(adapter: Packaged) -> list[str]:
    return _published(adapter)[0]


def unknown_release(adapter: Packaged, release: str) -> UsageError:
    releases = stable_releases(adapter)
    place = bisect.bisect(releases, release_order(release), key=release_order)
    nearest = ", ".join(releases[max(place - 2, 0) : place + 2])
    return UsageError(f"{adapter.name} has no release {release}; the nearest are {nearest}")


def one_release(adapter: Packaged, text: str) -> str:
    """An exact release is taken at its word, so that a cached one runs with the registry down."""
    text = text.strip().lower().removeprefix("v")
    if text == "latest":
        return _published(adapter)[1]
    if _EXACT.fullmatch(text):
        return text
    if re.fullmatch(r"\d+(\.\d+)?", text):
        raise unknown_release(adapter, text)
    raise UsageError(
        f"{text!r} is not a release; write 1.2.3, latest, last:5, 1.2.0..1.4.0, or a list with commas"
    )


def releases_between(adapter: Packaged, first: str, last: str) -> list[str]:
    first, last = one_release(adapter, first), one_release(adapter, last)
    if release_order(first) > release_order(last):
        raise UsageError(f"the range is backwards: {first} is newer than {last}")
    releases = stable_releases(adapter)
    for end in (first, last):
        if end not in releases:
            raise unknown_release(adapter, end)
    return releases[releases.index(first) : releases.index(last) + 1]


def select_releases(adapter: Packaged, text: str) -> list[str]:
    if not adapter.package:
        raise UsageError(f"{adapter.name} is not on npm, so it takes no @{text}; give a build with --bin")
    chosen: set[str] = set()
    for part in text.split(","):
        if newest := re.fullmatch(r"last:([1-9]\d*)", part.strip().lower()):
            chosen.update(stable_releases(adapter)[-int(newest[1]) :])
        elif ".." in part:
            chosen.update(releases_between(adapter, *part.split("..", 1)))
        else:
            chosen.add(one_release(adapter, part))
    return sorted(chosen, key=release_order)
