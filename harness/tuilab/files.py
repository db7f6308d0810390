"""Reading the files that users write, and writing so that no kill or full disk leaves half a file."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from tuilab.errors import UsageError


def read_toml[T](path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), shape)
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, tomllib.TOMLDecodeError, msgspec.ValidationError) as problem:
        raise UsageError(f"{path}: {str(problem).replace('`$.', '`')}") from None


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file beside its place first, so that a full disk stops it before any is replaced."""
    staged = stage(contents)
    try:
        for path, part in staged.items():
            part.replace(path)
    finally:
        for part in staged.values():
            part.unlink(missing_ok=True)


def write_output(path: Path, content: bytes) -> None:
    """For a path that the user names. A link, a pipe or a device such as /dev/stdout must not be replaced."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        path.write_bytes(content)
    else:
        write_files({path: content})


def stage(contents: Mapping[Path, bytes]) -> dict[Path, Path]:
    """For each path, a file beside it with its content. It writes all of them or none."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{path.name}.{os.getpid()}.part")
            staged[path].write_bytes(content)
    except BaseException:
        for part in staged.values():
            part.unlink(missing_ok=True)
        raise
    return staged


def can_write_in(folder: Path) -> bool:
    """Also of a folder that has yet to be made."""
    nearest = next(one for one in (folder, *folder.parents) if one.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def leftovers(folder: Path) -> list[Path]:
    """What a killed `write_files` left in or below a folder that nobody is writing to."""
    return list(folder.rglob(".*.[0-9]*.part"))


def as_committed(content: bytes) -> bytes:
    """Line ends are git's business on a checkout that converts them."""
    return content.replace(b"\r\n", b"\n")


def is_current(path: Path, content: bytes) -> bool:
    return path.is_file() and as_committed(path.read_bytes()) == content
