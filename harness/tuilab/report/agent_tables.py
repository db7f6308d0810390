"""What the same step does in each agent, from the facts that run on any."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from tuilab.report import outcomes, step_phrases
from tuilab.report.markdown import code, paragraphs, phrase, table
from tuilab.report.terminals import elsewhere
from tuilab.results.result import Result
from tuilab.results.steps import Step
from tuilab.results.store import Entry
from tuilab.states.reading import describe_state

LEGEND = (
    "A cell gives the state afterwards, and what was observed. "
    "Where most agents agree, the others are in **bold**. "
    "Another terminal than `tmux` is named only where an agent differs in it."
)
_WIDEST_TABLE = 5


@dataclass
class Reaction:
    """One way in which agents take a step. Its words are Markdown."""

    state: str
    observed: str
    shown_by: list[tuple[Result, Step]] = field(default_factory=list)
    is_odd: bool = False
    """More than half of the agents share another."""
    terminal: str = ""
    """Set if it is what one agent does in that terminal, and not in the default."""

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.state, self.observed]))


AgentTable = dict[str, list[Reaction]]
"""By the step's name, the commonest first, and those of other terminals last."""


def agent_tables(entry: Entry) -> dict[str, AgentTable]:
    """By the name that the scenario gave each."""
    results = [result for newest in entry.newest().values() for result in newest if result.claims_hold]
    # One wording for all, so that an agent measured before the words were written does not stand out.
    otherwise = {name: words for result in results for name, words in result.otherwise.items()}
    found: dict[str, dict[str, dict[str, tuple[Result, Step]]]] = {}
    for result in results:
        for step in (step for step in result.steps if step.table):
            found.setdefault(step.table, {}).setdefault(step.name, {})[result.agent] = result, step
    tables = {
        title: {name: _reactions(by_agent, otherwise) for name, by_agent in steps.items()}
        for title, steps in found.items()
    }
    for one in elsewhere(entry):
        for usual, other in (pair for pair in one.differing if pair[0] in results):
            for step, reaction in _reactions_elsewhere(usual, other, otherwise):
                tables[step.table][step.name].append(reaction)
    return tables


def _reactions_elsewhere(
    usual: Result, other: Result, otherwise: Mapping[str, str]
) -> Iterator[tuple[Step, Reaction]]:
    theirs = {step.name: step for step in other.steps}
    for step in (step for step in usual.steps if step.table and step.name in theirs):
        words = _words(other, theirs[step.name], otherwise)
        if other.failure and other.failure.step == step.name:
            words = words[0], outcomes.why_phrase(other)
        if words != _words(usual, step, otherwise):
            yield step, Reaction(*words, [(other, theirs[step.name])], terminal=other.terminal)


def _words(result: Result, step: Step, otherwise: Mapping[str, str]) -> tuple[str, str]:
    observed = step_phrases.observed_phrases(step.observed, otherwise)
    if step is result.steps[-1]:
        observed += outcomes.rate_phrases(result)
    killed = (step.exit_status or 0) < 0
    state = step_phrases.tui_phrase(step) if killed else phrase(describe_state(step.state, step.kind))
    return state, "; ".join(observed)


def _reactions(by_agent: Mapping[str, tuple[Result, Step]], otherwise: Mapping[str, str]) -> list[Reaction]:
    reactions: dict[tuple[str, str], Reaction] = {}
    for result, step in by_agent.values():
        words = _words(result, step, otherwise)
        reactions.setdefault(words, Reaction(*words)).shown_by.append((result, step))
    usual, *others = sorted(reactions.values(), key=lambda one: -len(one.shown_by))
    for reaction in others:
        reaction.is_odd = len(usual.shown_by) * 2 > len(by_agent)
    return [usual, *others]


def as_markdown(entry: Entry) -> str:
    """An agent to a row, since there are more of them than fit across a page."""
    agents = {agent: outcomes.build_name(results[0]) for agent, results in entry.newest().items()}
    return paragraphs(
        *(part for title, steps in agent_tables(entry).items() for part in _tables(title, steps, agents))
    )


def _tables(title: str, steps: AgentTable, agents: Mapping[str, str]) -> Iterator[str]:
    texts = {
        (result.agent, reaction.terminal, name): f"**{reaction}**" if reaction.is_odd else str(reaction)
        for name, reactions in steps.items()
        for reaction in reactions
        for result, _ in reaction.shown_by
    }
    for start in range(0, len(steps), _WIDEST_TABLE):
        names = list(steps)[start : start + _WIDEST_TABLE]
        rows = []
        for agent, build in agents.items():
            rows.append([build, *(texts.get((agent, "", name), "not measured") for name in names)])
            for terminal in sorted({key[1] for key in texts if key[0] == agent and key[2] in names} - {""}):
                cells = (texts.get((agent, terminal, name), "") for name in names)
                rows.append([f"{build} in {code(terminal)}", *cells])
        yield table([phrase(title), *map(phrase, names)], rows)
