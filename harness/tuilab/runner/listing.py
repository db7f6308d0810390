"""The list of facts, remembered until a scenario file changes: importing them all takes ten times as long."""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from tuilab.places import BUILT_IN, LAB_FILE, cache_folder, find_lab
lazy from tuilab.files import write_files
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.scenario import Scenario


class Listed(TypedDict):
    fact: str
    title: str
    agent: str | None
    cases: list[str]


def listed(scenarios: Iterable[Scenario]) -> list[Listed]:
    facts = (scenario.fact for scenario in scenarios)
    return [Listed(fact=f.number, title=f.title, agent=f.agent, cases=[c.id for c in f.cases]) for f in facts]


def all_facts() -> list[Listed]:
    roots = [BUILT_IN, *filter(None, [find_lab(Path.cwd())])]
    sources = [path for root in roots for path in (*root.glob(LAB_FILE), *root.glob("scenarios/**/[!.]*.py"))]
    stamp = sorted(f"{path} {path.stat().st_ctime_ns}" for path in sources)
    memo = cache_folder() / "lists" / f"{zlib.crc32(bytes(roots[-1])):08x}.json"
    with suppress(OSError, ValueError):
        remembered_stamp, remembered = json.loads(memo.read_bytes())
        if remembered_stamp == stamp:
            return list(remembered)

    facts = listed(Catalog().everything.values())
    with suppress(OSError):
        write_files({memo: json.dumps([stamp, facts]).encode()})
    return facts
