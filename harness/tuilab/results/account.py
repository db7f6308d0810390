"""Folds a case's events into the steps, observations and screens that its result keeps."""

from collections.abc import Iterable

from tuilab.results import events
from tuilab.results.steps import Account, Step


def account_of(log: Iterable[events.Event]) -> Account:
    fold = _Fold()
    for event in log:
        fold.take(event)
    return fold.account


class _Fold:
    def __init__(self) -> None:
        self.account = Account()
        self._step: Step | None = None
        self._open_verbs = 0
        self._last_input = 0.0

    def take(self, event: events.Event) -> None:
        account, step = self.account, self._step
        match event:
            case events.StepBegan(name, table, known_fault, no_effect):
                self._step = Step(
                    name=name, table=table, known_fault=known_fault, no_effect=no_effect, before=account.after
                )
                account.steps.append(self._step)
                account.after = []
            case events.StepEnded() if step:
                step.state, step.kind, step.exit_status = event.state, event.kind, event.exit_status
                step.capture, self._step = event.capture, None
                step.allow(event.leeway)
            case events.VerbBegan():
                self._open_verbs += 1
            case events.VerbEnded():
                self._open_verbs -= 1
            case events.Deed():
                self._take_deed(event)
            case events.Recorded(name) if step:
                step.records.append(name)
            case events.Observed():
                self._take_observation(event)
            case events.Counted(name, happened):
                count, trials = account.rates.get(name, (0, 0))
                account.rates[name] = (count + happened, trials + 1)
                if step and name not in step.rates:
                    step.rates.append(name)
            case events.ScreenSaved(screen):
                account.screens.append(screen)
            case events.Launched(conditions):
                account.launches.append(conditions)

    def _take_deed(self, deed: events.Deed) -> None:
        if isinstance(deed, events.Sent) or deed.kind.startswith("launch"):
            self._last_input = deed.t
        if isinstance(deed, events.ClaimedRecords) and self._step:
            self._step.allow(deed.leeway)
        if self._open_verbs:
            return
        acts, act = self._step.events if self._step else self.account.after, deed.act
        if isinstance(deed, events.Sent) and deed.goes_on and acts:
            acts[-1].args, acts[-1].declared = [*acts[-1].args, *act.args], act.declared
            return
        if act.is_claim and act.declared is None:
            act.took = round(deed.t - self._last_input, 3)
        acts.append(act)

    def _take_observation(self, seen: events.Observed) -> None:
        if self._step:
            self._step.observed[seen.name] = seen.value
        if seen.otherwise:
            self.account.otherwise[seen.name] = seen.otherwise
        # A name that several steps use keeps each of its values.
        key, count = seen.name, 1
        while key in self.account.observed:
            count += 1
            key = f"{seen.name} ({count})"
        self.account.observed[key] = seen.value


def so_far(account: Account) -> list[str]:
    """What was done and claimed, a line each, for a failure's report."""
    step_of = {id(act): f"{step.name}: " for step in account.steps for act in step.events}
    return [step_of.get(id(act), "") + str(act) for act in account.all_events()]
