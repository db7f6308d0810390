"""A terminal without tmux: bytes in, whole screens and answers to queries out.

pyte's own parser is not used: it prints parts of the sequences that it does not know, and fails on others.
"""

import codecs
import re
import threading
from collections.abc import Callable

import pyte

from tuilab.terminal.escapes import ESCAPE, STRING, UNFINISHED, kept_for_later, passed_through
from tuilab.terminal.grid import Grid
from tuilab.terminal.kinds import BACKGROUND, FOREGROUND, HISTORY_LIMIT
from tuilab.terminal.modes import REQUEST, ModeTracker, numbers_in
from tuilab.terminal.screen import Screen
from tuilab.terminal.styles import PLAIN, SGR, numbered_colour, restyled
from tuilab.terminal.widths import clusters, expand_tabs

TOKEN = re.compile(
    r"(?P<text>[^\x00-\x1f\x7f-\x9f]+)"
    rf"|\x1b(?:(?P<style>\[[0-9;:]*+m)|(?P<request>{REQUEST})|\[(?P<csi>[0-?]*+[ -/]*+[@-~])|{STRING}"
    rf"|{UNFINISHED}|(?P<escape>[ -/]*+[0-~]))|(?P<control>[\x00-\x1f])"
)
# Whole lines of text that is at most coloured: what a flood is made of.
PLAIN_LINES = re.compile(r"(?:(?:[^\x00-\x08\x0a-\x1f\x7f-\x9f]++|\x1b\[[0-9;:]*+m|\x1b\[K(?=\r))*+\r++\n)*+")
QUERY = re.compile(rb"\x1b\[[?>]?[\d;]*+(?:[cnt]|\$p)|\x1b\[(?:\?u|\?4m|>0?q)|;\?(?:\x07|\x1b\\)")
LONGEST_QUERY = 32
FRAME_END = "\x1b[?2026l"
# Output waits this long to be drawn, if nobody looks and nothing is asked, so that a flood can be skipped.
LONGEST_BACKLOG = 256 << 10
MOST_TITLES = 10
OWN_COLOURS = {"10": FOREGROUND, "11": BACKGROUND, "12": FOREGROUND}
FIXED_ANSWERS = {"c": "\x1b[?62;22c", ">c": "\x1b[>1;10;0c", ">q": "\x1bP>|tuilab\x1b\\"}

# The method of `Grid` for each sequence. For a CSI sequence, also how many numbers it takes.
CONTROLS = {control: name for control, name in pyte.Stream.basic.items() if name != "bell"}
ESCAPES = pyte.Stream.escape | {"E": "next_line", "#8": "alignment_display"}
CSI = {
    final: (name, 2 if final in "Hfr" else 1)
    for final, name in pyte.Stream.csi.items()
    if final not in "chlmn'"
}
CSI |= {
    "S": ("scroll_up", 1),
    "T": ("scroll_down", 1),
    "Z": ("back_tab", 1),
    "b": ("repeat_last", 1),
    "`": ("cursor_to_column", 1),
    "s": ("save_cursor", 0),
    "u": ("restore_cursor", 0),
}


class Emulator:
    """`answer` is given what the terminal writes back to the program. Any thread may call any method."""

    def __init__(self, size: tuple[int, int], answer: Callable[[bytes], object] = lambda _: None) -> None:
        self._grid = Grid(*size)
        self._answer = answer
        self._tracker = ModeTracker()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._backlog = bytearray()
        self._tail = b""
        self._unfinished = ""
        self._titles: list[str] = []
        self._rows: dict[int, str] = {}
        self._rendered: dict[int, object] = {}
        self._before_frame = self._render()
        self.frames_ended = 0
        self._lock = threading.Lock()

    def feed(self, data: bytes) -> None:
        with self._lock:
            self._backlog += data
            stream = self._tail + data
            self._tail = stream[-LONGEST_QUERY:]
            if len(self._backlog) > LONGEST_BACKLOG or (b"\x1b" in stream and QUERY.search(stream)):
                self._draw_backlog()

    def screen(self, whole: bool = True) -> Screen:
        """Inside a synchronized frame, the screen from before it, unless `whole` is false."""
        with self._lock:
            self._draw_backlog()
            return self._before_frame if whole and self._tracker.in_frame else self._render()

    @property
    def in_frame(self) -> bool:
        """As of the last `screen()`, like `frames_ended`."""
        return self._tracker.in_frame

    def history(self) -> str:
        with self._lock:
            self._draw_backlog()
            return "\n".join([*self._grid.history, self._render().text])

    def resize(self, columns: int, rows: int) -> None:
        with self._lock:
            self._draw_backlog()
            self._grid.resize(rows, columns)

    def _render(self) -> Screen:
        grid = self._grid
        lines = range(grid.lines)
        for y in grid.dirty.intersection(lines):
            # Many programs erase and draw again what has not changed.
            if (row := (grid.columns, grid.buffer[y])) != self._rendered.get(y):
                self._rows[y], self._rendered[y] = row[1].ansi(grid.columns), (grid.columns, row[1].copy())
        grid.dirty.clear()
        return Screen(
            "".join([f"{self._rows[y]}\n" for y in lines]),
            grid.title,
            (grid.columns, grid.lines),
            (min(grid.cursor.x, grid.columns - 1), grid.cursor.y),
            tuple(y for y in lines[:-1] if grid.buffer[y].wrapped),
            self._tracker.modes,
        )

    def _draw_backlog(self) -> None:
        text, self._unfinished = self._unfinished + self._decoder.decode(self._backlog), ""
        self._backlog.clear()
        last_frame_end, position, plain_until = text.rfind(FRAME_END), 0, 0
        while token := TOKEN.search(text, position):
            position = token.end()
            if token.lastgroup == "request":
                self._request(token["request"], may_stay_open=position > last_frame_end)
            else:
                self._take(token)
            if token[0] == "\n" and position > plain_until and self._is_at_fresh_last_row():
                lines = PLAIN_LINES.match(text, position)
                assert lines
                plain_until = lines.end()
                position += self._skip(lines[0])

    def _is_at_fresh_last_row(self) -> bool:
        grid = self._grid
        at_its_start = (grid.cursor.x, grid.cursor.y) == (0, grid.lines - 1)
        return at_its_start and grid.is_plain and not grid.buffer[grid.cursor.y]

    def _skip(self, lines: str) -> int:
        """Put the lines that would only scroll past straight into the history, and return their length."""
        grid = self._grid
        # One screenful brings the cursor down again, and one more scrolls in with the right background.
        passing, *staying = lines.rsplit("\n", 2 * grid.lines + 1)
        if len(staying) <= 2 * grid.lines:
            return 0
        grid.history.extend(grid.buffer[y].text(grid.columns) for y in range(grid.lines - 1))
        plain = ESCAPE.sub("", passing).replace("\r", "").split("\n")[-HISTORY_LIMIT:]
        for line in plain:
            if len(line) <= grid.columns and line.isascii() and "\t" not in line:
                grid.history.append(line.rstrip(" "))
            else:
                grid.history.extend(_rows_of(line, grid.columns))
        last_reset = max(passing.rfind("\x1b[m"), passing.rfind("\x1b[0m"), 0)
        style, grid.style = grid.style, PLAIN
        grid.erase_in_display(2)
        grid.cursor_position()
        for escape in SGR.finditer(passing, last_reset):
            style = restyled(style, escape[0])
        grid.style = style
        return len(passing) + 1

    def _take(self, token: re.Match[str]) -> None:
        grid = self._grid
        match token.lastgroup:
            case "text":
                grid.draw(token[0])
            case "style":
                grid.style = restyled(grid.style, token[0])
            case "control" if token[0] in CONTROLS:
                getattr(grid, CONTROLS[token[0]])()
            case "csi":
                self._csi(token["csi"])
            case "escape":
                self._escape(token["escape"])
            case "osc":
                self._osc(token["osc"], "\x07" if token[0].endswith("\x07") else "\x1b\\")
            case "dcs":
                for inner in TOKEN.finditer(passed_through(token["dcs"])):
                    if (inner["osc"] or "").startswith("8;"):
                        self._take(inner)
            case "unfinished":
                self._unfinished = kept_for_later(token[0])

    def _request(self, request: str, may_stay_open: bool) -> None:
        grid, was_in_frame = self._grid, self._tracker.in_frame
        self._tracker.apply(request)
        if was_in_frame and not self._tracker.in_frame:
            self.frames_ended += 1
        elif self._tracker.in_frame and not was_in_frame and may_stay_open:
            self._before_frame = self._render()
        if request == "c":
            grid.reset()
        elif request == "[!p":
            grid.style, grid.margins = PLAIN, None
            grid.mode -= {pyte.modes.IRM, pyte.modes.DECOM}
        elif request.startswith("[?"):
            on = request.endswith("h")
            for number in numbers_in(request):
                if number in (47, 1047, 1049):
                    grid.use_alternate(on, with_cursor=number == 1049)
                elif number == 1048:
                    (grid.save_cursor if on else grid.restore_cursor)()
                elif number in (6, 7):
                    (grid.set_mode if on else grid.reset_mode)(number, private=True)

    def _escape(self, escape: str) -> None:
        if escape in ESCAPES:
            getattr(self._grid, ESCAPES[escape])()
        elif escape[0] in "()":
            which = {"()".index(escape[0])}
            sets = self._grid.line_sets
            self._grid.line_sets = sets | which if escape[1:] == "0" else sets - which

    def _csi(self, sequence: str) -> None:
        grid, numbers = self._grid, numbers_in(sequence)
        command = sequence.translate(_WITHOUT_NUMBERS)
        if command in CSI:
            name, count = CSI[command]
            getattr(grid, name)(*numbers[:count])
        elif command in ("h", "l"):
            known = {pyte.modes.IRM, pyte.modes.LNM}.intersection(numbers)
            (grid.set_mode if command == "h" else grid.reset_mode)(*known)
        elif (command, numbers[0]) == ("t", 22):
            self._titles = [*self._titles, grid.title][-MOST_TITLES:]
        elif (command, numbers[0]) == ("t", 23):
            grid.title = self._titles.pop() if self._titles else grid.title
        elif answer := self._answer_to(command, numbers[0]):
            self._answer(answer.encode())

    def _answer_to(self, command: str, number: int) -> str | None:
        grid, modes = self._grid, self._tracker.modes
        match command, number:
            case "n", 5:
                return "\x1b[0n"
            case "n" | "?n", 6:
                return f"\x1b[{command[:-1]}{grid.cursor.y + 1};{min(grid.cursor.x + 1, grid.columns)}R"
            case "?u", 0:
                return f"\x1b[?{modes.kitty_keys}u"
            case "?m", 4:
                return f"\x1b[>4;{modes.modify_other_keys}m"
            case "?$p", _:
                return f"\x1b[?{number};{(None, True, False).index(self._tracker.is_on(number))}$y"
            case "t", 18:
                return f"\x1b[8;{grid.lines};{grid.columns}t"
        return None if number else FIXED_ANSWERS.get(command)

    def _osc(self, osc: str, ending: str) -> None:
        code, _, rest = osc.partition(";")
        first, _, second = rest.partition(";")
        if code in ("0", "2"):
            self._grid.title = _CONTROLS.sub("", rest)
        elif code == "8":
            self._grid.link = _CONTROLS.sub("", second)
        elif code in OWN_COLOURS and rest == "?":
            self._tell_colour(code, OWN_COLOURS[code], ending)
        elif code == "4" and second == "?" and (index := numbers_in(first)[0]) < 256:
            self._tell_colour(f"4;{index}", numbered_colour(index), ending)

    def _tell_colour(self, name: str, colour: str, ending: str) -> None:
        parts = "/".join(colour[start : start + 2] * 2 for start in (1, 3, 5))
        self._answer(f"\x1b]{name};rgb:{parts}{ending}".encode())


_WITHOUT_NUMBERS = str.maketrans("", "", "0123456789;:")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")


def _rows_of(line: str, columns: int) -> list[str]:
    if "\t" in line:
        line = expand_tabs(line, columns)
    if line.isascii():
        rows = [line[start : start + columns] for start in range(0, len(line), columns)]
    else:
        rows, used = [""], 0
        for cluster, width in clusters(line):
            if (used := used + width) > columns:
                rows.append("")
                used = width
            rows[-1] += cluster
    return [row.rstrip(" ") for row in rows]
