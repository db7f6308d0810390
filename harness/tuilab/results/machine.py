"""What a result says about the machine: its kind, and nothing that names it."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from tuilab.results.result import Machine
from tuilab.terminal.enclosure import chosen_level, tmux_version

OS_TITLES = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}
_FIRMWARE_NOTES = (
    "/sys/class/dmi/id/sys_vendor",
    "/sys/class/dmi/id/product_name",
    "/sys/hypervisor/type",
    "/proc/device-tree/compatible",
    "/proc/sys/kernel/osrelease",
)
_HYPERVISORS = re.compile(r"qemu|kvm|vmware|parallels|virtual|dummy-virt|\bxen\b|wsl", re.IGNORECASE)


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
    if _exists("/.dockerenv") or _exists("/run/.containerenv"):
        return "container"
    return {True: "virtual machine", False: "real machine", None: "machine"}[_is_virtual()]


def _is_virtual() -> bool | None:
    """None where nothing tells."""
    if this_os() == "macos":
        return {"1": True, "0": False}.get(_answer_of("/usr/sbin/sysctl", "-n", "kern.hv_vmm_present"))
    # Only x86 has this row, and a flag in it for a guest.
    if flags := re.search(r"^flags\s*:(.*)", _read("/proc/cpuinfo"), re.MULTILINE):
        return "hypervisor" in flags[1].split()
    if answer := _answer_of("systemd-detect-virt", "--vm"):
        return answer != "none"
    return True if _HYPERVISORS.search(" ".join(map(_read, _FIRMWARE_NOTES))) else None


def _exists(path: str) -> bool:
    return Path(path).exists()


def _read(path: str) -> str:
    with suppress(OSError):
        return Path(path).read_text(errors="replace")
    return ""


def _answer_of(*command: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, text=True, timeout=10).stdout.strip()
    return ""
