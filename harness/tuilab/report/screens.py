"""The labelled screens of a book, as files."""

from collections.abc import Sequence
from dataclasses import dataclass

from tuilab.errors import UsageError
from tuilab.report.seals import sealed_label
from tuilab.results.compare import same_screen
from tuilab.results.result import Result
from tuilab.results.steps import LabelledScreen
from tuilab.results.store import FORMAT, Entry, unusual
from tuilab.states.label import Label


@dataclass
class SavedScreen:
    screen: LabelledScreen
    label: Label
    saved_by: Result


def screen_name(result: Result, screen: LabelledScreen) -> str:
    variant = [*([] if result.os == "linux" else [result.os]), *unusual(result.series)]
    return "-".join([f"{result.agent}/{screen.name}", f"v{result.release.replace('.', '-')}", *variant])


def saved_screens(book: Sequence[Entry]) -> dict[str, SavedScreen]:
    saved: dict[str, SavedScreen] = {}
    for result in (result for entry in book for result in entry.results):
        for screen in result.screens:
            name, capture = screen_name(result, screen), screen.capture
            what = (screen.state, screen.kind, screen.options)
            label = Label(FORMAT, result.agent, result.release, *what, capture.title, capture.size, [])
            first = saved.setdefault(name, SavedScreen(screen, label, result))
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
    files: dict[str, bytes] = {}
    for name, saved in saved_screens(book).items():
        capture = saved.screen.capture
        contents = {".ansi": capture.ansi.encode(), ".txt": f"{capture.screen.text}\n".encode()}
        contents[".json"] = sealed_label(name.partition("/")[2], saved.label, contents)
        files |= {name + suffix: content for suffix, content in contents.items()}
    return files
