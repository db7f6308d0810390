"""The model's replies as a TOML file, for `tuilab with` and `tuilab open`. See docs/script-file.md."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import msgspec

from tuilab.errors import Mistake, UsageError
from tuilab.files import read_toml
from tuilab.model.replies import in_turn
from tuilab.model.reply_tables import ReplyTables, mistakes_at
from tuilab.session.session import Session

_GATE_INTERVAL = 0.02


class _Turn(msgspec.Struct, forbid_unknown_fields=True):
    replies: list[Any] | dict[str, Any]
    prompt: str | None = None
    unprompted: bool = False
    times: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1


class _File(msgspec.Struct, forbid_unknown_fields=True):
    turn: list[_Turn] = []


class ScriptFile:
    """Reads and checks the whole file at once. A hold's `until` is a path from the working directory."""

    def __init__(self, path: Path) -> None:
        self._tables = ReplyTables()
        self._turns: list[tuple[str | None, list[Any]]] = []
        for index, turn in enumerate(read_toml(path, _File).turn):
            try:
                self._turns += [self._checked(turn, f"turn[{index}]") for _ in range(turn.times)]
            except Mistake as mistake:
                raise UsageError(f"{path}{_line_of_turn(path, index)}: {mistake}") from None

    @contextmanager
    def playing(self, session: Session) -> Iterator[None]:
        """Bind every turn, and watch the holds' files for as long as the block lasts."""
        for prompt, replies in self._turns:
            session.unprompted(replies) if prompt is None else session.script(prompt, replies)
        over = threading.Event()

        def watch_gates() -> None:
            while self._tables.gates and not over.wait(_GATE_INTERVAL):
                for gate in self._tables.gates.values():
                    gate.look()

        threading.Thread(target=watch_gates, name="script file", daemon=True).start()
        try:
            yield
        finally:
            over.set()

    def _checked(self, turn: _Turn, place: str) -> tuple[str | None, list[Any]]:
        if turn.unprompted == (turn.prompt is not None):
            raise Mistake("give either a `prompt` or `unprompted = true`", place)
        if turn.prompt is not None and not turn.prompt.strip():
            raise Mistake("a prompt must not be blank", f"{place}.prompt")
        tables = turn.replies if isinstance(turn.replies, list) else [turn.replies]
        replies = self._tables.replies(tables, f"{place}.replies")
        with mistakes_at(f"{place}.replies"):
            return turn.prompt, list(in_turn(replies))


def _line_of_turn(path: Path, index: int) -> str:
    """The TOML parser keeps no positions. Nothing where the turns are not written as `[[turn]]`."""
    lines = enumerate(path.read_text("utf-8-sig").split("\n") if path.is_file() else (), 1)
    headers = [number for number, line in lines if re.match(r"\s*\[\[\s*turn\s*\]\]", line)]
    return f", in the turn at line {headers[index]}" if index < len(headers) else ""
