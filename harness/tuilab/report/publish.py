"""Brings `facts/` and `screens/` in line with a book, and overwrites no hand edit."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tuilab.errors import UsageError
from tuilab.files import is_current, leftovers, write_files
from tuilab.report.document import Documents
from tuilab.report.screens import screen_files
from tuilab.report.seals import has_seal, page_is_intact, screen_file_is_intact, sealed_page
from tuilab.results.store import Entry, Store


@dataclass
class Changes:
    writes: dict[Path, bytes]
    removals: list[Path]
    hand_edited: list[Path]

    @property
    def paths(self) -> list[Path]:
        return sorted([*self.writes, *self.removals])

    def apply(self, force: bool = False) -> None:
        if self.hand_edited and not force:
            names = ", ".join(map(str, self.hand_edited))
            raise UsageError(
                f"edited by hand: {names}. Move the edit to the scenario, then overwrite with --force"
            )
        write_files(self.writes)
        for path in self.removals:
            path.unlink(missing_ok=True)


def changes_for(
    store: Store, book: Sequence[Entry], known: Container[str], results: Mapping[Path, bytes] = {}
) -> Changes:
    """`results` are result files to write in the same go."""
    book = [entry.as_shown() for entry in book]
    facts, screens = store.root / "facts", store.root / "screens"
    pages = {facts / name: sealed_page(page) for name, page in Documents(book, known).pages().items()}
    wanted = pages | {screens / name: content for name, content in screen_files(book).items()}
    # The results go last: after a kill, each file is as the old book or the new one has it.
    for entry in book:
        wanted |= store.text_file(entry.text)
    wanted |= results
    writes = {path: content for path, content in wanted.items() if not is_current(path, content)}
    stale = [path for path in facts.glob("*.md") if path not in wanted and has_seal(path)]
    for label in screens.glob("*/*.json"):
        if label not in wanted and screen_file_is_intact(label):
            # The label goes last, as it is written last: it vouches for the other two.
            stale += [path for end in (".ansi", ".txt", ".json") if (path := label.with_suffix(end)).exists()]
    touched = [*(path for path in writes if path.exists()), *stale]
    edited = [path for path in touched if path.parent == facts and not page_is_intact(path)]
    edited += [path for path in touched if path.parent.parent == screens and not screen_file_is_intact(path)]
    return Changes(writes, [*stale, *leftovers(facts), *leftovers(screens)], edited)
