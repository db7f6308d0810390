"""One program in one tmux pane: starts it, sends it input, and takes whole screens of it."""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from tuilab.errors import TuilabError, UsageError
from tuilab.sandbox.interpreter import inside_command
from tuilab.terminal.capture import UNTITLED, Capturer
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.job import Supervised
from tuilab.terminal.keys import Chord, csi_u, tmux_name, traditional, without_extensions
from tuilab.terminal.output import BACKLOG_WRITE, Listener, Output
from tuilab.terminal.screen import Screen
from tuilab.terminal.server import TmuxServer
from tuilab.terminal.tmux import SETTINGS, quote
from tuilab.terminal.window import Window
lazy from tuilab.terminal.links import LinkFinder

Options = Mapping[str, str | int | bool]

MOST_ROUNDS = 1000
SET_BY_TMUX = ("TERM", "TMUX", "TMUX_PANE", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")
OPTION_NAME = re.compile(r"@?\w[\w-]*(?:\[\d+\])?", re.ASCII)


class Pane(Window):
    """With `detached`, tmux has its own defaults."""

    def __init__(self, enclosure: Enclosure, size: tuple[int, int], detached: bool, options: Options) -> None:
        super().__init__(size)
        self._server = server = _server_with(enclosure, "" if detached else SETTINGS, options)
        self._control = server.control
        self._name = f"t{os.urandom(4).hex()}"
        self._target = f"-t {self._name}:"
        self._camera = Capturer(self._control, self._target)
        self._file = enclosure.root / f"input-{self._name}"
        self._size = size
        self._styled = False
        self._whole_at = -1
        self._link_finder: LinkFinder | None = None
        self._extended_keys = "off" if detached else ""
        """The option of that name, if it was given or tmux's defaults are wanted."""
        if "extended-keys" in options:
            self._extended_keys = self._control.run("show -sv extended-keys")[0].decode().strip()
        try:
            self.job = Supervised(enclosure, self._create, tapped=True)
        except BaseException:
            self._destroy()
            raise

    def _follow(self, listeners: Sequence[Listener]) -> Output:
        return Output(os.dup(self.job.tap), self.job.token, listeners)

    def discard(self) -> None:
        self._destroy()
        self.job.release()

    def _create(self, address: str) -> None:
        size = self._size
        supervisor = " ".join(map(quote, inside_command("supervisor", address)))
        # A tmux client hands its standard input to whatever listens at its socket, and then waits. That makes
        # it a tap, for an eighth of the cost of an interpreter.
        client = ["exec", str(self._server.program), "-S", address, "has-session"]
        # tmux expands formats and times in this command.
        tap = shlex.join(client).replace("#", "##").replace("%", "%%")
        self._control.run(
            f"new-session -d -s {self._name} -x {size[0]} -y {size[1]} {supervisor} ; "
            # tmux 3.2 gives a new session the size of the client instead.
            f"resize-window {self._target} -x {size[0]} -y {size[1]} ; "
            f"pipe-pane {self._target} {quote(tap)} ; select-pane {self._target} -T '{UNTITLED}'"
        )

    def refresh(self) -> bool:
        return self._capture(self.output.catch_up(), styled=True)

    def look[T](self, test: Callable[[Screen], T | None], text_only: bool) -> T | None:
        received = self.output.catch_up()
        if self._whole_at == received and not self.output.ended and (text_only or self._styled):
            self.seen = received
        elif not self._capture(received, not text_only, test if text_only else None):
            return None
        return test(self.screen)

    def _capture(
        self,
        before: int,
        styled: bool,
        worth_keeping: Callable[[Screen], object] | None = None,
        again: bool = True,
    ) -> bool:
        """`before` is how much output has just been received."""
        if self.exit_status is not None:
            return True
        output, self.seen = self.output, before
        status, modes, had_links = output.exit_status, output.modes, output.has_links
        if output.ended:
            self._control.run()
            raise TuilabError("the program's tmux pane is gone")
        if output.in_frame and status is None:
            return False
        # Without its escapes, a capture has letters in the place of lines.
        styled = styled or output.draws_lines or status is not None
        screen = self._camera.screen(styled, modes)
        if styled and had_links:
            self._link_finder = self._link_finder or LinkFinder(output, self._size)
            screen = self._link_finder.with_links(screen)
        is_new = screen != self.screen
        if status is None and is_new:
            # A program that draws frames may stall in one, and then the last whole screen is needed.
            if worth_keeping and not output.uses_frames and not worth_keeping(screen):
                return False
            if not self._no_frame_since(before):
                return False
            if output.draws_lines and not styled:
                return self.refresh()
            # The copy of the output trails the screen, and so do the modes and links that are read from it.
            if again and (output.modes, output.has_links) != (modes, had_links):
                return self._capture(output.catch_up(), styled, worth_keeping, again=False)
        if is_new:
            self.screen = screen
        self._whole_at, self._styled, self.exit_status = before, styled, status
        return True

    def _no_frame_since(self, before: int) -> bool:
        """Whether the capture just taken is sure to lie outside any synchronized frame.

        The copy of the output can trail the capture. It has caught up if tmux has gone to sleep without
        adding to it. Otherwise it has once tmux writes only a little, or nothing in a whole round trip.
        """
        if self._server.is_asleep() and self.output.catch_up() == before:
            return True
        output, amount = self.output, 0
        for _ in range(MOST_ROUNDS):
            received = output.catch_up()
            if round_trip := amount == 0:
                self._control.run()
            else:
                output.wait_beyond(received, 0.001)
            amount = output.catch_up() - received
            if output.last_mark > before:
                return False
            if amount < BACKLOG_WRITE and (amount or round_trip):
                return True
        return False

    def history(self) -> str:
        self.output.catch_up()
        return self._camera.history(self.output.draws_lines)

    def send_keys(self, keys: Sequence[Chord]) -> None:
        self._control.run(" ; ".join(f"send-keys {self._target} {self._argument(key)}" for key in keys))

    def _argument(self, key: Chord) -> str:
        """The key's name where its bytes depend on a mode that tmux keeps, and otherwise the bytes."""
        asked = self._extended_keys == "on" and self.output.modes.modify_other_keys
        is_extended = (asked or self._extended_keys == "always") and key.modifiers and not key.text
        if is_extended if key.is_character else not key.modifiers:
            return quote(tmux_name(key))
        # By default a key keeps its modifiers, as if a person's terminal had sent it with them.
        text = without_extensions(key) if self._extended_keys else traditional(key) or csi_u(key)
        return f"-H {text.encode(errors='surrogateescape').hex(' ')}"

    def send_bytes(self, data: bytes, is_paste: bool = False) -> None:
        # `send-keys` takes quadratic time, and fails at a few thousand bytes.
        self._file.write_bytes(data)
        try:
            flags = "-dr" + "p" * is_paste + "S" * self._camera.escapes_text
            paste = f"paste-buffer {flags} -b {self._file.name} {self._target}"
            self._control.run(f"load-buffer -b {self._file.name} {quote(str(self._file))} ; {paste}")
        finally:
            self._file.unlink()

    def resize(self, columns: int, rows: int) -> None:
        self._whole_at, self._size = -1, (columns, rows)
        if self._link_finder:
            self._link_finder.resize(columns, rows)
        self._control.run(f"resize-window {self._target} -x {columns} -y {rows}")

    def hang_up(self) -> None:
        self._destroy()
        self.release()

    def _destroy(self) -> None:
        with suppress(TuilabError):  # It is gone already.
            self._control.run(f"kill-session {self._target}")


def _server_with(enclosure: Enclosure, settings: str, options: Options) -> TmuxServer:
    commands = [_setting(name, value) for name, value in options.items()]
    # Some options hold for a whole server, so each set of them gets its own. In a configuration file a
    # mistake would pass in silence, so there they are only comments.
    server = enclosure.tmux(settings + "".join(f"# {command}\n" for command in commands))
    for name, command in zip(options, commands, strict=True):
        try:
            server.control.run(command)
        except TuilabError as error:
            raise UsageError(f"cannot set the tmux option {name}: {error}") from None
    return server


def _setting(name: str, value: str | int | bool) -> str:
    if not isinstance(name, str) or not OPTION_NAME.fullmatch(name):
        raise UsageError(f"{name!r} cannot be the name of a tmux option")
    if not isinstance(value, str | int) or "\0" in str(value):
        raise UsageError(f"the tmux option {name} must be a string, a number, True or False, not {value!r}")
    return f"set -g {name} {quote(('off', 'on')[value] if isinstance(value, bool) else str(value))}"
