"""A fact and its cases, as a scenario file declares them."""

import inspect
import itertools
import linecache
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import overload

from tuilab.errors import UsageError
from tuilab.results.privacy import Privacy
from tuilab.results.result import QUESTIONS, Param, case_id

Params = Mapping[str, Sequence[Param]] | Sequence[Mapping[str, Param]]

DEFAULT_TIME_LIMIT = 180.0


@dataclass(frozen=True)
class Case:
    function: Callable[..., None]
    params: dict[str, Param]
    race: int
    live: bool
    smoke: bool
    time_limit: float
    answers: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def shown_params(self) -> dict[str, Param]:
        """With private text masked, unless the scenario spells the value out and so publishes it anyway."""
        masked: dict[str, Param] = Privacy().value(self.params, is_label=True)
        if masked == self.params:
            return masked
        source = "".join(linecache.getlines(inspect.getfile(inspect.unwrap(self.function))))
        return masked | {name: value for name, value in self.params.items() if str(value) in source}

    @property
    def id(self) -> str:
        return case_id(self.name, self.shown_params)

    @property
    def claim(self) -> str:
        return inspect.getdoc(self.function) or ""


class Fact:
    """One numbered statement about an agent, or with no `agent` about any.

    The prose is Markdown, in which "fact 36" becomes a link.
    """

    def __init__(
        self,
        number: int,
        title: str,
        *,
        agent: str | None = None,
        method: str = "",
        mechanism: str = "",
        incident: str = "",
        not_measured: Sequence[str] = (),
    ) -> None:
        if not isinstance(number, int) or number < 1:
            raise UsageError(f"a fact's number is a whole number from 1, not {number!r}")
        if not title.strip():
            raise UsageError(f"fact {number} needs a title")
        self.number = f"{number:03d}"
        self.title = " ".join(title.split())
        self.agent = agent.lower() if agent else None
        self.method, self.mechanism, self.incident = map(inspect.cleandoc, (method, mechanism, incident))
        items = [not_measured] if isinstance(not_measured, str) else not_measured
        self.not_measured = [inspect.cleandoc(item) for item in items]
        self.cases: list[Case] = []

    @overload
    def case[CaseFunction: Callable[..., None]](self, function: CaseFunction, /) -> CaseFunction: ...

    @overload
    def case[CaseFunction: Callable[..., None]](
        self,
        /,
        *,
        params: Params = ...,
        race: int = ...,
        live: bool = ...,
        smoke: bool = ...,
        time_limit: float = ...,
        answers: str | Sequence[str] = ...,
    ) -> Callable[[CaseFunction], CaseFunction]: ...

    def case[CaseFunction: Callable[..., None]](
        self,
        function: CaseFunction | None = None,
        /,
        *,
        params: Params = ({},),
        race: int = 0,
        live: bool = False,
        smoke: bool = False,
        time_limit: float = DEFAULT_TIME_LIMIT,
        answers: str | Sequence[str] = (),
    ) -> CaseFunction | Callable[[CaseFunction], CaseFunction]:
        """Add a case: a function of a `Lab`, whose docstring is its claim.

        `params` is a list of keyword arguments, or a table of values to combine in every way.
        `race` is the number of trials of a case that records a rate.
        `live` marks it as fit for the real service, and `smoke` puts it in `run --smoke`.
        `answers` puts it on the agent's page of the site, under these everyday questions.
        """
        questions = (answers,) if isinstance(answers, str) else tuple(answers)
        if unknown := [one for one in questions if one not in QUESTIONS]:
            raise UsageError(f"{unknown[0]!r} is not a question; they are {', '.join(QUESTIONS)}")
        if not isinstance(race, int) or not isinstance(time_limit, int | float) or time_limit <= 0:
            raise UsageError("`race` is a number of trials, and `time_limit` a number of seconds above 0")

        def add(function: CaseFunction) -> CaseFunction:
            if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
                raise UsageError(f"case {function.__name__} must be a plain function")
            taken = {other.id for other in self.cases}
            for values in _combinations(params):
                case = Case(function, values, race, live, smoke, time_limit, questions)
                if case.id in taken:
                    raise UsageError(f"fact {self.number} has two cases named {case.id}")
                taken.add(case.id)
                self.cases.append(case)
            return function

        return add(function) if function else add


def _combinations(params: Params) -> list[dict[str, Param]]:
    if isinstance(params, Mapping):
        for name, values in params.items():
            if isinstance(values, str) or not isinstance(values, Collection) or not values:
                raise UsageError(f"the parameter {name!r} needs a list of one or more values, not {values!r}")
        rows = [dict(zip(params, values, strict=True)) for values in itertools.product(*params.values())]
    else:
        rows = [dict(values) for values in params]
    if not rows:
        raise UsageError("`params` is empty, so the case would never run")
    for value in (value for row in rows for value in row.values()):
        if not isinstance(value, Param):
            raise UsageError(f"a parameter is text, a number, a boolean or None, not {value!r}")
    return rows
