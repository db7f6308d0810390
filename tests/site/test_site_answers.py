import re
from pathlib import Path

import pytest
from samples import entry, result, step
from site_books import result as on_release
from site_books import text

from tuilab import Fact
from tuilab.errors import UsageError
from tuilab.report.site.answers import answers, questions_of
from tuilab.report.site.gallery import named_screens, shown_options
from tuilab.report.site.histories import histories
from tuilab.report.site.upgrades import upgrades
from tuilab.results.steps import Act, Capture, LabelledScreen
from tuilab.results.store import Entry, Store


def pressed(situation, outcome="holds", **ending):
    one = step(before=[Act("reach", [situation])], events=[Act("press", ["Escape"])], **ending)
    return result(outcome, steps=[one])


@pytest.mark.parametrize(
    ("situation", "ending", "questions"),
    [
        ("running", {"observed": {"command lives": False}}, ["interrupt", "kill"]),
        ("running", {"observed": {"command lives": True}}, ["interrupt"]),
        ("running", {"observed": {"command lives": False}, "state": "exited"}, []),
        ("approval", {"observed": {"command ran": True}}, ["approve"]),
        ("approval", {"observed": {"command ran": False}}, ["decline"]),
        ("approval", {"observed": {"command ran": False}, "state": "dialog"}, []),
        ("idle", {"state": "exited"}, ["quit"]),
        ("idle", {"state": "exited", "exit_status": -6}, []),
    ],
)
def test_a_step_answers_by_how_it_ended(situation, ending, questions):
    one = pressed(situation, **ending)
    assert questions_of(one, one.steps[0]) == questions


def test_a_case_that_does_not_hold_answers_nothing():
    def found(outcome):
        one = entry(pressed("streaming", outcome))
        one.text.cases[0].answers = ["quit"]
        return [question for question, some in answers([one])["fake"].items() if some]

    assert (found("holds"), found("known-fault")) == (["interrupt", "quit"], [])


def test_an_unknown_question_is_refused():
    with pytest.raises(UsageError, match="'stop' is not a question; they are start, send"):
        Fact(900, "A fact").case(answers="stop")


def test_the_book_answers_every_question_for_these_agents():
    found = answers(Store(Path(__file__).parents[2]).entries())
    for agent in ("claude", "codex", "gemini", "opencode"):
        assert [question for question, some in found[agent].items() if not some] == []
    assert "`/stop`" in found["codex"]["kill"][0].claim


def test_a_change_that_was_undone_is_not_between_the_releases_around_it():
    states = {"1.1.0": "idle", "1.2.0": "busy", "1.3.0": "idle"}
    (own,) = upgrades(histories(Entry(text(1), [on_release(1, one, state=states[one]) for one in states])))
    assert [upgrade.release for upgrade in own.one_by_one()] == ["1.3.0", "1.2.0"]
    sightings = [one for found in own.between_any_two().values() for same in found for one in same]
    assert {(*one.older, *one.newer) for one in sightings} == {("1.1.0", "1.2.0"), ("1.2.0", "1.3.0")}


def test_an_option_is_shown_whole_or_marked_as_cut():
    rows = """  Would you like to run it?

        › 1. Yes, proceed
          2. Yes, and don't ask again
             for this command

          Press enter to confirm"""
    capture = Capture(re.sub(r"\n {8}", "\n", rows), (30, 16))
    saved = LabelledScreen("ask", "dialog", capture, options=["Yes", "Yes, and"])
    (named,) = named_screens([entry(result(agent="codex", screens=[saved]))])
    assert [one.label for one in shown_options(named.newest)] == ["Yes, proceed", "Yes, and don't ask again…"]
