"""What a result says about the machine: its kind, and nothing that names it."""

import os
import platform
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from tuilab.results.result import Machine
from tuilab.terminal.enclosure import chosen_level, tmux_version

OS_TITLES = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}


def this_os() -> str:
    return platform.system().lower().replace("darwin", "macos")


@cache
def this_machine() -> Machine:
    system = f"{_distribution()}, {platform.machine()}"
    return Machine(
        datetime.now(UTC).date().isoformat(), system, _kind(), tmux_version(), chosen_level().value
    )


def _distribution() -> str:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return platform.mac_ver()[0] or platform.system()
    return f"{release['NAME'].removesuffix(' GNU/Linux')} {release.get('VERSION_ID', '')}".strip()


def _kind() -> str:
    if os.environ.get("CI", "").lower() not in ("", "0", "false"):
        return "CI"
    if Path("/.dockerenv").exists() or Path("/run/.containerenv").exists():
        return "container"
    with suppress(OSError):
        if " hypervisor" in Path("/proc/cpuinfo").read_text():
            return "virtual machine"
    return "real machine"
