import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from samples import result, step

from tuilab.report import outcomes, phrases, step_phrases
from tuilab.report.document import Documents
from tuilab.results.result import Failure
from tuilab.results.steps import Act
from tuilab.results.store import Store

PATTERN_OR_ESCAPE = re.compile(r"\\.|\(\?[a-z:=!<P]|\S\|\S|\[\^|\[[A-Za-z]{2}\]|\.[*+]|matching /")


def said(*acts, otherwise=None, **fields):
    return step_phrases.step_sentences(step(events=list(acts), **fields), otherwise or {})


def test_no_generated_line_of_the_book_holds_a_pattern_or_an_escape():
    book = [entry.as_shown() for entry in Store(Path(__file__).parents[2]).entries()]
    pages = Documents(book, ()).pages()
    assert len(pages) > 50
    parser = MarkdownIt("commonmark").enable("table")
    lines = [
        (name, "".join(part.content for part in token.children))
        for name, page in pages.items()
        for token in parser.parse(page)
        if token.type == "inline"
    ]
    assert [line for line in lines if PATTERN_OR_ESCAPE.search(line[1])] == []


@pytest.mark.parametrize(
    "act",
    [
        Act("expect_no_text", ["busy"], pattern=True),
        Act("expect_no_text", [r"esc to interrupt|\? for shortcuts"]),
        Act("expect_gone", [r"(?m)^[❯>]\xa0"]),
        Act("expect_no_text", ["[Rr]eject"]),
        Act("expect_text", ["(?s)a.*z"], seen="a whole\nscreen, to z"),
        Act("assert", ["tui.expect_exit() == 0"]),
    ],
)
def test_a_pattern_and_a_bare_assert_are_left_out_in_either_format(act):
    assert said(act) == "idle."


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (Act("expect_no_text", ["a|b"], pattern=True, says="with no footer"), "idle, with no footer."),
        (Act("assert", says="the prompt is lost"), "idle. The prompt is lost."),
        (Act("expect_text", [r"\d+"], seen="12", pattern=True), "idle, showing `12`."),
        (Act("expect_no_text", ["? for shortcuts"], 0.5), "idle, without `? for shortcuts`."),
        (Act("expect_no_records", [], 0.5), "idle. No record is added."),
        (Act("expect_no_records", [], 2), "idle. No record is added for 2 s."),
        (Act("expect_clipboard", ["a.*"], pattern=True), "idle. The clipboard is set."),
        (Act("expect_bell"), "idle. The bell rings."),
        (Act("expect_some_new_thing", ["x"]), "idle. Some new thing `x`."),
    ],
)
def test_a_claim_in_words(act, words):
    assert said(act) == words


def test_a_claim_before_the_last_input_only_sets_up():
    acts = Act("type", ["a"]), Act("expect_text", ["a"]), Act("press", ["Enter"]), Act("expect_text", ["b"])
    assert said(*acts) == "idle, showing `b`."


def test_text_that_came_and_went_is_not_said_to_show():
    assert said(Act("expect_text", ["hint"]), Act("expect_gone", ["hint"])) == "idle, without `hint`."


def test_an_observation_has_a_word_for_false():
    words = {"command lives": "command killed"}
    assert said(observed={"command lives": False}, otherwise=words) == "idle. Command killed."
    assert said(observed={"command lives": True}, otherwise=words) == "idle. Command lives."
    assert said(observed={"command lives": False}) == "idle. Command lives: no."


def test_claimed_records_are_named_and_the_rest_counted():
    records = [*"abcdef", "done"]
    assert said(Act("expect_records_among", ["done"]), records=records).endswith("added: `done` and 6 more.")
    assert said(records=records).endswith("added: 7 in all, the last `done`.")


def test_a_crash_is_no_exit():
    assert said(state="exited", exit_status=-6) == "the TUI is killed by SIGABRT."
    assert said(Act("press", ["C-d"]), state="exited", exit_status=0) == "the TUI exits with status 0."


def test_input_has_no_escape():
    assert phrases.act_phrase(Act("type", ["a\x1bb\r"])) == "typed `a␛b ⏎`"
    assert phrases.act_phrase(Act("press", ["C-c", "M--", "Escape"])) == "pressed `Ctrl+C`, `Alt+-`, `Esc`"


def test_the_mouse_names_its_target_unless_that_is_a_pattern():
    assert phrases.act_phrase(Act("click", ["Yes"])) == "clicked `Yes`"
    assert phrases.act_phrase(Act("click", [r"\d+\. Yes"])) == "clicked the text in question"
    assert phrases.act_phrase(Act("drag", [r"from ^\w+ to end"])) == "dragged the mouse"


def test_a_failure_is_quoted_without_its_pattern():
    failed = result("fails", failure=Failure(r"expected text matching /\d+/ within 5 s"))
    assert outcomes.why_phrase(failed) == "`expected text that fits its pattern within 5 s`"
