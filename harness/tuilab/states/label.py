"""The label that stands beside each screen under `screens/`."""

import msgspec


class Label(msgspec.Struct):
    """In `NAME.json`. `NAME.txt` has the plain text, and `NAME.ansi` the same with its colours."""

    format: int
    agent: str
    release: str
    state: str
    kind: str
    options: list[str]
    title: str
    size: tuple[int, int]
    facts: list[str]
    checksums: dict[str, str] = {}
    """Of the three files as tuilab wrote them, by suffix."""
