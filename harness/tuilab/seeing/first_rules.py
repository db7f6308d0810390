"""Proposes screen rules from labelled frames, and writes them where the profile finds them."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from tuilab.agents.profile import PROFILE_FILE, RULES_FILE
from tuilab.errors import TuilabError
from tuilab.files import write_output
from tuilab.seeing.labelling import WHAT_TO_SHOW, Labelled, TrueState
from tuilab.seeing.steering import HELD_TEXT
from tuilab.states.rows import Rows
from tuilab.states.rules import RuleFile, Rules

_HEADING = "# Proposed from one session. Take `certain = false` from a rule once you have made it strict.\n"
_LAST_ROWS = 16
# Rows that another session may have besides, as for a longer draft or a footer that wraps.
_SLACK = 2
_MOST_RULES_FOR_A_LABEL = 4
_BOX_ROWS = 3
_NUMBERED_OPTION = r"^\W*?(?:(?P<marker>[>›❯▶●→]) )?(?P<key>\d)[.)] (?P<label>\S.*?)[ │┃]*$"
_TELLING = {"dialog": r"\?", "busy": r"(?i)\besc\b|interrupt|cancel", "idle": "$^"}
"""Of two marks that tell the frames apart equally well, the one in such a row is likelier to last."""


def write_first_rules(profile: Path, frames: Sequence[Labelled], typed: str) -> str:
    """Gives the words for the person."""
    seen = Counter(frame.label.state for frame in frames)
    # With no busy frame to tell it from, a rule for the box would call a working agent idle.
    if missing := [state for state in ("idle", "busy") if not seen[state]]:
        raise TuilabError(
            f"no rules were written, since the agent was never seen {missing[0]}. {WHAT_TO_SHOW}"
        )
    text = propose(frames, f"{typed} {HELD_TEXT}")
    right = Counter(frame.label.state for frame in _read_right(text, frames))
    if not (right["idle"] and right["busy"]):
        raise TuilabError("no rules were written, since no row tells the busy frames from the idle ones")
    path = profile.with_name(RULES_FILE) if profile.name == PROFILE_FILE else profile
    write_output(path, (path.read_bytes() + b"\n" if path == profile else b"") + text.encode())
    by_state = ", ".join(f"{right[state]} of {seen[state]} {state}" for state in ("idle", "busy", "dialog"))
    return (
        f"wrote first rules to {path}\n"
        f"they read {right.total()} of this session's {seen.total()} frames right: {by_state}"
    )


def propose(frames: Sequence[Labelled], foreign_text: str) -> str:
    """As TOML. No rule rests on a word of `foreign_text`."""
    foreign = set(re.findall(r"[^\W\d_]{2,}", foreign_text))
    labels = sorted({frame.label for frame in frames}, key=lambda one: (list(_TELLING).index(one.state), one))
    text, left = _HEADING, list(frames)
    for label in labels:
        own = [frame for frame in left if frame.label == label]
        if label.state == "idle" and (box := _box_rule(own)):
            return text + box
        # An earlier rule has taken its frames, so a later one may match them too.
        for _ in range(_MOST_RULES_FOR_A_LABEL):
            if rule := _mark_rule(label, left, foreign):
                text, taken = text + rule, set(map(id, _read_right(rule, left)))
                left = [frame for frame in left if id(frame) not in taken]
    return text


def _mark_rule(label: TrueState, frames: Sequence[Labelled], foreign: set[str]) -> str:
    """For the mark near the bottom that most frames with this label have, and no other frame."""
    depths: dict[str, list[int]] = {}
    nearest_elsewhere: dict[str, int] = {}
    telling = set()
    for frame in frames:
        found: dict[str, int] = {}
        for depth, row in enumerate(_rows(frame)[::-1][: _LAST_ROWS + _SLACK]):
            for mark in _marks(row, foreign):
                found.setdefault(mark, depth)
                if re.search(_TELLING[label.state], row):
                    telling.add(mark)
        for mark, depth in found.items():
            if frame.label != label:
                nearest_elsewhere[mark] = min(depth, nearest_elsewhere.get(mark, depth))
            elif depth < _LAST_ROWS:
                depths.setdefault(mark, []).append(depth)
    reach = {mark: max(found) + _SLACK for mark, found in depths.items()}
    usable = [mark for mark in depths if nearest_elsewhere.get(mark, reach[mark] + 1) > reach[mark]]
    if not usable:
        return ""

    def merit(mark: str) -> tuple[int, bool, int, int, str]:
        return len(depths[mark]), mark in telling, len(re.findall(r"\w \w", mark)), -reach[mark], mark

    best = max(usable, key=merit)
    rows = [f"'{best}'", _gap(reach[best])]
    own_rows = (row for frame in frames if frame.label == label for row in _rows(frame)[-_LAST_ROWS:])
    if label.state == "dialog" and any(re.search(_NUMBERED_OPTION, row) for row in own_rows):
        # The options may stand above the mark.
        return _rule(label, "numbered options", [_gap(6), *rows]) + f"option = '{_NUMBERED_OPTION}'\n"
    return _rule(label, "a mark near the bottom", rows)


def _box_rule(frames: Sequence[Labelled]) -> str:
    """For the symbols that start the last rows of the first idle frame, as far as the others share them."""
    rows: list[str] = []
    found = 0
    for row in _rows(frames[0])[::-1][: _LAST_ROWS // 2] if frames else ():
        for start in _starts(row)[:1] if found < _BOX_ROWS else ():
            longer = [f"'{start}'", _gap(_SLACK if rows else 2 * _SLACK), *rows]
            if len(_read_right(_rule(TrueState("idle"), "", longer), frames)) >= 0.9 * len(frames):
                rows, found = longer, found + 1
    return _rule(TrueState("idle"), "the rows of the box", rows) if rows else ""


def _marks(row: str, foreign: set[str]) -> Iterator[str]:
    """Patterns that this row matches: how it starts, and each phrase of up to five words."""
    yield from _starts(row)
    for phrase in re.findall(r"\b[^\W\d_]{2,}(?: [^\W\d_]{2,})*\b", row):
        words = phrase.split()
        for first in range(len(words)):
            for end in range(first + 1, min(first + 5, len(words)) + 1):
                if foreign.isdisjoint(words[first:end]):
                    yield rf"\b{' '.join(words[first:end])}\b"


def _starts(row: str) -> list[str]:
    """Its first symbol, and for a spinner, any symbol of that part of Unicode."""
    if not (start := re.match(r"( {0,8})([^\w\s'])", row)):
        return []
    indent, block = start[1], ord(start[2]) & ~0xFF
    kin = [rf"^{indent}[\U{block:08x}-\U{block + 0xFF:08x}]"] if block else []
    return [f"^{indent}{re.escape(start[2])}", *kin]


def _rows(frame: Labelled) -> list[str]:
    return Rows.of(frame.screen).texts


def _gap(rows: int) -> str:
    return f"{{ up_to = {rows} }}"


def _rule(label: TrueState, name: str, rows: Sequence[str]) -> str:
    kind = f'kind = "{label.kind}"\n' if label.kind else ""
    head = f'\n[[rule]]\nname = "{name}"\nstate = "{label.state}"\n{kind}certain = false\n'
    return f"{head}rows = [{', '.join(rows)}]\n"


def _read_right(text: str, frames: Sequence[Labelled]) -> list[Labelled]:
    rules = Rules(msgspec.convert({"rule": []} | tomllib.loads(text), RuleFile))
    return [one for one in frames if ((read := rules.read(one.screen)).state, read.kind) == one.label]
