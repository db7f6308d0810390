"""What users vary, and a small set of sessions in which each two choices meet."""

import random
from collections.abc import Sequence
from itertools import combinations, product
from pathlib import Path
from typing import Any

import msgspec

from tuilab.agents.adapter import Adapter
from tuilab.agents.settings import merged
from tuilab.files import read_toml
from tuilab.terminal.kinds import TERMINALS

LAYOUTS_FILE = "layouts.toml"
DEFAULT = "default"
_CANDIDATES = 50


class Choice(msgspec.Struct, forbid_unknown_fields=True):
    """One value of a setting, as the arguments of a launch."""

    settings: dict[str, Any] = {}
    flags: list[str] = []
    env: dict[str, str] = {}
    files: dict[str, str] = {}


_COLOURS = {"256": Choice(env={"COLORTERM": ""}), "none": Choice(env={"NO_COLOR": "1"})}
# The least and the most columns, and the same for rows.
_SIZES = {"small": (40, 40, 12, 12), "medium": (56, 100, 18, 30), "large": (110, 200, 32, 60)}


class Variation(msgspec.Struct):
    release: str
    terminal: str
    size: tuple[int, int]
    chosen: dict[str, str]
    """By setting, where it is not the default."""
    launch: Choice
    seed: int

    def __str__(self) -> str:
        settings = (f"{name}={value}" for name, value in self.chosen.items())
        return " ".join([self.terminal, "{}x{}".format(*self.size), *settings])


def variations(adapter: Adapter, releases: Sequence[str], seed: int) -> list[Variation]:
    """Those that bring the most new pairs come first."""
    chance = random.Random(f"{adapter.name} {seed}")
    settings = {"colours": _COLOURS} | _layouts(adapter.path.with_name(LAYOUTS_FILE))
    factors = [releases, TERMINALS, list(_SIZES), *([DEFAULT, *one] for one in settings.values())]
    drawn = []
    for release, terminal, size, *values in pairwise(factors, chance):
        chosen = {name: value for name, value in zip(settings, values, strict=True) if value != DEFAULT}
        launch = _together([settings[name][value] for name, value in chosen.items()])
        columns, rows = chance.randint(*_SIZES[size][:2]), chance.randint(*_SIZES[size][2:])
        drawn.append(Variation(release, terminal, (columns, rows), chosen, launch, chance.getrandbits(32)))
    return drawn


def pairwise(factors: Sequence[Sequence[str]], chance: random.Random) -> list[list[str]]:
    """Rows of one value for each factor, in which every two values of different factors meet."""
    numbered = [[(index, value) for value in values] for index, values in enumerate(factors)]
    unmet = {pair for one, other in combinations(numbered, 2) for pair in product(one, other)}

    def candidate() -> list[tuple[int, str]]:
        row = list(chance.choice(sorted(unmet)))
        rest = [values for values in numbered if values[0][0] not in dict(row)]
        for values in chance.sample(rest, len(rest)):
            gains = {new: sum((min(new, old), max(new, old)) in unmet for old in row) for new in values}
            row.append(max(chance.sample(values, len(values)), key=gains.__getitem__))
        return sorted(row)

    rows = []
    while unmet:
        candidates = [candidate() for _ in range(_CANDIDATES)]
        best = max(candidates, key=lambda row: len(unmet.intersection(combinations(row, 2))))
        unmet.difference_update(combinations(best, 2))
        rows.append([value for _, value in best])
    return rows


def _layouts(path: Path) -> dict[str, dict[str, Choice]]:
    return read_toml(path, _Layouts).vary if path.is_file() else {}


class _Layouts(msgspec.Struct, forbid_unknown_fields=True):
    vary: dict[str, dict[str, Choice]]
    """By setting, its values other than the default."""


def _together(choices: Sequence[Choice]) -> Choice:
    whole = Choice()
    for one in choices:
        settings = merged(whole.settings, one.settings)
        whole = Choice(settings, whole.flags + one.flags, whole.env | one.env, whole.files | one.files)
    return whole
