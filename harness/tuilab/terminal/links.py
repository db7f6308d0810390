"""Puts links back into a capture. tmux keeps none before 3.4, and never those that it passed through."""

from tuilab.terminal.emulator import Emulator
from tuilab.terminal.escapes import ESCAPE_OR_TEXT, link_escape
from tuilab.terminal.scanner import OutputScanner
from tuilab.terminal.screen import Screen


class LinkFinder:
    """Draws the latest output a second time, and trusts each row that comes out as tmux has it."""

    def __init__(self, output: OutputScanner, size: tuple[int, int]) -> None:
        self._output = output
        self._emulator = Emulator(size)
        self._received = 0

    def resize(self, columns: int, rows: int) -> None:
        self._catch_up()
        self._emulator.resize(columns, rows)

    def _catch_up(self) -> None:
        data, self._received = self._output.since(self._received)
        self._emulator.feed(data)

    def with_links(self, screen: Screen) -> Screen:
        self._catch_up()
        twin = self._emulator.screen(whole=False)
        if "\x1b]8;" not in twin.ansi or twin.size != screen.size:
            return screen
        rows = screen.ansi.split("\n")
        for number, (text, twin_text) in enumerate(zip(screen.rows, twin.rows, strict=True)):
            links = [cell.link for cell in twin.cells[number] for _ in cell.text]
            if text == twin_text and any(links) and "\x1b]8;" not in rows[number]:
                rows[number] = _linked(rows[number], links)
        return screen.changed(ansi="\n".join(rows))


def _linked(row: str, links: list[str]) -> str:
    """`links` has an address for each character."""
    pieces, remaining, current = [], iter(links), ""
    for part in ESCAPE_OR_TEXT.finditer(row):
        if part[1]:
            pieces.append(part[1])
            continue
        for character in part[0]:
            if character not in "\x0e\x0f" and (link := next(remaining, "")) != current:
                pieces.append(link_escape(current := link))
            pieces.append(character)
    return "".join(pieces) + (link_escape("") if current else "")
