import pytest
from samples import result, screen, step

from tuilab.results.compare import behaviour_differences, differences
from tuilab.results.privacy import Privacy
from tuilab.results.result import Machine
from tuilab.results.steps import Act


def aspects(before, after):
    return [one.aspect for one in differences(before, after)]


def test_dates_timings_and_chance_are_no_difference():
    def run(date, took, rate):
        steps = [step(events=[Act("expect_text", ["a"], took=took)])]
        return result(
            steps=steps, seconds=took, rates=rate, machine=Machine(date, "x", "CI", "3.6a", "portable")
        )

    assert aspects(run("2027-01-01", 0.1, {}), run("2027-05-05", 9.0, {})) == []
    assert aspects(run("2027-01-01", 0.1, {"lost": (1, 9)}), run("2027-01-01", 0.1, {"lost": (7, 9)})) == []


@pytest.mark.parametrize(
    ("before", "after", "marks", "expected"),
    [
        ("ab", "ba", {}, ["records"]),
        ("ab", "ba", {"unordered": True}, []),
        ("ab", "abb", {"unordered": True}, ["records"]),
        ("ab", "axb", {"racing": ["x"]}, []),
        ("ab", "ayb", {"racing": ["x"]}, ["records"]),
    ],
)
def test_only_racing_records_may_move(before, after, marks, expected):
    assert aspects(*(result(steps=[step(records=one, **marks)]) for one in (before, after))) == expected


def test_true_is_not_one():
    assert aspects(result(observed={"n": True}), result(observed={"n": 1})) == ["observation"]


def test_a_screen_differs_outside_its_volatile_cells_and_is_no_behaviour():
    def shown(text):
        return result(screens=[screen(text, volatile=[r"\d+s"])])

    assert aspects(shown("Working 9s  esc"), shown("Working 10s esc")) == []
    assert aspects(shown("Working 9s"), shown("Thinking 9s")) == ["screen"]
    assert behaviour_differences(shown("Working 9s"), shown("Thinking 9s")) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (0, 0, []),
        (0, 1, ["exited with status 0 → exited with status 1"]),
        (0, -6, ["exited with status 0 → killed by signal 6"]),
        (None, 0, []),
        (None, 130, []),
        (None, -6, ["exited → killed by signal 6"]),
    ],
)
def test_a_crash_is_no_clean_exit_and_format_1_has_no_status(before, after, expected):
    found = differences(*(result(steps=[step(state="exited", exit_status=one)]) for one in (before, after)))
    assert [f"{one.before} → {one.after}" for one in found] == expected


@pytest.mark.parametrize(("there", "here"), [("user", "ada"), ("ada", "user"), ("user", "user")])
def test_a_name_that_is_an_ordinary_word_is_no_change(monkeypatch, there, here):
    def observed(by, word):
        monkeypatch.setenv("LOGNAME", by)
        return result(
            observed={"seen": Privacy().value([f"{word}_message", {word: f"1\n{word}"}, f"{by}-fix"])}
        )

    baseline = observed(there, "user")
    assert aspects(baseline, observed(here, "user")) == []
    assert aspects(baseline, observed(here, "tool")) == ["observation"]


def test_nor_is_it_in_a_label_that_was_read_from_a_masked_screen(monkeypatch):
    monkeypatch.setenv("LOGNAME", "user")
    now = result(observed={"options": [Privacy().text("Ask the user")]})
    assert aspects(result(observed={"options": ["Ask the user"]}), now) == []
    assert aspects(result(observed={"options": ["Ask the tool"]}), now) == ["observation"]


def test_a_result_from_before_values_were_masked_is_compared_as_if_they_had_been():
    def run(mask, address):
        name = mask("Type ada@example.org")
        return result(steps=[step(name)], observed={name: mask(address)})

    stored, mask = run(str, "ada@example.org"), Privacy().value
    assert behaviour_differences(stored, run(mask, "ada@example.org")) == []
    assert len(behaviour_differences(stored, run(mask, "bob@example.org"))) == 1
