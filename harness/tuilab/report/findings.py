"""The "What was measured" section: one item for each case, and the tables that their steps fill."""

from collections.abc import Callable, Sequence

from tuilab.report import phrases
from tuilab.report.markdown import block, bullets, code, list_item, paragraphs, phrase, table
from tuilab.results.result import FactText, Result
from tuilab.results.steps import Step


def findings(text: FactText, results: Sequence[Result], prose: Callable[[str], str]) -> str:
    """`results` are those of one release."""
    items: list[str] = []
    tables: dict[str, list[Step]] = {}
    last_case_of = {step.table: result.case for result in results for step in result.steps if step.table}
    for case in text.cases:
        own = [result for result in results if result.case == case.name]
        if not own:
            continue
        for step in (step for result in own for step in result.steps if step.table):
            tables.setdefault(step.table, []).append(step)
        lines = [line for result in own for line in _lines(result, several=len(case.ids) > 1)]
        excerpts = dict.fromkeys(
            block(one.excerpt) for result in own for one in result.screens if one.excerpt
        )
        item = paragraphs(prose(case.claim) or code(case.name), *excerpts, bullets(dict.fromkeys(lines)))
        items.append(list_item(f"{len(items) + 1}.", item))
        for name in (name for name, last in last_case_of.items() if last == case.name):
            items[-1] = paragraphs(items[-1], f"**{phrase(name)}**", _table(tables[name]))
    # Windows inside a step stand beside their claims.
    events = [
        event
        for result in results
        for step in result.steps
        for event in (*step.before, *(one for one in step.events if not one.is_claim))
    ] + [event for result in results for event in result.after if not event.is_claim]
    times = bullets(phrases.declared_times(events))
    return paragraphs(*items, times and "Time that was part of the experiment:", times)


def _lines(result: Result, several: bool) -> list[str]:
    lines = [_step_line(step) for step in result.steps if not step.table]
    in_steps = {name for step in result.steps for name in step.observed}
    loose = {
        name: seen
        for name, seen in result.observed.items()
        if name.split(" (")[0] not in in_steps and name not in in_steps
    }
    claims = [phrases.event_phrase(event) for event in result.after if event.is_claim]
    rates = [f"{rate} trials" for rate in phrases.rate_phrases(result)]
    notes = ["; ".join(claims + phrases.observed_phrases(loose)), *rates, phrases.outcome_phrase(result)]
    which = ", ".join(f"{phrase(name)} {code(str(given))}" for name, given in result.params.items())
    return lines + [f"With {which}: {note}" if several else note for note in notes if note]


def _step_line(step: Step) -> str:
    ending = f"the TUI {phrases.tui_phrase(step)}" if step.state == "exited" else phrases.screen_phrase(step)
    parts = [ending, *phrases.other_phrases(step)]
    return f"{phrase(step.name)} → {'; '.join(parts)}. Records added: {phrases.records_phrase(step)}."


def _table(steps: Sequence[Step]) -> str:
    rows = [
        [
            phrase(step.name),
            phrases.screen_phrase(step),
            phrases.records_phrase(step),
            phrases.tui_phrase(step),
            "; ".join(phrases.other_phrases(step)),
        ]
        for step in steps
    ]
    width = 5 if any(row[4] for row in rows) else 4
    return table(["Key", "Screen", "Records added", "TUI", "Also"][:width], [row[:width] for row in rows])
