"""Brings a folder in line with a site, and touches no file that tuilab did not put there."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from tuilab.errors import UsageError
from tuilab.files import is_current
from tuilab.results.generated import Changes, checksum, noted_in_list

MANIFEST = ".tuilab-site.json"


def changes_in(folder: Path, site: Mapping[str, bytes], force: bool = False) -> Changes:
    written = noted_in_list(folder, _written_before(folder / MANIFEST))
    wanted = {folder / name: content for name, content in site.items()}
    changes = Changes.between(written, wanted).sparing_edited_leftovers()
    if not force and (foreign := set(changes.hand_edited) - {path for path, _ in written}):
        raise UsageError(
            f"{min(foreign)} is not tuilab's; choose another folder, or overwrite it with --force"
        )
    checksums = {name: checksum(content) for name, content in site.items()}
    manifest = msgspec.json.format(msgspec.json.encode(checksums, order="sorted"), indent=1) + b"\n"
    if not is_current(folder / MANIFEST, manifest):
        changes.writes[folder / MANIFEST] = manifest
    return changes


def _written_before(manifest: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(manifest.read_text("utf-8-sig"), type=dict[str, str])
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError, UnicodeDecodeError:
        raise UsageError(f"{manifest} is damaged; remove it, and render with --force") from None
