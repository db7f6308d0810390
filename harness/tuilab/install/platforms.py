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


def _names_our_system_and_processor(name: str) -> bool:
    return len(_words(name) & words_of_this_machine() - {"musl", "glibc"}) > 1


def is_for_this_machine(name: str) -> bool:
    same_library = ("musl" in _words(name)) == ("musl" in words_of_this_machine())
    return same_library and _names_our_system_and_processor(name)


def is_needless(name: str, among: Iterable[str]) -> bool:
    """A build for another machine, or for another C library where there is one for ours."""
    is_second_best = _names_our_system_and_processor(name) and not is_for_this_machine(name)
    return is_foreign(name) or (is_second_best and any(map(is_for_this_machine, among)))


def best_build(root: Path, pattern: str) -> Path | None:
    """That for this machine's C library comes first, and then the baseline build, which needs no AVX2."""
    names: Iterable[str] = sorted(
        str(path.relative_to(root)) for path in root.glob(pattern) if path.is_file()
    )
    usable = [name for name in names if not is_foreign(name)]
    usable.sort(key=lambda name: (not is_for_this_machine(name), "baseline" not in name))
    return root / usable[0] if usable else None
