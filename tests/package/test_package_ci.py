"""What a CI job uses: --smoke, --junit, --summary and --shard."""

from xml.etree import ElementTree

import pytest

FAKE = ("--agent", "fake@1.9.0")
CASES = """
@fact.case(smoke=True)
def quick(lab):
    lab.observe("release", lab.release)

@fact.case(params={"n": [1, 2]})
def slow(lab, n):
    lab.observe("n", n)
"""
TROUBLE = r"""
@fact.case
def fails(lab):
    tui = lab.launch()
    tui.expect_text("]]> <b> \x1b ``` | x", timeout=0)

@fact.case
def error(lab):
    raise KeyError("a slip")

@fact.case
def lacks(lab):
    lab.unsupported("a | b")
"""


def test_smoke_runs_the_marked_cases_alone(project):
    project.scenario(CASES)
    assert list(project.results(*FAKE, "--smoke")) == ["quick"]
    project.scenario(TROUBLE)
    assert "nothing was measured" in project.tuilab("run", *FAKE, "--smoke", status=3)


def test_junit_and_the_summary_tell_the_outcomes_apart(project):
    project.scenario(CASES + TROUBLE)
    summary = project.write("summary.md", "An earlier step.\n\n")
    project.tuilab("run", *FAKE, "--junit", "new/junit.xml", "--summary", summary, status=1)

    suite = ElementTree.parse(project.root / "new/junit.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["6", "1", "1", "1"]
    failure = suite.find("testcase[@name='900::fails']/failure").text
    assert "]]> <b>" in failure and "│ Fake agent 1.9.0" in failure

    text = summary.read_text()
    assert text.startswith("An earlier step.\n\n## tuilab: 6 cases: 3 recorded")
    assert "│ Fake agent 1.9.0" in text and r"| unsupported | a \| b |" in text


def test_shards_together_equal_the_whole(project):
    project.scenario(CASES)
    releases = ("--agent", "fake@1.8.0,1.9.0")

    def measured(out, *more):
        results = project.json("run", *releases, "--out", out, *more)["results"]
        return [(one["case"], one["params"].get("n", 0), one["release"]) for one in results]

    shards = [measured(f"shard{part}", "--shard", f"{part}/4") for part in (1, 2, 3, 4)]
    assert sorted(map(len, shards)) == [1, 1, 2, 2]
    assert "6 accepted" in project.tuilab("accept", "shard1", "shard2", "shard3", "shard4")
    record = project.record()

    assert sorted(measured("whole")) == sorted(one for shard in shards for one in shard)
    assert "0 accepted, 6 equal" in project.tuilab("accept", "whole")
    assert project.record() == record


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2"])
def test_a_wrong_shard_is_refused(project, shard):
    assert "write it as 2/8" in project.tuilab("run", "--shard", shard, status=2)
