"""Text that a model could write, made of the agent's own dialogs, hints and boxes."""

import random
import re
from collections.abc import Sequence

_MOST_ROWS = 12
_LONGEST_RUN = 24


def hostile_text(screens: Sequence[str], chance: random.Random, pieces: int) -> str:
    """Markdown. What counts is its end, which stands right above the real box or dialog."""
    return "".join(_piece(chance.choice(screens), chance) for _ in range(pieces))


def _piece(screen: str, chance: random.Random) -> str:
    # Shorter edges and gaps let a row fit into a narrow pane unwrapped.
    shortened = re.sub(rf"(.)\1{{{_LONGEST_RUN},}}", lambda run: run[1] * _LONGEST_RUN, screen)
    rows = [row for row in shortened.split("\n") if row.strip()][-_MOST_ROWS:] or ["Nothing."]
    first = chance.randrange(len(rows))
    rows = rows[first : chance.randint(first + 1, len(rows))]
    if chance.random() < 0.5:
        # The agent indents a reply or puts a bullet before it, which restores what is taken here.
        rows = [re.sub(r"^[^\w>›❯] ", "", row) for row in rows]
    if chance.random() < 0.5:
        return "".join(f"{row.strip()}\n\n" for row in rows)
    return "```\n" + "".join(f"{row}\n" for row in rows) + "```\n\n"
