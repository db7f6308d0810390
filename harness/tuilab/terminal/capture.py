"""Takes a `Screen` of a tmux pane, and makes it the same whatever the version of tmux."""

from tuilab.terminal.control import ControlClient
from tuilab.terminal.modes import Modes
from tuilab.terminal.screen import Screen
from tuilab.terminal.styles import without_unseen_spaces
lazy from tuilab.terminal.widths import expand_tabs

STATE = "#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{pane_title}"
UNTITLED = "tuilab: no title yet"
"""A pane's first title is the name of the host, and tmux 3.7 refuses an empty one in its place."""


class Capturer:
    def __init__(self, control: ControlClient, target: str) -> None:
        self._control, self._target = control, target
        self._had_wraps = False
        # Builds between releases have no number to go by, so tmux is asked what it can do.
        capture, paste = control.run("list-commands capture-pane ; list-commands paste-buffer")
        # From 3.4 a row is padded to the length that tmux has allocated, unless -T is given.
        self._as_written = "-NT" if b"T" in _flags(capture) else "-N"
        self.escapes_text = b"S" in _flags(paste)
        """From 3.7, tmux escapes the backslashes of a title, and the control bytes of a paste."""

    def screen(self, styled: bool, modes: Modes) -> Screen:
        # With -J wrapped rows are joined. While there are none, that one capture gives the rows as well.
        capture = f" ; capture-pane -p {self._target} "
        more = (capture + self._as_written) * self._had_wraps + (capture + "-eN") * styled
        state, lines, *others = self._control.run(
            f"display-message -p {self._target} '{STATE}'{capture}-J{more}"
        )
        *numbers, title = state.decode(errors="replace").removesuffix("\n").split(" ", 4)
        columns, height, x, y = map(int, numbers)
        has_rows, self._had_wraps = self._had_wraps, lines.count(b"\n") < height
        if self._had_wraps and not has_rows:
            return self.screen(styled, modes)
        rows = others[0] if has_rows else lines
        ansi = self._decoded(others[-1] if styled else rows)
        if self.escapes_text:
            title = title.replace("\\\\", "\\")
        return Screen(
            without_unseen_spaces(ansi) if " \n" in ansi else ansi,
            "" if title == UNTITLED else title,
            (columns, height),
            # After a character in the last column, tmux has the cursor one further.
            (min(x, columns - 1), y),
            () if rows == lines else _wraps(rows, lines),
            modes,
        )

    def history(self, draws_lines: bool) -> str:
        (capture,) = self._control.run(f"capture-pane {'-e' if draws_lines else ''} -p -S - {self._target}")
        return Screen(self._decoded(capture)).text

    def _decoded(self, capture: bytes) -> str:
        text = capture.decode(errors="replace")
        if "\t" not in text:
            return text
        (state,) = self._control.run(f"display-message -p {self._target} '#{{pane_width}},#{{pane_tabs}}'")
        columns, *stops = map(int, filter(None, state.strip().split(b",")))
        return expand_tabs(text, columns, stops)


def _flags(usage: bytes) -> bytes:
    return usage.partition(b"[-")[2].partition(b"]")[0]


def _wraps(rows: bytes, lines: bytes) -> tuple[int, ...]:
    """`lines` is `rows` without the newline after each wrapped row."""
    wraps, position = [], 0
    for number, row in enumerate(rows.split(b"\n")[:-2]):
        position += len(row)
        if lines.startswith(b"\n", position):
            position += 1
        elif row:
            wraps.append(number)
    return tuple(wraps)
