"""Tells from the words in a name, such as `linux-x64-musl`, which machine a build is for."""

import platform
import re
from collections.abc import Iterable
from pathlib import Path

_SYSTEMS = {"linux", "darwin", "win32", "windows", "freebsd", "android"}
_PROCESSORS = ({"x64", "x86_64", "amd64"}, {"arm64", "aarch64"}, {"arm"}, {"ia32"}, {"riscv64"}, {"s390x"})


def words_of_this_machine() -> set[str]:
    system, processor = platform.system().lower(), platform.machine().lower()
    libc = {"glibc" if platform.libc_ver()[0] == "glibc" else "musl"} if system == "linux" else set()
    return {system, *libc, *next((names for names in _PROCESSORS if processor in names), {processor})}


def _words(name: str) -> set[str]:
    return set(re.split(r"[-/]", name.replace("linuxmusl", "linux-musl")))


def is_foreign(name: str) -> bool:
    """Whether it names another system or processor. A build for musl may be static, and run anywhere."""
    return bool(_words(name) & _SYSTEMS.union(*_PROCESSORS) - words_of_this_machine())


def is_for_this_machine(name: str) -> bool:
    words, ours = _words(name), words_of_this_machine()
    return len(words & ours - {"musl", "glibc"}) > 1 and ("musl" in words) == ("musl" in ours)


def best_build(root: Path, pattern: str) -> Path | None:
    """That for this machine's C library comes first, and then the baseline build, which needs no AVX2."""
    names: Iterable[str] = sorted(
        str(path.relative_to(root)) for path in root.glob(pattern) if path.is_file()
    )
    usable = [name for name in names if not is_foreign(name)]
    usable.sort(key=lambda name: (not is_for_this_machine(name), "baseline" not in name))
    return root / usable[0] if usable else None
