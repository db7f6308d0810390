"""What `Terminal` needs of each kind of terminal."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from tuilab.sandbox.command import Command
from tuilab.terminal.job import Supervised
from tuilab.terminal.keys import Chord
from tuilab.terminal.output import Listener, Output
from tuilab.terminal.screen import Screen


class Window(ABC):
    """It is made empty, and then given its program by `start`."""

    job: Supervised
    output: Output

    def __init__(self, size: tuple[int, int]) -> None:
        self.screen = Screen("\n" * size[1], "", size, (0, 0))
        """The latest whole screen that was taken."""
        self.seen = -1
        """How much output had been received when `screen` was last brought up to date, or could not be."""
        self.exit_status: int | None = None
        """Set together with the program's last screen."""

    def start(self, command: Command, inherited: Sequence[str], listeners: Sequence[Listener]) -> None:
        """`inherited` names the variables that the terminal sets, if it has them, and not `command`."""
        self.job.run(command, inherited)
        self.output = self._follow(listeners)

    @abstractmethod
    def _follow(self, listeners: Sequence[Listener]) -> Output: ...

    @abstractmethod
    def discard(self) -> None:
        """Give up a window whose program has not started."""

    @abstractmethod
    def refresh(self) -> bool:
        """Bring `screen` up to date. False if that cannot be done, because a frame is being drawn."""

    def look[T](self, test: Callable[[Screen], T | None], text_only: bool) -> T | None:
        """Apply `test` to the screen, if that is whole.

        `text_only` promises that the test reads no style and has no side effect, which may lower the cost.
        """
        return test(self.screen) if self.refresh() else None

    @abstractmethod
    def history(self) -> str:
        """The scrollback and the screen."""

    @abstractmethod
    def send_keys(self, keys: Sequence[Chord]) -> None:
        """As this terminal encodes them, in one write."""

    @abstractmethod
    def send_bytes(self, data: bytes, is_paste: bool = False) -> None:
        """Returns at once, even if the program does not read."""

    @abstractmethod
    def resize(self, columns: int, rows: int) -> None: ...

    @abstractmethod
    def hang_up(self) -> None:
        """Take the terminal away from under the program, and then `release`."""

    def release(self) -> None:
        """Give back the descriptors and threads."""
        self.output.close()
        self.job.release()
