"""An agent's settings files: TOML where the name says so, and otherwise JSON."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from tuilab.errors import TuilabError, UsageError
from tuilab.files import write_files


def merged(base: Mapping[str, Any], extra: Mapping[str, Any], join_lists: bool = False) -> dict[str, Any]:
    """Settings laid over settings, table by table. `None` removes a key."""
    result = dict(base)
    for key, value in extra.items():
        old = result.get(key)
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping) and isinstance(old, Mapping):
            result[key] = merged(old, value, join_lists)
        elif join_lists and isinstance(value, list) and isinstance(old, list):
            result[key] = [*old, *(item for item in value if item not in old)]
        else:
            result[key] = value
    return result


def write_settings(path: Path, values: Mapping[str, Any]) -> None:
    try:
        text = tomli_w.dumps(values) if path.suffix == ".toml" else json.dumps(values)
    except TypeError as problem:
        raise UsageError(f"these settings cannot be written to {path.name}: {problem}") from None
    write_files({path: text.encode()})


def add_settings(path: Path, values: Mapping[str, Any]) -> None:
    """Keep what the agent or its driver has written there."""
    parse = tomllib.loads if path.suffix == ".toml" else json.loads
    try:
        # Some agents put comments at the top of their JSON.
        present = (
            dict(parse(re.sub(r"\A(?://.*\n)*", "", path.read_text("utf-8-sig")))) if path.exists() else {}
        )
    except TypeError, ValueError:
        raise TuilabError(f"cannot add to {path.name}: it is no longer a table of settings") from None
    if (wanted := merged(present, values, join_lists=True)) != present:
        write_settings(path, wanted)
