"""Made-up results, for the tests of what compares and renders them."""

from tuilab.results.result import CaseText, FactText, Failure, Machine, Result
from tuilab.results.steps import Capture, LabelledScreen, Step
from tuilab.results.store import Entry


def result(outcome="holds", release="1.0.0", *, failed_at=None, steps=None, **fields):
    defaults = {
        "fact": "900",
        "case": "case",
        "agent": "fake",
        "agent_title": "Fake",
        "os": "linux",
        "machine": Machine("2027-01-02", "Debian 12, x86_64", "CI", "3.3a", "namespaces"),
        "failure": Failure("it went wrong", failed_at or "")
        if outcome in ("fails", "error", "known-fault")
        else None,
    }
    return Result(outcome=outcome, release=release, steps=steps or [], **defaults | fields)


def step(name="step", records=(), **fields):
    return Step(name=name, records=list(records), **{"state": "idle"} | fields)


def screen(text, name="screen", volatile=(), **fields):
    return LabelledScreen(name, "idle", Capture(text, (100, 30), volatile=list(volatile)), **fields)


def entry(*results, number="900", title="A fact", claim="A claim.", mechanism="", agent="fake"):
    cases = [CaseText(name, claim, [name]) for name in dict.fromkeys(one.case for one in results)]
    return Entry(
        FactText(number, title, agent, "scenarios/fact.py", "", mechanism, "", [], cases), list(results)
    )
