"""From what a user writes after `@` to a list of releases."""

import bisect
import re
from contextlib import suppress
from functools import cache
from typing import Protocol

from packaging.version import InvalidVersion, Version

from tuilab.errors import TuilabError, UsageError
from tuilab.install.cache import CachedRelease, cached_releases
from tuilab.install.node import chosen_node
from tuilab.install.npm import Npm, find_npm
from tuilab.install.pypi import PyPI
from tuilab.install.source import DEFAULT_SOURCE, Source

_SOURCES: dict[str, type[Source]] = {Npm.name: Npm, PyPI.name: PyPI}
TOOLS = {Npm.name: find_npm, "node": lambda: str(chosen_node())}
"""Each says where a program is that most agents need, or raises."""
_STABLE = re.compile(r"\d+(?:\.\d+)+(?:\.post\d+)?")


class Packaged(Protocol):
    name: str
    source: Source | None


def source_of(package: str) -> Source:
    """`package` is `NAME` or `SOURCE:NAME`."""
    prefix, _, name = package.rpartition(":")
    kind = _SOURCES.get(prefix.lower() or DEFAULT_SOURCE)
    if not (kind and kind.package_form.fullmatch(name)):
        raise UsageError("give the name of an npm package, or `pypi:NAME`, with no release")
    return kind(name)


@cache
def release_order(release: str) -> tuple[Version, tuple[tuple[int, int, str], ...]]:
    """Only semantic versioning has a hyphen, after which any words mark a build before its release."""
    numbers, hyphen, words = release.partition("+")[0].partition("-")
    rank = tuple((0, int(word), "") if word.isdecimal() else (1, 0, word) for word in words.split("."))
    try:
        return Version(f"{numbers}.dev0" if hyphen else release), rank
    except InvalidVersion:
        stable = _STABLE.match(release)
        return Version(f"{stable[0]}.dev0" if stable else "0"), rank


def _source(agent: Packaged) -> Source:
    if not agent.source:
        raise UsageError(f"{agent.name} is in no registry, so it has no releases; give a build with --bin")
    return agent.source


@cache
def _listing(source: Source) -> tuple[list[str], str]:
    return source.published()


def _published(agent: Packaged) -> tuple[list[str], str]:
    source = _source(agent)
    try:
        return _listing(source)
    except TuilabError as problem:
        cached = [one.release for one in cached_of(agent)]
        hint = f"; these are cached and run without it: {', '.join(cached)}" if cached else ""
        raise TuilabError(f"cannot list the releases of {source.package}: {problem}{hint}") from None


def cached_of(agent: Packaged) -> list[CachedRelease]:
    mine = (one for one in cached_releases() if one.agent == agent.name)
    return sorted(mine, key=lambda one: release_order(one.release))


def stable_releases(agent: Packaged) -> list[str]:
    return sorted(filter(_STABLE.fullmatch, _published(agent)[0]), key=release_order)


def unknown_release(agent: Packaged, release: str) -> UsageError:
    releases = stable_releases(agent)
    place = bisect.bisect(releases, release_order(release), key=release_order)
    nearest = ", ".join(releases[max(place - 2, 0) : place + 2])
    return UsageError(f"{agent.name} has no release {release}; the nearest are {nearest}")


def one_release(agent: Packaged, text: str) -> str:
    """An exact release is taken at its word, so that a cached one runs with the registry down."""
    text = text.strip().lower().removeprefix("v")
    if text == "latest":
        return _published(agent)[1]
    if (agent.source or Npm).release_form.fullmatch(text):
        return text
    if re.fullmatch(r"\d+(\.\d+)?", text):
        raise unknown_release(agent, text)
    raise UsageError(
        f"{text!r} is not a release; write 1.2.3, latest, last:5, 1.2.0..1.4.0, or a list with commas"
    )


def releases_between(agent: Packaged, first: str, last: str) -> list[str]:
    first, last = one_release(agent, first), one_release(agent, last)
    if release_order(first) > release_order(last):
        raise UsageError(f"the range is backwards: {first} is newer than {last}")
    releases = stable_releases(agent)
    for end in (first, last):
        if end not in releases:
            raise unknown_release(agent, end)
    return releases[releases.index(first) : releases.index(last) + 1]


def select_releases(agent: Packaged, text: str) -> list[str]:
    """One that is neither cached nor published is refused here, before any of the others is installed."""
    source = _source(agent)
    chosen: set[str] = set()
    for part in text.split(","):
        if newest := re.fullmatch(r"last:([1-9]\d*)", part.strip().lower()):
            chosen.update(stable_releases(agent)[-int(newest[1]) :])
        elif ".." in part:
            chosen.update(releases_between(agent, *part.split("..", 1)))
        else:
            chosen.add(one_release(agent, part))
    releases = sorted(chosen, key=release_order)
    if absent := [one for one in releases if not CachedRelease(agent.name, one).is_installed]:
        unknown = []
        # With the registry down the cached ones still run, and each install reports its own failure.
        with suppress(TuilabError):
            unknown = [one for one in absent if one not in _listing(source)[0]]
        if unknown:
            raise unknown_release(agent, unknown[0])
    return releases
