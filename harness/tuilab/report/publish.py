"""The files of a book, and what it takes to bring `facts/` and `screens/` in line with them."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from tuilab.files import is_current, leftovers
from tuilab.report.document import Documents
from tuilab.report.screens import screen_files
from tuilab.results.generated import Changes, noted_in_book, with_foot
from tuilab.results.store import Entry, Store


def documents_and_screens(root: Path, book: Sequence[Entry], known: Container[str]) -> dict[Path, bytes]:
    shown = [entry.as_shown() for entry in book]
    pages = {root / "facts" / name: with_foot(page) for name, page in Documents(shown, known).pages().items()}
    return pages | {root / "screens" / name: content for name, content in screen_files(shown).items()}


def changes_for(
    store: Store, book: Sequence[Entry], known: Container[str], results: Mapping[Path, bytes] = {}
) -> Changes:
    """`results` are result files to write in the same go."""
    changes = Changes.between(set(noted_in_book(store.root)), documents_and_screens(store.root, book, known))
    # These are made from what is in them, so they keep an edit.
    stored = {path: content for entry in book for path, content in store.text_file(entry.text).items()}
    changes.writes |= {
        path: content for path, content in (stored | dict(results)).items() if not is_current(path, content)
    }
    changes.removals += [*leftovers(store.root / "facts"), *leftovers(store.root / "screens")]
    return changes
