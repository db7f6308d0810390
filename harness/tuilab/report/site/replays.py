"""What the page of a replay is made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tuilab.report import timeline
from tuilab.report.site.captures import row_html
from tuilab.results.compare import steps_by_name
from tuilab.results.replay import Replay
from tuilab.results.steps import Capture
from tuilab.terminal.cells import spans_of


@dataclass
class Comparison:
    step: str
    baseline: Capture
    now: Capture
    is_of_note: bool


@dataclass
class Player:
    replay: Replay

    def __post_init__(self) -> None:
        self.moments = timeline.moments(self.replay)
        self.scrollbacks = timeline.scrollbacks(self.replay)
        self.jumps = [moment for moment in self.moments if moment.kind in ("step", "failure")]

    def film(self) -> dict[str, object]:
        """Each row's markup stands once, and a frame is its time, its width and the numbers of its rows."""
        rows: dict[str, int] = {}
        terminals = [
            [
                [
                    t,
                    screen.size and screen.size[0],
                    [rows.setdefault(row, len(rows)) for row in screen.ansi.split("\n")[:-1]],
                ]
                for t, screen in shots
            ]
            for shots in self.replay.terminals
        ]
        return {"rows": [row_html(spans_of(row)[0]) for row in rows], "terminals": terminals}

    def comparisons(self) -> Iterator[Comparison]:
        result, baseline = self.replay.result, self.replay.baseline
        if not (result and baseline):
            return
        before = steps_by_name(baseline)
        for name, step in steps_by_name(result).items():
            if step.capture and (old := before.get(name)) and old.capture:
                failed = bool(result.failure and result.failure.step == step.name)
                differs = failed or any(step.name in one for one in result.differences)
                yield Comparison(name, old.capture, step.capture, differs)


@cache
def static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text("utf-8")
