"""Brings a folder in line with a site, and touches no file that tuilab did not put there."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from tuilab.errors import UsageError
from tuilab.files import is_current
from tuilab.report.publish import Changes
from tuilab.report.seals import checksum

MANIFEST = ".tuilab-site.json"


def changes_in(folder: Path, site: Mapping[str, bytes], force: bool = False) -> Changes:
    written = _written_before(folder / MANIFEST)
    writes = {name: content for name, content in site.items() if not is_current(folder / name, content)}
    foreign = [name for name in writes if name not in written and (folder / name).exists()]
    if foreign and not force:
        raise UsageError(
            f"{folder / foreign[0]} is not tuilab's; choose another folder, or overwrite it with --force"
        )
    stale = [folder / name for name in written if name not in site and _is_as_written(folder, name, written)]
    replaced = [name for name in writes if name in written and (folder / name).exists()]
    edited = [folder / name for name in replaced if not _is_as_written(folder, name, written)]
    checksums = {name: checksum(content) for name, content in site.items()}
    manifest = msgspec.json.format(msgspec.json.encode(checksums, order="sorted"), indent=1) + b"\n"
    if not is_current(folder / MANIFEST, manifest):
        # Last: after a kill, each file is as the old manifest has it, or as it is wanted.
        writes[MANIFEST] = manifest
    contents = {folder / name: content for name, content in writes.items()}
    return Changes(contents, stale, edited)


def _written_before(manifest: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(manifest.read_text("utf-8-sig"), type=dict[str, str])
    except FileNotFoundError:
        return {}
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise UsageError(f"{manifest} is damaged; remove it, and render with --force") from None


def _is_as_written(folder: Path, name: str, written: Mapping[str, str]) -> bool:
    path = folder / name
    inside = path.resolve().is_relative_to(folder.resolve())
    return inside and path.is_file() and checksum(path.read_bytes()) == written[name]
