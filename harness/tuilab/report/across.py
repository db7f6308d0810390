"""The table of agents by behaviour, from the facts that run on any agent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tuilab.report.markdown import paragraphs, phrase, table, value
from tuilab.report.phrases import rate_phrases
from tuilab.results.result import Result
from tuilab.results.steps import Step
from tuilab.results.store import Entry
from tuilab.states.reading import describe_state

LEGEND = "A cell gives the state afterwards, and what was observed. **Bold** differs from most agents."
NOT_MEASURED = "not measured"


@dataclass(frozen=True)
class Cell:
    text: str
    """Markdown."""
    stands_out: bool
    step: Step | None


@dataclass(frozen=True)
class Comparison:
    name: str
    agents: list[str]
    """Each with its release."""
    rows: dict[str, list[Cell]]


def comparisons(entry: Entry) -> list[Comparison]:
    newest = list(entry.newest().values())
    steps: dict[str, dict[str, dict[int, tuple[Step, Result]]]] = {}
    for column, results in enumerate(newest):
        for result in (result for result in results if result.claims_hold):
            for step in (step for step in result.steps if step.table):
                steps.setdefault(step.table, {}).setdefault(step.name, {})[column] = step, result
    agents = [f"{results[0].agent_title} {results[0].release}" for results in newest]
    return [
        Comparison(
            name,
            agents,
            {row: _cells([found.get(i) for i in range(len(agents))]) for row, found in rows.items()},
        )
        for name, rows in steps.items()
    ]


def _cells(found: Sequence[tuple[Step, Result] | None]) -> list[Cell]:
    texts = [_summary(*one) if one else NOT_MEASURED for one in found]
    steps = [one[0] if one else None for one in found]
    counts = Counter(text for text in texts if text != NOT_MEASURED)
    (usual, most), *others = counts.most_common()
    tied = bool(others) and others[0][1] == most
    return [
        Cell(text, bool(step) and (tied or text != usual), step)
        for text, step in zip(texts, steps, strict=True)
    ]


def _summary(step: Step, result: Result) -> str:
    seen = [
        phrase(name) if found is True else f"{phrase(name)}: {value(found)}"
        for name, found in step.observed.items()
    ]
    if step is result.steps[-1]:
        seen += rate_phrases(result)
    return "; ".join([phrase(describe_state(step.state, step.kind)), *seen])


def behaviour_tables(entry: Entry) -> str:
    parts = []
    for one in comparisons(entry):
        rows = [
            [phrase(row), *(f"**{cell.text}**" if cell.stands_out else cell.text for cell in cells)]
            for row, cells in one.rows.items()
        ]
        parts.append(table([phrase(one.name), *map(phrase, one.agents)], rows))
    return paragraphs(*parts)
