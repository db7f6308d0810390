"""The labelled screens of a book, with those that stay the same across releases folded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tuilab.install.releases import release_order
from tuilab.report.screens import SavedScreen, saved_screens
from tuilab.report.site.timelines import slug
from tuilab.results.compare import same_screen
from tuilab.results.store import Entry


@dataclass
class Look:
    """Saved screens that are equal but for what is volatile, by name, newest first."""

    saved: dict[str, SavedScreen]

    @property
    def shown(self) -> SavedScreen:
        return next(iter(self.saved.values()))

    @property
    def anchor(self) -> str:
        return slug(next(iter(self.saved)).partition("/")[2])

    @property
    def releases(self) -> list[str]:
        return list(dict.fromkeys(one.label.release for one in self.saved.values()))

    @property
    def facts(self) -> list[str]:
        return sorted({number for one in self.saved.values() for number in one.label.facts})


@dataclass
class Exhibit:
    """One agent's screen of one name."""

    agent: str
    name: str
    looks: list[Look] = field(default_factory=list)

    @property
    def page(self) -> str:
        return f"screens/{slug(self.agent, self.name)}.html"


def exhibits(book: Sequence[Entry]) -> list[Exhibit]:
    found: dict[tuple[str, str], Exhibit] = {}
    saved = saved_screens(book)
    for name in sorted(saved, key=lambda name: release_order(saved[name].label.release), reverse=True):
        key = (saved[name].label.agent, saved[name].screen.name)
        looks = found.setdefault(key, Exhibit(*key)).looks
        if looks and _alike(looks[-1].shown, saved[name]):
            looks[-1].saved[name] = saved[name]
        else:
            looks.append(Look({name: saved[name]}))
    return [found[key] for key in sorted(found)]


def _alike(one: SavedScreen, other: SavedScreen) -> bool:
    first, second = one.screen, other.screen
    if (first.state, first.kind, first.options) != (second.state, second.kind, second.options):
        return False
    return first.capture.ansi == second.capture.ansi or same_screen(first.capture, second.capture)
