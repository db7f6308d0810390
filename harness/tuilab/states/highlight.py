"""Finds the option that is marked by its background alone, whatever the theme."""

from collections.abc import Sequence
from functools import lru_cache

from tuilab.states.attributes import Position, attribute_at, background_at, rgb

_FARTHEST = 3 * 255


def highlighted(rows: Sequence[str], options: Sequence[Position], ground: Position) -> int | None:
    """The index of the one option whose background is least like the others, or that at `ground`."""
    base = _background(rows, ground)
    backgrounds = [_background(rows, place) for place in options]
    # Most options are not selected, so a background that several share is the surer ground.
    base = next((one for one in backgrounds if backgrounds.count(one) > 1), base)
    distances = [_distance(background, base) for background in backgrounds]
    farthest = max(distances, default=0)
    return distances.index(farthest) if farthest and distances.count(farthest) == 1 else None


def _background(rows: Sequence[str], place: Position) -> str:
    """Reverse video counts as a background."""
    return "reverse" if attribute_at(rows, place, "reverse") else background_at(rows, place)


@lru_cache(maxsize=1024)
def _distance(one: str, other: str) -> int:
    first, second = rgb(one), rgb(other)
    if first and second:
        return sum(abs(a - b) for a, b in zip(first, second, strict=True))
    return _FARTHEST * (one != other)
