"""The Python file that a recording is written to. An existing one gets one more case, and loses nothing."""

import ast
import json
import keyword
import re
import textwrap
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from tuilab.errors import UsageError
from tuilab.files import can_write_in, write_files

_WIDTH = 100
_IMPORT = re.compile(r"^from tuilab import ([\w, ]+)$", re.MULTILINE)


def literal(value: object) -> str:
    """In double quotes, as formatters write it."""
    if isinstance(value, str):
        return (
            json.dumps(value, ensure_ascii=False) if value.isprintable() or value.isascii() else repr(value)
        )
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return str(value) if isinstance(value, Code) else repr(value)


class Code:
    """A call. As an argument it is written as it stands."""

    def __init__(self, function: str, *arguments: object, **named: object) -> None:
        self._function = function
        self._arguments = [*map(literal, arguments)]
        self._arguments += [f"{name}={literal(value)}" for name, value in named.items() if value is not None]

    def __str__(self) -> str:
        return f"{self._function}({', '.join(self._arguments)})"

    def lines(self) -> list[str]:
        if len(str(self)) <= _WIDTH - 8:
            return [str(self)]
        return [f"{self._function}(", *(f"    {one}," for one in self._arguments), ")"]


def indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def docstring(text: str) -> list[str]:
    safe = "".join(one if one.isprintable() else " " for one in text).replace("\\", "\\\\").replace('"', "'")
    lines = textwrap.wrap(f'"""{safe}', _WIDTH - 8, break_long_words=False)
    return [f'{lines[0]}"""'] if len(lines) == 1 else [*lines, '"""']


class SourceFile:
    """It is checked at once, so that no recording is made that could not be kept."""

    def __init__(self, path: Path, wanted_name: str = "") -> None:
        self.path, self._wanted_name = path, wanted_name
        if path.suffix != ".py":
            raise UsageError(f"--to names a Python file, and {path} does not end in .py")
        if not can_write_in(path.absolute().parent):
            raise UsageError(f"cannot write in the folder of {path}")
        if wanted_name and (not wanted_name.isidentifier() or keyword.iskeyword(wanted_name)):
            raise UsageError(f"{wanted_name!r} cannot be the name of a function")
        try:
            self.is_new = not self._text().strip()
            tree = ast.parse(self._text())
        except (SyntaxError, ValueError) as problem:
            raise UsageError(f"nothing can be added to {path}: {problem}") from None
        self._taken = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
        if wanted_name in self._taken:
            raise UsageError(f"{path} has {wanted_name} already; choose another --name")

    def _text(self) -> str:
        return self.path.read_text("utf-8-sig") if self.path.exists() else ""

    def name_like(self, stem: str) -> str:
        names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        return self._wanted_name or next(name for name in names if name not in self._taken)

    def add(self, function: Sequence[str], opening: str = "", imports: Sequence[str] = ()) -> None:
        """`opening` comes first in a new file. `imports` are names in tuilab."""
        text = self._text().rstrip() or opening
        if found := _IMPORT.search(text):
            names = sorted({*map(str.strip, found[1].split(",")), *imports})
            text = f"{text[: found.start(1)]}{', '.join(names)}{text[found.end(1) :]}"
        elif imports:
            line = f"from tuilab import {', '.join(sorted(imports))}"
            text = f"{line}\n\n{text}" if self.is_new else f"{text}\n\n\n{line}"
        text = "\n\n\n".join(filter(None, [text, "\n".join(function)])) + "\n"
        is_crlf = self.path.exists() and b"\r\n" in self.path.read_bytes()
        write_files({self.path.resolve(): text.replace("\n", "\r\n" if is_crlf else "\n").encode()})
