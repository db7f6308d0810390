"""What differs between two releases, as sentences: each once, and first what would break a driver.

`results.compare` decides what differs. This only words, merges and ranks it, for `diff`, `bisect`, the
documents and the site.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from tuilab.report import outcomes, phrases, step_phrases
from tuilab.report.dialogs import option_changes, options_of, reading_of
from tuilab.report.markdown import code, in_words, phrase, quote, value
from tuilab.report.rewordings import rewording, rewordings
from tuilab.report.stretches import Pair
from tuilab.results.compare import ABSENT, Difference, differences
from tuilab.results.result import Result
from tuilab.results.steps import Capture, LabelledScreen
from tuilab.states.reading import describe_state

Topic = Literal["behaviour", "dialogs", "classifier", "wording", "records"]
HEADINGS: dict[Topic, str] = {
    "behaviour": "Acts differently",
    "dialogs": "Dialogs",
    "classifier": "No longer read by the classifier",
    "wording": "Wording",
    "records": "Records",
}
"""In the order of what matters to a driver."""
Compare = Callable[[Result, Result], list[Difference]]


class CaseOfFact(NamedTuple):
    fact: str
    case: str


@dataclass
class Change:
    topic: Topic
    sentence: str
    """Markdown."""
    key: str = ""
    """Equal for one change that shows in several places. By default, the sentence."""
    screen: str = ""
    """The name of the screen that it rewords."""
    places: list[CaseOfFact] = field(default_factory=list)
    captures: tuple[Capture | None, Capture | None] = (None, None)
    """Of its first place."""

    def __post_init__(self) -> None:
        self.key = self.key or self.sentence

    @property
    def facts(self) -> list[str]:
        return list(dict.fromkeys(place.fact for place in self.places))


def changes(pairs: Iterable[Pair], compare: Compare | None = None) -> list[Change]:
    """With `compare`, only the differences that it finds."""
    return sorted(_screen_by_screen(single_changes(pairs, compare)), key=_rank)


def single_changes(pairs: Iterable[Pair], compare: Compare | None = None) -> list[Change]:
    """In the order of the cases, and with each rewording by itself."""
    merged: dict[str, Change] = {}
    for old, new in pairs:
        found = [
            replace(change, captures=difference.captures)
            for difference in (compare or differences)(old, new)
            for change in _explained(difference, old, new)
        ]
        for change in (*found, *(() if compare else _options(old, new))):
            first = merged.setdefault(change.key, change)
            first.places = list(dict.fromkeys([*first.places, CaseOfFact(new.fact, new.case_id)]))
    return list(merged.values())


def _rank(change: Change) -> tuple[int, int]:
    """Of wordings, the one that shows in the most places comes first."""
    return list(HEADINGS).index(change.topic), -len(change.places) * (change.topic == "wording")


def _screen_by_screen(found: Iterable[Change]) -> Iterator[Change]:
    """The rewordings that only one screen has become one change."""
    of_screen: dict[tuple[CaseOfFact, str], list[Change]] = {}
    for change in found:
        if change.screen and len(change.places) == 1:
            of_screen.setdefault((change.places[0], change.screen), []).append(change)
        else:
            yield change
    for (_, name), (first, *others) in of_screen.items():
        whole = f"The screen {code(name)} differs in {len(others) + 1} places, first: {first.sentence}"
        yield replace(first, sentence=whole, key=whole) if others else first


def by_heading(found: Iterable[Change]) -> dict[str, list[Change]]:
    grouped: dict[str, list[Change]] = {}
    for change in found:
        grouped.setdefault(HEADINGS[change.topic], []).append(change)
    return grouped


def _explained(difference: Difference, old: Result, new: Result) -> Iterable[Change]:
    explain = {
        "outcome": _outcome,
        "state": _state,
        "observation": _observation,
        "records": _records,
        "screen": _screen,
        "script": _script,
    }
    return explain[difference.aspect](difference, old, new)


def _step(name: str, result: Result) -> str:
    """The cases of one function share their steps' names, and then the table tells the situation."""
    table = next((step.table for step in result.steps if step.name == name and result.params), "")
    return f"“{phrase(name)}”" + f" ({phrase(table)})" * bool(table)


def _outcome(_: Difference, old: Result, new: Result) -> Iterator[Change]:
    if new.claims_hold:
        yield Change("behaviour", f"Now holds. Before, it {_failing(old, 'was', 'failed')}")
    elif old.claims_hold:
        yield Change("behaviour", f"No longer holds. It {_failing(new, 'is', 'fails')}")
    else:
        yield Change(
            "behaviour", f"It {_failing(new, 'is', 'fails')}. Before, it {_failing(old, 'was', 'failed')}"
        )


def _failing(result: Result, is_: str, fails: str) -> str:
    """With the claim that failed."""
    if not (failure := result.failure) or result.outcome not in ("fails", "known-fault"):
        return f"{is_} {result.outcome}: {outcomes.why_phrase(result)}"
    where = f" at “{phrase(failure.step)}”" * bool(failure.step)
    return f"{fails}{where}: {outcomes.failure_phrase(failure)}"


def _state(difference: Difference, old: Result, new: Result) -> Iterator[Change]:
    step, was, now = _step(difference.where, new), phrase(difference.before), phrase(difference.after)
    if ABSENT in (difference.before, difference.after):
        gone_or_new = Change(
            "behaviour", f"The step {step} is {'new' if difference.before == ABSENT else 'gone'}"
        )
        yield _renamed_step(difference.where, old, new) or gone_or_new
    elif difference.after == "unknown":
        yield Change("classifier", f"The screen after {step} reads as unknown, and was {was}")
    else:
        yield Change("behaviour", f"{step} now ends in {now}, not {was}")


def _renamed_step(name: str, old: Result, new: Result) -> Change | None:
    """A step that is named after an option gets another name with it."""
    names = [{step.name for step in result.steps} for result in (old, new)]
    for was, now in zip(old.steps, new.steps, strict=False):
        if name in (was.name, now.name) and was.name not in names[1] and now.name not in names[0]:
            renamed = f"“{phrase(was.name)}” is now “{phrase(now.name)}”"
            before, after = (phrase(describe_state(step.state, step.kind)) for step in (was, now))
            if before == after:
                return Change("wording", renamed)
            return Change("behaviour", f"{renamed}, and ends in {after}, not {before}")
    return None


def _observation(difference: Difference, old: Result, new: Result) -> Iterator[Change]:
    name = phrase(difference.where)
    was, now = old.observed.get(difference.where), new.observed.get(difference.where)
    step = next(
        (f" after {_step(one.name, new)}" for one in new.steps if difference.where in one.observed), ""
    )
    if isinstance(was, bool) and isinstance(now, bool):
        yield Change("behaviour", f"{'Now' if now else 'No longer'} true{step}: {name}")
    # Several words are a row of the screen. A single one is more likely a value, such as a status.
    elif isinstance(was, str) and isinstance(now, str) and " " in was and " " in now:
        reworded = rewording(was, now)
        yield Change("wording", f"{name}: {quote(was)} → {quote(now)}", reworded.key if reworded else "")
    else:
        # A rate is compared as an observation too.
        before, after = (
            value(one.observed[difference.where]) if difference.where in one.observed else phrase(shown)
            for one, shown in ((old, difference.before), (new, difference.after))
        )
        yield Change("behaviour", f"{name}{step}: {before} → {after}")


def _records(difference: Difference, _: Result, new: Result) -> Iterator[Change]:
    was, now = (
        Counter(names.split(", ")) - Counter(["none"]) for names in (difference.before, difference.after)
    )
    added, dropped = (step_phrases.record_names(more.elements()) for more in (now - was, was - now))
    clauses = [f"now adds {added}" * bool(added), f"no longer adds {dropped}" * bool(dropped)]
    what = in_words(list(filter(None, clauses))) or "adds its records in another order"
    yield Change("records", f"{_step(difference.where, new)} {what}", key=f"records {what}")


def _screen(difference: Difference, old: Result, new: Result) -> Iterator[Change]:
    was, now = ({one.name: one for one in result.screens}.get(difference.where) for result in (old, new))
    name = code(difference.where)
    if not (was and now):
        topic: Topic = "dialogs" if any(one and one.state == "dialog" for one in (was, now)) else "wording"
        yield Change(topic, f"The screen {name} is {'gone' if was else 'new'}")
        return
    states = [phrase(describe_state(one.state, one.kind)) for one in (was, now)]
    if states[0] != states[1]:
        yield Change("behaviour", f"The screen {name} is now {states[1]}, not {states[0]}")
    if not _misread(old.agent, was) and (misread := _misread(new.agent, now)):
        yield Change(
            "classifier", f"The screen {name} is labelled {states[1]}, and reads as {phrase(misread)}"
        )
    options = options_of(old.agent, was), options_of(new.agent, now)
    said = [option.label for some in options for option in some] if option_changes(*options) else []
    for one in rewordings(was.capture, now.capture):
        if not any(label in one.before or label in one.after for label in said):
            yield Change("wording", one.sentence, one.key, now.name)


def _options(old: Result, new: Result) -> Iterator[Change]:
    """Also of a dialog that only ends a step, and where only a colour shows the default."""
    before = _dialogs(old)
    for name, now in _dialogs(new).items():
        was = before.get(name)
        if was and was.kind == now.kind and was.capture.ansi != now.capture.ansi:
            clauses = "; ".join(option_changes(options_of(old.agent, was), options_of(new.agent, now)))
            if clauses:
                yield Change(
                    "dialogs", f"The dialog {name} {clauses}", clauses, captures=(was.capture, now.capture)
                )


def _dialogs(result: Result) -> dict[str, LabelledScreen]:
    """By what a sentence calls them. A race may end in any."""
    found = {code(screen.name): screen for screen in result.screens}
    for step in result.steps:
        if step.capture:
            found[f"after {_step(step.name, result)}"] = LabelledScreen(
                step.name, step.state, step.capture, step.kind
            )
    return {name: screen for name, screen in found.items() if screen.state == "dialog" and not result.rates}


def _misread(agent: str, screen: LabelledScreen) -> str:
    reading = reading_of(agent, screen.capture)
    if reading is None or screen.state == "exited":
        return ""
    return "" if reading.state == screen.state and screen.kind in ("", reading.kind) else str(reading)


def _script(_: Difference, old: Result, new: Result) -> Iterator[Change]:
    """A scenario that takes another way on each release shows what a driver has to do differently."""
    was, now = (
        Counter(phrases.act_phrase(act) for act in one.all_events() if act.is_input) for one in (old, new)
    )
    more, less = in_words(list(now - was)), in_words(list(was - now))
    clauses = [f"also {more}" * bool(more), f"no longer {less}" * bool(less)]
    if more or less:
        yield Change("behaviour", f"To get there, the scenario {in_words(list(filter(None, clauses)))}")
    elif old.reason != new.reason:
        yield Change("wording", f"The reason is now “{phrase(new.reason)}”, not “{phrase(old.reason)}”")
