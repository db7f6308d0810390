"""The labelled screens of a book, as files."""

from collections.abc import Sequence
from dataclasses import dataclass

from tuilab.errors import UsageError
from tuilab.results.compare import same_screen
from tuilab.results.generated import with_checksums
from tuilab.results.machine import OS_TITLES
from tuilab.results.result import Result, Series
from tuilab.results.steps import LabelledScreen
from tuilab.results.store import FORMAT, Entry, unusual
from tuilab.states.label import Label


@dataclass
class SavedScreen:
    name: str
    """That of its files, with the agent and the release."""
    screen: LabelledScreen
    label: Label
    saved_by: Result

    def files(self) -> dict[str, bytes]:
        """By suffix."""
        capture = self.screen.capture
        contents = {".ansi": capture.ansi.encode(), ".txt": f"{capture.screen.text}\n".encode()}
        return contents | {".json": with_checksums(self.name.partition("/")[2], self.label, contents)}


def variant(series: Series) -> list[str]:
    """What a name must say of a series, which for the usual one is nothing."""
    return [*([] if series.os == "linux" else [series.os]), *unusual(series)]


def variant_title(series: Series) -> str:
    return ", ".join(OS_TITLES.get(part, part) for part in variant(series))


def screen_name(result: Result, screen: LabelledScreen) -> str:
    release = f"v{result.release.replace('.', '-')}"
    return "-".join([f"{result.agent}/{screen.name}", release, *variant(result.series)])


def saved_screens(book: Sequence[Entry]) -> dict[str, SavedScreen]:
    saved: dict[str, SavedScreen] = {}
    for result in (result for entry in book for result in entry.results):
        for screen in result.screens:
            name, capture = screen_name(result, screen), screen.capture
            what = (screen.state, screen.kind, screen.options)
            label = Label(FORMAT, result.agent, result.release, *what, capture.title, capture.size, [])
            first = saved.setdefault(name, SavedScreen(name, screen, label, result))
            if first.screen is not screen and not (
                what[:2] == (first.label.state, first.label.kind)
                and same_screen(first.screen.capture, capture)
            ):
                raise UsageError(
                    f"two different screens are named {name}: from {first.saved_by} and {result}"
                )
            first.label.facts = sorted({*first.label.facts, result.fact})
    return saved


def screen_files(book: Sequence[Entry]) -> dict[str, bytes]:
    return {
        name + suffix: content
        for name, saved in saved_screens(book).items()
        for suffix, content in saved.files().items()
    }
