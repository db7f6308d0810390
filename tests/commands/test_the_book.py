"""A sentence in the book is backed by its own result."""

import json
import shutil
from pathlib import Path

import pytest

from tuilab.places import BUILT_IN

FORMATS = Path(__file__).parents[1] / "safety/formats"
TWO = '''
@fact.case
def always(lab):
    """It has a release."""
    assert lab.release

@fact.case(params={"n": [1]})
def early(lab, n):
    """It is an early one."""
    assert lab.release_before("1.5.0")
'''
OBSERVES = """
import os

@fact.case
def looks(lab):
    lab.observe("mode", os.environ.get("MODE", "sound"))
"""


def page(project, name="900-*.md"):
    return next(project.root.glob(f"facts/{name}")).read_text()


def outcomes(project):
    """As the site's data has them."""
    project.tuilab("render", "--html", "site")
    results = json.loads(next(project.root.glob("site/data/**/900*.json")).read_text())["results"]
    return [(one["release"], one["case"], one["outcome"]) for one in results]


@pytest.fixture
def book(project):
    project.scenario(TWO)
    project.tuilab("run", "--agent", "fake@1.4.0")
    project.tuilab("accept")
    return project


def test_a_release_that_was_accepted_in_part_does_not_hold_as_a_whole(book):
    book.tuilab("run", "--agent", "fake@1.5.0", status=1)
    book.tuilab("accept", "--partial")
    assert "1.4.0 to 1.5.0" not in page(book, "README.md")
    assert "not measured" in page(book, "README.md")
    assert "It is an early one." in page(book)
    assert outcomes(book)[2:] == [("1.5.0", "always", "holds"), ("1.5.0", "early", "not measured")]


def test_new_words_are_free_and_new_code_is_not_measured_until_it_runs(book):
    reworded = TWO.replace("It has a", "It tells its")
    book.scenario(reworded)
    book.tuilab("render")
    assert "It tells its release." in page(book) and "not measured" not in page(book, "README.md")
    book.scenario(reworded.replace("assert lab.release\n", "assert lab.agent\n"))
    assert "ran other code" in book.tuilab("accept", status=2)
    book.tuilab("render")
    assert [one[2] for one in outcomes(book)] == ["not measured", "holds"]
    book.tuilab("run")
    assert "1 accepted, 1 equal" in book.tuilab("accept")
    assert "not measured" not in page(book, "README.md")


def test_another_fact_under_the_number_neither_holds_nor_overwrites(book):
    path = book.scenario(TWO.replace("assert", "assert 1 and"))
    path.write_text(path.read_text().replace("A made-up fact", "Another branch"))
    book.tuilab("run", "--out", "theirs")
    book.tuilab("render")
    assert "holds" not in page(book, "README.md")
    book.scenario(TWO)
    book.tuilab("render")
    files = book.record()
    book.tuilab("accept", "theirs", status=2)
    book.tuilab("accept", "theirs", "--partial")
    assert book.record() == files
    assert "holds" in page(book, "README.md")


def test_a_deleted_fact_leaves_the_index_and_comes_back_with_its_file(book):
    files = book.record()
    book.scenario(TWO).unlink()
    book.tuilab("render")
    assert "900" not in page(book, "README.md") and not list(book.root.glob("facts/900*"))
    book.scenario(TWO)
    book.tuilab("render")
    assert book.record() == files


def test_what_only_observes_is_compared_with_the_nearest_result_or_only_recorded(project):
    project.scenario(OBSERVES)
    assert "looks on fake 1.9.0: recorded" in project.tuilab("run", "--strict", status=1)
    project.tuilab("accept")
    project.tuilab("run", "--strict")
    assert "baseline fake 1.9.0" in project.tuilab("run", "--agent", "fake@1.4.0", status=1, MODE="broken")
    project.scenario(OBSERVES.replace("looks", "renamed"))
    assert "baseline fake 1.9.0 as looks" in project.tuilab("run", status=1, MODE="broken")


def test_a_feature_that_the_release_has_lost_is_a_difference(project):
    project.scenario("""
        @fact.case
        def needs(lab):
            assert lab.release_before("1.5.0") or lab.unsupported("it is gone")
    """)
    assert "nothing was measured" in project.tuilab("run", status=3)
    project.tuilab("run", "--agent", "fake@1.4.0")
    project.tuilab("accept")
    assert "unlike its baseline fake 1.4.0" in project.tuilab("run", "--agent", "fake@1.5.0", status=1)


def test_a_rate_that_moved_gets_the_trials_to_tell_it_from_a_stored_three(project):
    project.scenario("""
        import os

        @fact.case(race=3)
        def race(lab):
            lab.observe_rate("sent", "SENT" in os.environ)
    """)
    assert "sent: 0 of 7" in project.tuilab("run")
    project.tuilab("accept")
    path = project.root / "facts/results/900/fake-1.9.0-linux.json"
    stored = json.loads(path.read_text())
    stored["results"][0] |= {"rates": {"sent": [0, 3]}, "trials": 3, "agreeing": 3}
    path.write_text(json.dumps(stored))
    assert "0 of 3 → 17 of 17" in project.tuilab("run", status=1, SENT="1")


def test_results_of_format_1_stay_as_baselines_and_follow_their_case_from_then_on(project):
    shutil.copytree(FORMATS / "1", project.root, dirs_exist_ok=True)
    results = {name: content for name, content in project.record().items() if "linux" in name}
    path = project.scenario()
    project.tuilab("render")
    assert "holds on 1.9.0" in page(project, "README.md")
    assert results.items() <= project.record().items()
    output = project.tuilab("run", "--every-release")
    assert "1.4.0: known-fault" in output and "1.9.0: holds" in output
    path.write_text(path.read_text().replace('press("1")', 'press("2")'))
    project.tuilab("render")
    assert "holds" not in page(project, "README.md")
    assert (project.root / "screens/fake/task-v1-9-0.txt").exists()


def test_results_of_format_1_do_not_back_another_fact(project):
    shutil.copytree(FORMATS / "1", project.root, dirs_exist_ok=True)
    path = project.scenario()
    path.write_text(path.read_text().replace("made-up", "new").replace("opens a dialog", "does nothing"))
    for _ in range(2):
        project.tuilab("render")
        assert "holds" not in page(project, "README.md")


@pytest.mark.parametrize("depth", [150, 900, 100_000])
def test_a_result_that_is_nested_too_deep_is_named(project, depth):
    shutil.copytree(FORMATS / "1", project.root, dirs_exist_ok=True)
    path = project.root / "facts/results/900/fake-1.9.0-linux.json"
    path.write_text(path.read_text().replace('"first"', "[" * depth + "]" * depth))
    assert "fake-1.9.0-linux.json is damaged: it is nested" in project.tuilab("render", status=2)


def test_results_of_a_built_in_fact_stay_when_a_later_tuilab_moves_its_scenario(project):
    folder = shutil.copytree(BUILT_IN / "facts/results/036", project.root / "facts/results/036")
    project.tuilab("render")
    text = folder / "fact.json"
    text.write_text(text.read_text().replace("036_denial", "036_as_it_was_called"))
    project.tuilab("render")
    assert "[036]" in page(project, "README.md")
