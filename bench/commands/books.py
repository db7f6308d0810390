"""Labs of any size, made by copying fact 037's real results under other numbers and releases."""

from pathlib import Path

from msgspec.structs import replace

from tuilab.files import write_files
from tuilab.places import BUILT_IN
from tuilab.results.store import Store

CASES = ("dialog", "cancel", "back")


def make_book(root: Path, facts: int, releases: int) -> Path:
    source, store = Store(BUILT_IN), Store(root)
    text = source.text("037")
    originals = [one for one in source.results("037", "codex-0.164.0-") if one.case in CASES]
    for number in map(str, range(1000, 1000 + facts)):
        results = [
            replace(
                one,
                fact=number,
                release=f"9.{minor}.0",
                observed={**one.observed, "era": minor // 7},
                screens=[
                    replace(screen, name=f"{screen.name}-{number}")
                    for screen in one.screens
                    if minor % 10 == 0
                ],
            )
            for minor in range(releases)
            for one in originals
        ]
        write_files(store.text_file(replace(text, number=number, in_reach=False)) | store.files_with(results))
    (root / "tuilab.toml").touch()
    return root
