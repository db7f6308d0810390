import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from samples import entry, result, screen, step

from tuilab.cli import main
from tuilab.files import write_files
from tuilab.report.changes import changes
from tuilab.report.dialogs import option_changes
from tuilab.results.result import Failure
from tuilab.results.steps import Capture, LabelledScreen
from tuilab.results.store import Store
from tuilab.states.reading import Option

MENU = "  Would you like to run it?\n\n› 1. Yes\n  2. No\n\n  Press enter to confirm"


def said(*pairs):
    return [(one.topic, one.sentence) for one in changes(pairs)]


def showing(before, after, **fields):
    return tuple(result(screens=[screen(text)], **fields) for text in (before, after))


def options(text):
    return [Option(word.lstrip(">"), selected=word.startswith(">")) for word in text.split()]


def diff(*arguments):
    return CliRunner().invoke(main, ["diff", *arguments])


def test_a_key_comes_before_wording_and_records_come_last():
    old = result(steps=[step("Esc", ["a"])], screens=[screen("esc to stop")])
    new = result(steps=[step("Esc", ["a", "b"], state="busy")], screens=[screen("esc to halt")])
    assert said((old, new)) == [
        ("behaviour", "“Esc” now ends in busy, not idle"),
        ("wording", "`esc to stop` → `esc to halt`"),
        ("records", "“Esc” now adds `b`"),
    ]


def test_one_key_in_two_situations_is_two_changes():
    def ending(state, table):
        return result(params={"situation": table}, steps=[step("Esc", table=table, state=state)])

    assert [
        one for _, one in said(*((ending("idle", at), ending("busy", at)) for at in ("Idle", "Draft")))
    ] == [
        "“Esc” (Idle) now ends in busy, not idle",
        "“Esc” (Draft) now ends in busy, not idle",
    ]


def test_a_change_is_said_once_wherever_it_shows():
    (change,) = changes(showing(f"* Running {one}", f"> Running {one}", case=one) for one in ("ls", "cat"))
    assert [place.case for place in change.places] == ["ls", "cat"]


def test_a_version_a_models_name_and_a_wrap_are_no_change():
    assert said(showing("v1.2.0 GPT-6.2-Sol ~/work", "v1.10.4 GPT-6.3-Astra ~/\nwork")) == []
    assert said(showing("retry 2 of 3", "retry 2 of 5")) != []


def test_a_changed_outcome_gives_the_claim_that_failed():
    failed = result("fails", failure=Failure("expected state idle within 5 s\nnearest row", "Esc"))
    assert said((result(), failed)) == [
        ("behaviour", "No longer holds. It fails at “Esc”: `expected state idle within 5 s`")
    ]


def test_a_step_that_is_named_after_a_renamed_option_is_not_absent():
    old, new = (result(steps=[step(name)]) for name in ("Yes, continue", "Trust"))
    assert said((old, new)) == [("wording", "“Yes, continue” is now “Trust”")]


@pytest.mark.parametrize(
    ("after", "clauses"),
    [
        (">Yes No", []),
        (">Sure No", ["renames `Yes` to `Sure`"]),
        ("Yes >No", ["selects `No` by default, not `Yes`"]),
        (">Yes Always No", ["gains `Always`", "moves `No` from 2 to 3"]),
        (">Yes", ["loses `No`"]),
    ],
)
def test_options(after, clauses):
    assert option_changes(options(">Yes No"), options(after)) == clauses


def test_a_dialog_that_is_new_and_one_that_the_classifier_no_longer_reads():
    def saving(*texts):
        saved = [LabelledScreen("ask", "dialog", Capture(text, (100, 30))) for text in texts]
        return result(agent="codex", screens=saved)

    assert said((saving(), saving(MENU))) == [("dialogs", "The screen `ask` is new")]
    assert said((saving(MENU), saving("Run it? [y/n]")))[0] == (
        "classifier",
        "The screen `ask` is labelled dialog, and reads as unknown",
    )


def test_a_dialog_that_only_ends_a_step_has_its_default_compared():
    def ending_in(text):
        return result(agent="codex", steps=[step("Enter", state="dialog", capture=Capture(text, (100, 30)))])

    moved = MENU.replace("› 1", "  1").replace("  2", "› 2")
    assert said((ending_in(MENU), ending_in(moved))) == [
        ("dialogs", "The dialog after “Enter” selects `No` by default, not `Yes`")
    ]


def test_an_accepted_result_of_other_code_is_not_compared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tuilab.toml").touch()
    results = [
        result(release=release, agent="codex", case=case, code=code, observed={"rows": rows})
        for case, release, code, rows in [
            ("edited", "9.0.0", "old", 1),
            ("edited", "9.1.0", "new", 2),
            ("both_old", "9.0.0", "old", 3),
            ("both_old", "9.1.0", "old", 4),
        ]
    ]
    text, store = entry(*results).text, Store(tmp_path)
    for case in text.cases:
        case.code = "new"
    write_files(store.text_file(text) | store.files_with(results))
    assert diff("codex@9.0.0", "codex@9.1.0").stdout.splitlines()[1:] == [
        "  900::both_old: rows: `3` → `4`",
        "",
        "1 of 1 cases differ; cases of 900 are on one side only",
    ]


def test_a_real_upgrade_fits_one_screen_and_leads_with_behaviour(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    lines = diff("codex@0.172.0", "codex@0.177.4").stdout.splitlines()
    assert lines[0] == "Acts differently" and len(lines) <= 24
    assert sum("`None of the above` to `Other`" in line for line in lines) == 1


@pytest.fixture
def two_runs(tmp_path, monkeypatch):
    """They differ in a record that no claim names."""
    monkeypatch.chdir(tmp_path)
    Path("tuilab.toml").touch()
    for name in "ab":
        one, store = entry(result(steps=[step("Esc", [name])])), Store(tmp_path / name)
        write_files(store.text_file(one.text) | store.files_with(one.results))


def test_json_comes_with_no_report(two_runs):
    ran = diff("a", "b", "--json")
    assert (ran.exit_code, ran.stderr) == (1, "")
    assert [one["topic"] for one in json.loads(ran.stdout)["changes"]] == ["records"]


def test_a_lab_can_choose_not_to_compare_records(two_runs):
    Path("tuilab.toml").write_text("compare_records = false")
    ran = diff("a", "b")
    assert (ran.exit_code, ran.stdout) == (0, "0 of 1 cases differ\n")
