"""The "What was measured" section: one item for each case, and the tables that their steps fill."""

from collections.abc import Callable, Sequence

from tuilab.report import agent_tables, outcomes, phrases, step_phrases
from tuilab.report.markdown import (
    block,
    bullets,
    code,
    in_words,
    list_item,
    paragraphs,
    phrase,
    sentence,
    table_of_columns,
)
from tuilab.report.stretches import NOT_MEASURED
from tuilab.results.result import CaseText, Result
from tuilab.results.steps import Step
from tuilab.results.store import Entry

Prose = Callable[[str], str]
"""Makes an author's Markdown fit for a document."""


def findings(entry: Entry, prose: Prose) -> str:
    newest = list(entry.newest().values())
    if len(newest) == 1:
        return _on_one_agent(entry.text.cases, newest[0], prose)
    results = [result for own in newest for result in own]
    claims = [_claim(case, own, prose) for case in entry.text.cases if (own := _of_case(case, results))]
    tables = agent_tables.as_markdown(entry)
    return paragraphs(
        *(list_item(f"{number}.", claim) for number, claim in enumerate(claims, 1)),
        tables and agent_tables.LEGEND,
        tables,
        *(_in_detail(own) for own in newest),
    )


def _of_case(case: CaseText, results: Sequence[Result]) -> list[Result]:
    return [result for result in results if result.case == case.name]


def _on_one_agent(cases: Sequence[CaseText], results: Sequence[Result], prose: Prose) -> str:
    items: list[str] = []
    last_case_of = {step.table: result.case for result in results for step in result.steps if step.table}
    for case in cases:
        if own := _of_case(case, results):
            item = paragraphs(_claim(case, own, prose), *_excerpts(own), _lines(own, not case.claim))
            tables = [_table(name, results) for name, last in last_case_of.items() if last == case.name]
            items.append(paragraphs(list_item(f"{len(items) + 1}.", item), *tables))
    return paragraphs(*items)


def _in_detail(results: Sequence[Result]) -> str:
    names = dict.fromkeys(step.table for result in results for step in result.steps if step.table)
    body = paragraphs(*_excerpts(results), _lines(results, False), *(_table(one, results) for one in names))
    return body and paragraphs(f"### {outcomes.build_name(results[0])}", body)


def _claim(case: CaseText, results: Sequence[Result], prose: Prose) -> str:
    """The author's sentence, which comes second where a result does not back it."""
    claim = prose(case.claim) or code(case.name)
    denials: dict[tuple[str, str], list[Result]] = {}
    for result in (result for result in results if not result.claims_hold):
        denials.setdefault((_denial(result), outcomes.why_phrase(result)), []).append(result)
    said = []
    for (denial, why), alike in denials.items():
        builds = in_words(list(dict.fromkeys(map(outcomes.build_name, alike))))
        agents = {result.agent for result in alike}
        only_some = len(alike) < sum(result.agent in agents for result in results)
        which = f", with {'; '.join(dict.fromkeys(map(_parameters, alike)))}" * only_some
        said.append(f"**{denial} {builds}{which}.** {sentence(why)}".rstrip())
    if any(result.claims_hold for result in results):
        return paragraphs(claim, *said)
    return paragraphs(*said, f"The scenario expects this: {claim}")


def _denial(result: Result) -> str:
    word = outcomes.outcome_word(result)
    if word in ("error", NOT_MEASURED) or (word == "unsupported" and result.lacking == "machine"):
        return "Not measured on"
    return {
        "known-fault": "A known fault of",
        "unsupported": "Does not apply to",
        "flaky": "Not always so on",
    }.get(word, "Not so on")


def _parameters(result: Result) -> str:
    return ", ".join(f"{phrase(name)} {code(str(given))}" for name, given in result.params.items())


def _excerpts(results: Sequence[Result]) -> list[str]:
    return list(
        dict.fromkeys(block(one.excerpt) for result in results for one in result.screens if one.excerpt)
    )


def _lines(results: Sequence[Result], with_no_prose: bool) -> str:
    lines = []
    notes = [_notes(result, with_no_prose) for result in results]
    for result, own in zip(results, notes, strict=True):
        lines += [
            f"{phrase(step.name)} → {step_phrases.step_sentences(step, result.otherwise)}"
            for step in result.steps
            if not step.table
        ]
        for note in own:
            in_all = all(note in other for other in notes) or not result.params
            lines.append(sentence(note if in_all else f"with {_parameters(result)}: {note}"))
    return bullets(dict.fromkeys(lines))


def _notes(result: Result, with_no_prose: bool) -> list[str]:
    """What the case found after its steps. A claim there only sets up, unless the author gave it words."""
    claims = [act for act in result.after if act.says]
    if with_no_prose and not result.steps:
        claims = phrases.closing_claims(result.after)
    in_steps = {name for step in result.steps for name in step.observed}
    loose = {
        name: seen for name, seen in result.observed.items() if not {name, name.split(" (")[0]} & in_steps
    }
    found = "; ".join(
        [*phrases.claim_phrases(claims), *step_phrases.observed_phrases(loose, result.otherwise)]
    )
    outcome = outcomes.outcome_phrase(result) if result.claims_hold else ""
    return [note for note in (found, *outcomes.rate_phrases(result), outcome) if note]


def _table(name: str, results: Sequence[Result]) -> str:
    rows = [(step, result) for result in results for step in result.steps if step.table == name]
    steps = [step for step, _ in rows]
    exits, records = (
        any(step.state == "exited" for step in steps),
        any(map(step_phrases.tells_of_records, steps)),
    )
    columns = {
        "Key" if all(map(_is_a_key, steps)) else "Step": [phrase(step.name) for step in steps],
        "Screen": [step_phrases.screen_phrase(step) for step in steps],
        "Records added": [step_phrases.records_phrase(step) for step in steps if records],
        "TUI": [step_phrases.tui_phrase(step) for step in steps if exits],
        "Also": ["; ".join(step_phrases.other_phrases(step, result.otherwise)) for step, result in rows],
    }
    return paragraphs(f"**{phrase(name)}**", table_of_columns(columns))


def _is_a_key(step: Step) -> bool:
    return all(act.kind.startswith("press") for act in step.events if act.is_input)
