"""The environment that programs in a sandbox start with. Of the caller's, only PATH can get in."""

import functools
import os
import shutil
import sys
from pathlib import Path

from tuilab.sandbox.inside.marks import VARIABLE

LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
# NixOS and Guix keep next to nothing in /bin and /usr.
PROFILES = ("/run/current-system/sw", "/run/current-system/profile")
TERMINFO_FOLDERS = ("/lib/terminfo/t", "/usr/share/terminfo/t", "/usr/share/terminfo/74")


def base_environment(root: Path, home: Path, tmp: Path, isolated: bool) -> dict[str, str]:
    return {
        "HOME": str(home),
        "TMPDIR": str(tmp),
        "TERM": _terminal_type(),
        "LANG": LOCALE,
        "SHELL": shutil.which("bash", path=f"/bin:{system_path()}") or "/bin/sh",
        "PATH": system_path() if isolated else os.environ.get("PATH", system_path()),
        VARIABLE: str(root),
    }


def system_path() -> str:
    return ":".join([SYSTEM_PATH, *(f"{profile}/bin" for profile in PROFILES if os.access(profile, os.X_OK))])


def own_environment(root: Path | None = None) -> dict[str, str]:
    """For tuilab's own helpers, in the sandbox at `root` or in none."""
    # Some builds of Python and other tools find their libraries only through this.
    inherited = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    place = {"HOME": str(root), VARIABLE: str(root)} if root else {}
    return inherited | place | {"PATH": system_path(), "LANG": LOCALE}


def proxy_environment(port: int) -> dict[str, str]:
    proxy = f"http://127.0.0.1:{port}"
    settings = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), proxy)
    settings["NO_PROXY"] = "127.0.0.1,localhost,::1"
    return settings | {name.lower(): value for name, value in settings.items()}


@functools.cache
def _terminal_type() -> str:
    known = any(Path(folder, "tmux-256color").exists() for folder in TERMINFO_FOLDERS)
    return "tmux-256color" if known else "screen-256color"
