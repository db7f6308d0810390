"""What a sandbox's programs see of the machine's files."""

from pathlib import Path

from tuilab.errors import TuilabError
from tuilab.sandbox.launch import Launcher, Level, Refused

TMP = Path("/tmp")


class View:
    """Only the `namespaces` level has mounts of its own. At the others, programs see what the user sees."""

    def __init__(self, launch: Launcher, isolated: bool) -> None:
        self._launcher = launch
        self._has_mounts = launch.level is Level.NAMESPACES
        self._isolated = isolated
        self._shown = {launch.root: True}
        """Whether each is writable."""
        self._hidden: list[Path] = []

    def show(self, path: Path, writable: bool) -> None:
        if not (self._has_mounts and self._isolated):
            return
        real = path.resolve()
        # A link outside /tmp is still there, and leads to the real path.
        for spelling in {real, path.absolute()} if TMP in path.absolute().parents else {real}:
            if self._shown.get(spelling) is not writable and spelling != Path("/"):
                self._shown[spelling] = writable
                self._mount_from(spelling)

    def _mount_from(self, top: Path) -> None:
        """A mount covers those that lie below it, so they are made again."""
        try:
            for path in sorted(path for path in self._shown if path.is_relative_to(top)):
                self._launcher.ask("show", str(path), self._shown[path])
            for path in self._hidden:
                if path.is_relative_to(top):
                    self._launcher.ask("hide", str(path))
        except Refused as error:
            del self._shown[top]
            raise TuilabError(f"cannot show {top} to the programs: {error}") from None

    def hide(self, path: Path) -> bool:
        try:
            if not path.exists():
                return True
            # The target of a link may serve others too, so a link to a file goes itself.
            real = path.resolve() if path.is_dir() else path.absolute().parent.resolve() / path.name
            if not self._has_mounts or (real.parent == Path("/") and not real.is_dir()):
                return False
            self._launcher.ask("hide", str(real))
        except PermissionError:  # The programs run as this user, and cannot get there either.
            return True
        except Refused:
            return False
        self._hidden.append(real)
        return True
