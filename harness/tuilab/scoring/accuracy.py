"""How the screen rules' readings of recorded frames compare with the truth."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tuilab.errors import framed
from tuilab.scoring.frames import LabelledFrame, Recording
from tuilab.states.pane_reader import PaneReader
from tuilab.states.reading import Reading
from tuilab.states.rules import Rules
from tuilab.terminal.screen import Screen

GOAL_PERCENT = 99
_COLUMNS = {
    "sessions": "sessions",
    "frames": "frames",
    "right": "right",
    "certain_and_right": "also certain",
    "right_in_order": "right in order",
    "certain_and_wrong": "certain and wrong",
    "details_wrong": "details wrong",
    "within_lag": "within the lag",
}


@dataclass
class Miss:
    """The frames of one scene that were misread in one way."""

    recording: Recording
    frame: LabelledFrame
    reading: Reading
    problem: str
    count: int = 0

    def __str__(self) -> str:
        return f"{self.recording}: {self.frame.scene}: {self.problem} ({self.count} of its frames)"


@dataclass
class Accuracy:
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    """By agent."""
    misses: list[Miss] = field(default_factory=list)
    stopped: list[Recording] = field(default_factory=list)

    def add(self, recording: Recording, rules: Rules, *, plain: bool) -> None:
        counts = self.counts.setdefault(recording.agent, Counter())
        counts["sessions"] += 1
        misses: dict[tuple[str, str], Miss] = {}
        reader = PaneReader(rules)
        for frame in recording.frames:
            screen = Screen(frame.screen.text, frame.title) if plain else frame.screen
            reading, in_order = rules.read(screen), reader.read(screen, frame.t)
            if "unknown" in frame.states:
                continue
            # What earlier frames showed can make a reading certain, and so dangerous.
            if in_order.certain and in_order.state not in frame.states:
                reading = in_order
            right = reading.state in frame.states
            if frame.changing and (right or not reading.certain):
                counts["within_lag"] += 1
                continue
            problem = _wrong_detail(frame, reading) if right else _wrong_state(frame, reading)
            counts.update(
                frames=1,
                right=right,
                right_in_order=in_order.state in frame.states,
                certain_and_right=reading.certain and right,
                certain_and_wrong=reading.certain and not right,
                details_wrong=right and bool(problem),
            )
            if problem:
                misses.setdefault((frame.scene, problem), Miss(recording, frame, reading, problem)).count += 1
        self.misses += misses.values()
        if recording.stopped:
            self.stopped.append(recording)

    @property
    def total(self) -> Counter[str]:
        return sum(self.counts.values(), Counter())

    @property
    def meets_goal(self) -> bool:
        total = self.total
        return not total["certain_and_wrong"] and 100 * total["right"] >= GOAL_PERCENT * total["frames"]

    def as_json(self) -> dict[str, object]:
        return {
            **_numbers(self.total),
            "agents": {agent: _numbers(counts) for agent, counts in self.counts.items()},
            "missed": [
                {
                    "session": one.recording.name,
                    "scene": one.frame.scene,
                    "problem": one.problem,
                    "frames": one.count,
                }
                for one in self.misses
            ],
            "stopped": {one.name: one.stopped for one in self.stopped},
        }

    def as_text(self, *, explain: bool) -> Iterator[str]:
        for miss in self.misses:
            yield str(miss)
            if explain:
                title = f"rule: {miss.reading.rule or 'none'}; title: {miss.frame.title!r}"
                yield framed(miss.frame.screen.text, title)
        yield from (f"{one}: stopped early: {one.stopped}" for one in self.stopped)
        yield _row("", list(_COLUMNS.values()))
        for agent, counts in self.counts.items():
            yield _row(agent, [f"{counts[name]:,}" for name in _COLUMNS])
        if frames := (total := self.total)["frames"]:
            # Rounded down, so that 100.0% means all.
            alone, in_order = (1000 * total[name] // frames / 10 for name in ("right", "right_in_order"))
            yield (
                f"{total['right']:,} of {frames:,} right ({alone}%, and {in_order}% in order), "
                f"{total['certain_and_wrong']} certain and wrong"
            )


def _wrong_state(frame: LabelledFrame, reading: Reading) -> str:
    return f"{' or '.join(frame.states)}, read as {reading.with_certainty}"


def _wrong_detail(frame: LabelledFrame, reading: Reading) -> str:
    """No scene has a failure or work in the background, so a sign of one can only be the model's words."""
    if reading.kind != frame.kind:
        return f"read as {reading}"
    if reading.background or reading.problem:
        return f"read with {reading.details[0]}"
    if frame.draft is not None and frame.draft != bool(reading.draft):
        return "its draft was not seen" if frame.draft else "read with a draft"
    return ""


def _numbers(counts: Counter[str]) -> dict[str, int]:
    return {name: counts[name] for name in _COLUMNS}


def _row(name: str, cells: Sequence[str]) -> str:
    widths = (max(len(heading), 7) + 2 for heading in _COLUMNS.values())
    return f"{name:<10}" + "".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
