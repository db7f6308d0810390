"""Brings a folder in line with a site, and touches no file that tuilab did not put there."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from tuilab.errors import UsageError
from tuilab.files import is_current
from tuilab.report.publish import Changes

MANIFEST = ".tuilab-site.json"


def changes_in(folder: Path, site: Mapping[str, bytes], force: bool = False) -> Changes:
    written = _written_before(folder / MANIFEST)
    writes = {name: content for name, content in site.items() if not is_current(folder / name, content)}
    foreign = [name for name in writes if name not in written and (folder / name).exists()]
    if foreign and not force:
        raise UsageError(
            f"{folder / foreign[0]} is not tuilab's; choose another folder, or overwrite it with --force"
        )
    stale = [
        folder / name
        for name, checksum in written.items()
        if name not in site and _is_as_written(folder, name, checksum)
    ]
    checksums = {name: _checksum(content) for name, content in site.items()}
    manifest = msgspec.json.format(msgspec.json.encode(checksums, order="sorted"), indent=1) + b"\n"
    if not is_current(folder / MANIFEST, manifest):
        # First, so that what an interrupted render leaves is known to be ours.
        writes = {MANIFEST: manifest} | writes
    return Changes({folder / name: content for name, content in writes.items()}, stale, [])


def _written_before(manifest: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(manifest.read_text("utf-8-sig"), type=dict[str, str])
    except FileNotFoundError:
        return {}
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise UsageError(f"{manifest} is damaged; remove it, and render with --force") from None


def _is_as_written(folder: Path, name: str, checksum: str) -> bool:
    path = folder / name
    inside = path.resolve().is_relative_to(folder.resolve())
    return inside and path.is_file() and _checksum(path.read_bytes()) == checksum


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
