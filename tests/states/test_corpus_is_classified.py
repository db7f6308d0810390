"""The classifier against every committed screen. The labels come from the scenarios."""

import pytest
from msgspec.structs import replace

from tuilab import classify
from tuilab.scoring.corpus import read_corpus

SAMPLES = read_corpus()
every_screen = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
every_dialog = pytest.mark.parametrize(
    "sample", [sample for sample in SAMPLES if sample.label.state == "dialog"], ids=lambda sample: sample.name
)


def read(sample, capture, titled=True):
    return classify(capture, agent=sample.label.agent, title=sample.label.title if titled else "")


@every_screen
def test_state_kind_and_options(sample):
    label = sample.label
    for ansi in (False, True):
        reading = read(sample, sample.capture(ansi=ansi))
        assert (reading.state, reading.kind) == (label.state, label.kind)
        if label.options:
            found = [option.label for option in reading.options]
            assert len(found) == len(label.options), found
            assert all(map(str.startswith, found, label.options, strict=True)), found


@every_screen
def test_with_no_title_it_is_right_or_says_that_it_is_not_certain(sample):
    reading = read(sample, sample.capture(ansi=False), titled=False)
    if reading.state != sample.label.state:
        assert reading.state == "unknown" or not reading.certain
        assert sample.label.title and sample.label.state != "dialog"


@every_screen
def test_the_form_of_the_capture_changes_nothing(sample):
    text = sample.capture(ansi=False).decode()
    forms = {
        "CRLF and a BOM": "\ufeff" + text.replace("\n", "\r\n"),
        "trailing blanks": "\n".join(row.ljust(sample.label.size[0]) for row in text.split("\n")),
        "no-break spaces": text.replace(" ", "\xa0"),
        "no-break spaces in runs": text.replace("  ", "\xa0 ").replace("\n", "\xa0\n"),
        "plain spaces only": text.replace("\xa0", " "),
        "no last newline": text.rstrip("\n"),
        "a tall pane": text + "\n" * 1000,
        "scrollback": "some earlier output\n" * 1000 + text,
    }
    expected = read(sample, text)
    for name, form in forms.items():
        reading = read(sample, form)
        assert replace(reading, rows=()) == replace(expected, rows=()), name


@every_dialog
def test_a_dialog_is_not_idle_with_something_drawn_below_it(sample):
    text = sample.capture(ansi=False).decode().rstrip()
    for below in ("  3 tasks (1 done, 2 open)\n  ✔ Read\n  ◻ Write", "  main · 12% context", "$ "):
        assert read(sample, f"{text}\n{below}\n").state != "idle", below


@every_dialog
def test_a_dialog_is_not_idle_while_its_last_rows_are_still_to_be_drawn(sample):
    rows = sample.capture(ansi=False).decode().rstrip().split("\n")
    # A mode that shows in the footer alone leaves no trace without it, so one of its rows must stay.
    own_rows = len(read(sample, "\n".join(rows)).rows)
    for missing in range(1, min(own_rows, 3)):
        assert read(sample, "\n".join(rows[:-missing])).state != "idle"


DETAILS = {
    "claude/sub-agent-works-v2-1-358": ["work in the background"],
    "claude/background-v2-1-358": ["work in the background"],
    "claude/logged-out-v2-1-358": ["problem: login"],
    "claude/logged-out-v2-1-319": ["problem: login"],
    "claude/retrying-v2-1-358": [],
    "claude/draft-v2-1-358": ["draft: 'an unsent draft'"],
    "codex/background-v0-177-4": ["work in the background"],
    "codex/rate-limit-v0-164-0": ["problem: limit"],
    "codex/server-error-v0-164-0": ["problem: error"],
    "codex/detached-v0-177-4": [],
    "codex/draft-v0-150-0": ["draft: 'a typed prompt'"],
    "gemini/tasks-idle-v0-72-0": ["work in the background"],
    "gemini/256-colours-idle-v0-72-0": [],
    "gemini/draft-v0-72-0": ["draft: 'Say hello.'"],
    "opencode/start-v1-19-5": [],
    "opencode/interrupted-with-draft-v1-19-5": ["draft: 'an unsent draft'"],
}


@pytest.mark.parametrize(("name", "details"), DETAILS.items())
def test_background_problem_and_draft(name, details):
    sample = next(sample for sample in SAMPLES if sample.name == name)
    assert [read(sample, sample.capture(ansi=ansi)).details for ansi in (False, True)] == [details] * 2


@pytest.mark.parametrize("agent", sorted({sample.label.agent for sample in SAMPLES}))
def test_a_title_at_rest_never_makes_a_turn_certainly_idle(agent):
    own = [sample for sample in SAMPLES if sample.label.agent == agent]
    title = next((sample.label.title for sample in own if sample.label.state == "idle"), "")
    # The wait for an MCP server at start-up is busy, but no turn.
    for sample in (one for one in own if one.label.state == "busy" and "starting-server" not in one.name):
        for ansi in (False, True):
            reading = classify(sample.capture(ansi=ansi), agent=agent, title=title)
            assert reading.state != "idle" or not reading.certain, sample.name
