"""Keeps text from screens from being obeyed by GitHub's runner, which reads commands in a job's log."""

import io
import os
import re
from typing import Any, TextIO

# The runner takes "::name::" at the start of a row, after any space, and "##[name]" anywhere.
COMMAND = re.compile(r"(?:^|(?<=\r))[^\S\r\n]*::|##\[", re.MULTILINE)


def is_read_by_a_runner() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def defused(text: str) -> str:
    """With one character of each command as an escape, which JSON reads back as that character."""
    return COMMAND.sub(lambda found: f"{found[0][:-1]}\\u{ord(found[0][-1]):04x}", text)


class _Defusing(io.BufferedWriter):
    def write(self, data: Any) -> int:
        super().write(defused(bytes(data).decode(errors="surrogateescape")).encode(errors="surrogateescape"))
        return len(data)


def defusing(stream: TextIO) -> TextIO:
    try:
        file = io.FileIO(stream.fileno(), "w", closefd=False)
    except io.UnsupportedOperation:  # It is kept in memory, and reaches no log.
        return stream
    return io.TextIOWrapper(_Defusing(file), stream.encoding, stream.errors, line_buffering=True)
