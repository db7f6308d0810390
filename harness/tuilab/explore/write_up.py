"""An exploration as a table and a state diagram, and as results that `diff` can read."""

import re

from tuilab.explore.attempt import NUMBER, Attempt, Route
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
    routes = dict.fromkeys(attempt.route for attempt in found.results)
    page = paragraphs(
        f"# {phrase(title)}",
        "Each row is a fresh launch, watched until nothing had changed for 1 s. Its key links to a scenario "
        "file that `tuilab run` takes as it is.",
        f"The depth or the budget left {found.untried} cells untried." if found.untried else "",
        _diagram(found),
        *(paragraphs(f"## {phrase(route_title(found, route))}", _table(found, route)) for route in routes),
    )
    store.write(
        {
            store.root / PAGE: f"{page}\n".encode(),
            **store.text_file(text),
            **store.files_with(found.results.values()),
        }
    )


def route_title(found: Exploration, route: Route) -> str:
    return f"{route}: {found.dialogs[route]}" if route.path else str(route)


def move_title(found: Exploration, attempt: Attempt) -> str:
    dialog = found.dialogs.get(attempt.route)
    labels = [option.label for option in dialog.options if option.key == attempt.move.text] if dialog else []
    return f"{attempt.move} ({labels[0]})" if labels else str(attempt.move)


def ending(result: Result) -> str:
    return (
        describe_state(result.steps[-1].state, result.steps[-1].kind)
        if result.claims_hold
        else result.outcome
    )


def _table(found: Exploration, route: Route) -> str:
    rows = []
    for attempt, result in found.results.items():
        if attempt.route != route:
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
        start, end = attempt.route.situation, ending(result)
        unchanged = stays.get(start, start)
        if attempt.route.path:
            start = unchanged = str(found.dialogs[attempt.route])
        if result.claims_hold and end != unchanged:
            end = attempt.route.situation if end == stays.get(attempt.route.situation) else end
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
