"""An exploration as a table and a state diagram, and as results that `diff` can read."""

import re

from tuilab.explore.attempt import NUMBER, Attempt, Place
from tuilab.explore.explorer import Exploration
from tuilab.report import outcomes, step_phrases
from tuilab.report.markdown import code, paragraphs, phrase, table
from tuilab.results.result import CaseText, FactText, Result
from tuilab.results.store import Store
from tuilab.states.reading import describe_state

PAGE = "exploration.md"


def write_up(found: Exploration, store: Store) -> None:
    title = f"Every key in every state of {found.build.adapter.title} {found.build.release}"
    cases = [CaseText(attempt.slug, "", [attempt.slug]) for attempt in found.results]
    text = FactText(
        str(NUMBER), title, found.build.adapter.name, "cells", "", "", "", [], cases, explored=True
    )
    places = dict.fromkeys(attempt.place for attempt in found.results)
    page = paragraphs(
        f"# {phrase(title)}",
        "Each row is a fresh launch, watched until nothing had changed for 1 s. Its key links to a scenario "
        "file that `tuilab run` takes as it is.",
        f"The depth or the budget left {found.untried} cells untried." if found.untried else "",
        _diagram(found),
        *(paragraphs(f"## {phrase(place_title(found, place))}", _table(found, place)) for place in places),
    )
    store.write(
        {
            store.root / PAGE: f"{page}\n".encode(),
            **store.text_file(text),
            **store.files_with(found.results.values()),
        }
    )


def place_title(found: Exploration, place: Place) -> str:
    return f"{place}: {found.dialogs[place]}" if place.path else str(place)


def move_title(found: Exploration, attempt: Attempt) -> str:
    dialog = found.dialogs.get(attempt.place)
    labels = [option.label for option in dialog.options if option.key == attempt.move.text] if dialog else []
    return f"{attempt.move} ({labels[0]})" if labels else str(attempt.move)


def ending(result: Result) -> str:
    return (
        describe_state(result.steps[-1].state, result.steps[-1].kind)
        if result.claims_hold
        else result.outcome
    )


def _table(found: Exploration, place: Place) -> str:
    rows = []
    for attempt, result in found.results.items():
        if attempt.place != place:
            continue
        link = f"[{code(move_title(found, attempt))}](cells/{attempt.slug}.py)"
        if not result.claims_hold:
            rows.append([link, outcomes.outcome_phrase(result), "", "", ""])
            continue
        step = result.steps[-1]
        seen = step_phrases.observed_phrases(
            {name: value for name, value in step.observed.items() if value != []}, result.otherwise
        )
        rows.append(
            [
                link,
                step_phrases.screen_phrase(step),
                step_phrases.records_phrase(step),
                step_phrases.tui_phrase(step),
                "; ".join(seen),
            ]
        )
    return table(["Key", "Screen", "Records added", "TUI", "Also"], rows)


def _diagram(found: Exploration) -> str:
    """Keys that leave the state as it was are left to the tables."""
    stays = {"draft": "idle", "streaming": "busy", "running": "busy", "approval": "command dialog"}
    edges: dict[tuple[str, str], list[str]] = {}
    for attempt, result in found.results.items():
        start, end = attempt.place.situation, ending(result)
        unchanged = stays.get(start, start)
        if attempt.place.path:
            start = unchanged = str(found.dialogs[attempt.place])
        if result.claims_hold and end != unchanged:
            end = attempt.place.situation if end == stays.get(attempt.place.situation) else end
            edges.setdefault((start, end), []).append(str(attempt.move))
    nodes = {name: f"s{index}" for index, name in enumerate(dict.fromkeys(n for edge in edges for n in edge))}
    lines = [f'  {node}["{_label(name)}"]' for name, node in nodes.items()]
    lines += [
        f'  {nodes[start]} -- "{_label(", ".join(dict.fromkeys(moves)))}" --> {nodes[end]}'
        for (start, end), moves in edges.items()
    ]
    return "\n".join(["```mermaid", "flowchart LR", *lines, "```"])


def _label(text: str) -> str:
    return re.sub(r"[^\w ,-]", lambda mark: f"#{ord(mark[0])};", text)
