import shutil

import pytest
from fake_agent.fixtures import INTERRUPT


def test_a_run_prints_the_public_json_and_writes_its_document(project, tmp_path):
    project.scenario(f"print('noise')\n{INTERRUPT}    print('more noise')\n")
    result = project.results("900", "--out", tmp_path / "out")["interrupt"]
    key = {name: result[name] for name in ("fact", "agent", "release", "outcome", "observed")}
    assert key == {
        "fact": "900",
        "agent": "fake",
        "release": "1.9.0",
        "outcome": "holds",
        "observed": {"note": "first"},
    }
    assert [(step["name"], step["state"], step["records"]) for step in result["steps"]] == [
        ("Ctrl+C", "dialog", []),
        ("`1`", "idle", ["aborted"]),
    ]
    assert "Stopped" in result["steps"][-1]["capture"]["ansi"]
    assert (
        "| `1` | idle | `aborted` | note: `first` |"
        in (tmp_path / "out/facts/900-a-made-up-fact.md").read_text()
    )
    assert project.record() == {}


def test_a_failure_needs_no_rerun(project):
    project.scenario()
    output = project.tuilab("run", "--agent", "fake@1.4.0", status=1)
    assert '900 interrupt on fake 1.4.0: fails at step "Ctrl+C"   scenarios/900_fact.py:14' in output
    assert "expected the task dialog" in output
    assert "state idle · TUI running · records added: aborted" in output
    assert "│ Stopped" in output


def test_accepting_an_equal_result_changes_no_byte_and_another_is_changed(project):
    project.scenario()
    project.tuilab("run")
    project.tuilab("accept")
    record = project.record()
    assert {"facts/README.md", "screens/fake/task-v1-9-0.ansi"} < set(record)
    assert "baseline fake 1.9.0" in project.tuilab("run")
    project.tuilab("accept")
    project.tuilab("render", "--check")
    assert project.record() == record

    project.scenario(INTERRUPT.replace("first", "other"))
    assert """observation of 'note': "first" → "other\"""" in project.tuilab("run", status=1)
    project.tuilab("accept")
    assert project.results()["interrupt"]["outcome"] == "holds"


def test_a_failure_is_accepted_only_with_a_reason_and_other_results_stay(project):
    project.scenario()
    project.tuilab("run", "--agent", "fake@1.6.0")
    project.tuilab("accept")
    record = project.record()
    project.tuilab("run", "--agent", "fake@1.4.0", status=1)
    assert "--differs REASON" in project.tuilab("accept", status=1)
    assert project.record() == record
    project.tuilab("accept", "--differs", "no dialog yet")
    assert all(
        project.record()[name] == content for name, content in record.items() if name.endswith(".json")
    )

    results = project.json("run", "--agent", "fake@1.4.0..1.6.0")["results"]
    assert [one["outcome"] for one in results] == ["known-fault", "fixed", "holds"]
    project.tuilab("run", "--agent", "fake@1.4.0", "--strict", status=1)
    assert project.results()["interrupt"]["release"] == "1.6.0"
    assert [one["release"] for one in project.json("run", "--every-release")["results"]] == ["1.4.0", "1.6.0"]


def test_an_error_is_never_accepted(project):
    project.scenario()
    assert "this release crashes" in project.tuilab("run", "--agent", "fake@1.3.0", status=3)
    project.tuilab("accept", "--differs", "anything", status=3)
    assert project.record() == {}


def test_render_takes_new_prose_and_keeps_a_hand_edit(project):
    project.scenario()
    project.tuilab("run")
    project.tuilab("accept")
    document = project.root / "facts/900-a-made-up-fact.md"
    document.write_bytes(document.read_bytes().replace(b"\n", b"\r\n"))
    project.tuilab("render", "--check")
    project.scenario(INTERRUPT.replace("opens a dialog", "asks first"))
    assert "900-a-made-up-fact.md" in project.tuilab("render", "--check", status=1)
    project.tuilab("render", FAKE_NPM="down")
    assert "asks first" in document.read_text()

    document.write_text(document.read_text().replace("asks first", "my own words"))
    assert "edited by hand" in project.tuilab("render", status=2)
    assert "edited by hand" in project.tuilab("accept", status=2)
    assert "my own words" in document.read_text()
    project.tuilab("render", "--force")
    assert "asks first" in document.read_text()

    screen = project.root / "screens/fake/task-v1-9-0.txt"
    mine = project.write("screens/fake/mine.json", screen.with_suffix(".json").read_text())
    screen.write_text("redacted")
    assert "edited by hand" in project.tuilab("render", status=2)
    project.tuilab("render", "--force")
    assert mine.exists() and "A task is running" in screen.read_text()


def test_an_own_build_is_keyed_by_its_hash(project):
    project.scenario()
    result = project.results("--bin", project.agent)["interrupt"]
    assert (result["release"], result["source"][:4], project.installs()) == ("1.9.0", "bin-", [])


def test_outcomes_that_the_scenario_decides(project, tmp_path):
    project.scenario(f"""
        from pathlib import Path

        @fact.case
        def empty(lab):
            lab.launch()

        @fact.case
        def asserts(lab):
            assert lab.agent == "other"

        def check(value):
            assert value

        @fact.case
        def in_a_helper(lab):
            check(lab.agent)

        @fact.case
        def wrong_type(lab):
            with lab.step(1):
                assert lab.agent

        @fact.case
        def raises(lab):
            raise KeyError("oops")

        @fact.case
        def lacks(lab):
            lab.launch().submit("Ask.", reply=Ask("Which?", ["a"]))

        @fact.case
        def known(lab):
            with lab.step("one", known_fault="a reason"):
                assert False

        @fact.case
        def mended(lab):
            with lab.step("one", known_fault="a reason"):
                assert lab.release

        @fact.case
        def flaky(lab):
            Path({str(tmp_path / "once")!r}).mkdir(exist_ok=True)
            try:
                Path({str(tmp_path / "once/first")!r}).mkdir()
            except FileExistsError:
                assert False
            assert True

        @fact.case(race=3)
        def race(lab):
            lab.observe_rate("lost", True)
    """)
    results = project.results("--trials", "2", status=1)
    assert {case: result["outcome"] for case, result in results.items()} == {
        "empty": "error",
        "asserts": "fails",
        "in_a_helper": "holds",
        "wrong_type": "error",
        "raises": "error",
        "lacks": "unsupported",
        "known": "known-fault",
        "mended": "fixed",
        "flaky": "flaky",
        "race": "recorded",
    }
    assert results["asserts"]["failure"]["summary"] == 'assert lab.agent == "other"'
    assert results["race"]["rates"] == {"lost": [7, 7]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "999"], "there is no fact 999"),
        (["run", "nowhere"], "'nowhere' is not a fact's number"),
        (["run", "900::interupt"], "it has interrupt"),
        (["run", "900", "--agent", "nobody"], "unknown agent 'nobody'"),
        (["run", "900", "--agent", "codex"], "these facts are about fake, not codex"),
        (["run", "900", "037", "--agent", "fake"], "fact 037 is about codex, not fake"),
        (["run", "--agent", "fake@1.4.7"], "no release 1.4.7; the nearest are 1.3.0, 1.4.0, 1.5.0, 1.6.0"),
        (["run", "--agent", "fake@../x"], "is not a release"),
        (["run", "--agent", "fake@1.5.0..1.1.0"], "the range is backwards"),
        (["run", "--bin", "tuilab.toml"], "is not an executable file"),
        (["run", "--live"], "marked `live=True`"),
        (["run", "--out", "."], "is a lab"),
        (["accept"], "there is no run yet"),
        (["accept", "agents"], "holds no results"),
    ],
)
def test_wrong_usage_gets_one_message(project, arguments, message):
    project.scenario()
    project.write("facts/notes.md", "mine")
    assert message in project.tuilab(*arguments, status=2).splitlines()[-1]
    assert project.record() == {"facts/notes.md": b"mine"}


def test_a_broken_or_doubled_scenario_is_named(project):
    project.scenario("import nothing_of_the_kind\n", number=901)
    assert "901_fact.py:4 does not import: ModuleNotFoundError" in project.tuilab("run", "901", status=2)
    project.write("scenarios/901_fact.py", project.scenario().read_text())
    assert "900_fact.py and scenarios/901_fact.py are both fact 900" in project.tuilab("run", "900", status=2)


def test_a_scenario_saved_on_windows_runs(project):
    path = project.scenario()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert project.results(path)["interrupt"]["outcome"] == "holds"


@pytest.mark.parametrize("missing", ["tmux", "npm"])
def test_a_missing_program_is_named_with_its_install_command(project, tmp_path, missing):
    project.scenario()
    (tmp_path / "only").mkdir()
    for name in {"tmux", "npm"} - {missing}:
        (tmp_path / "only" / name).symlink_to(shutil.which(name))
    output = project.tuilab("run", "--agent", "fake@1.9.0", status=3, PATH=str(tmp_path / "only"))
    assert len(output.splitlines()) == 1
    assert f"install {missing}" in output
    assert "PROBLEM" in project.tuilab("doctor", status=3, PATH=str(tmp_path / "only"))


def test_list_follows_edits(project):
    path = project.scenario()
    assert "900  fake      A made-up fact" in project.tuilab("list")
    path.write_text(path.read_text().replace("made-up", "changed"))
    listed = {row["fact"]: row for row in project.json("list")["facts"]}
    assert (listed["900"]["title"], listed["900"]["cases"]) == ("A changed fact", ["interrupt"])
    assert "037" in listed
    assert "900::interrupt" in project.tuilab("list", "900")


def test_a_file_with_a_facts_number_neither_borrows_nor_replaces_its_results(project):
    other = project.write("other.py", project.scenario().read_text().replace("first", "other"))
    (project.root / "scenarios/.#900_fact.py").symlink_to("an editor's lock")
    project.tuilab("run")
    project.tuilab("accept")
    assert project.results(other)["interrupt"]["baseline"] == ""
    assert "900_fact.py and other.py are both fact 900" in project.tuilab("accept", status=2)
    project.write("elsewhere/screens/mine.txt", "")
    assert "folder that no run made" in project.tuilab("run", "--out", "elsewhere", status=2)


def test_unsupported_does_not_replace_a_measured_result(project):
    project.scenario("""
        import os

        @fact.case
        def needs(lab):
            assert "LACKING" not in os.environ or lab.unsupported("no sandbox", machine=True)
    """)
    project.tuilab("run")
    project.tuilab("accept")
    record = project.record()
    assert "unsupported on this machine" in project.tuilab("run", status=3, LACKING="1")
    assert "kept: 900 needs" in project.tuilab("accept")
    assert project.record() == record
