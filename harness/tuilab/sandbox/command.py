"""A command that is fit to start: checked words, a program that was found, a folder and an environment."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tuilab.errors import UsageError

Word = str | os.PathLike[str]


@dataclass(frozen=True)
class Command:
    executable: str
    words: list[str]
    folder: Path
    environment: dict[str, str]

    @classmethod
    def checked(
        cls, words: Sequence[Word], folder: Path, base: Mapping[str, str], changes: Mapping[str, Word | None]
    ) -> Self:
        texts, folder = _checked_words(words), folder.absolute()
        wanted = {**base, "PWD": folder, **changes}
        environment = {name: _checked_value(name, text) for name, text in wanted.items() if text is not None}
        return cls(_find(texts[0], folder, environment.get("PATH", os.defpath)), texts, folder, environment)

    def encoded(self) -> tuple[list[bytes], bytes, dict[bytes, bytes]]:
        """As the programs in `inside/` take it. The executable comes before the words."""
        return (
            [os.fsencode(word) for word in (self.executable, *self.words)],
            os.fsencode(self.folder),
            {os.fsencode(name): os.fsencode(value) for name, value in self.environment.items()},
        )


def _checked_words(command: Sequence[Word]) -> list[str]:
    if isinstance(command, str | bytes | os.PathLike) or not command:
        raise UsageError(f'the command must be a list of words, such as ["less", "a.txt"], not {command!r}')
    for word in command:
        if not isinstance(word, str | os.PathLike) or "\0" in os.fspath(word):
            raise UsageError(f"each word of the command must be a string or a path with no NUL, not {word!r}")
    if not os.fspath(command[0]):
        raise UsageError("the first word of the command is empty")
    return [os.fspath(word) for word in command]


def _checked_value(name: str, value: Word) -> str:
    if not isinstance(name, str) or not name or "=" in name or "\0" in name:
        raise UsageError(f"{name!r} cannot be the name of an environment variable")
    if not isinstance(value, str | os.PathLike) or "\0" in os.fspath(value):
        raise UsageError(f"the environment variable {name} must be a string with no NUL")
    return os.fspath(value)


def _find(program: str, folder: Path, search_path: str) -> str:
    if not folder.is_dir():
        raise UsageError(f"cannot run {program} in {folder}: there is no such folder")
    if "/" in program:
        return str(folder / program)
    if found := shutil.which(program, path=search_path):
        return str(Path(found).absolute())
    raise UsageError(f"cannot run {program}: there is no such program on PATH")
