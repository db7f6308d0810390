from xml.etree import ElementTree

from fake_agent.fixtures import INTERRUPT

FAKE = "--tuilab-agent=fake@1.9.0"
EVERY_OUTCOME = """
@fact.case
def holds(lab):
    lab.observe("seen", 1)

@fact.case
def fails(lab):
    tui = lab.launch()
    with lab.step("A look"):
        tui.expect_text("never shown", timeout=0)

@fact.case
def known(lab):
    with lab.step("A look", known_fault="it is known"):
        assert False

@fact.case
def unsupported(lab):
    lab.unsupported("it has none")

@fact.case
def error(lab):
    raise KeyError("a slip")
"""
OBSERVING = """
@fact.case(params={"n": [1, 2]})
def sees(lab, n):
    lab.observe("n", n)
"""


def junit_outcomes(path):
    cases = ElementTree.parse(path).iter("testcase")
    return {case.get("name").split("[")[0]: [child.tag for child in case] for case in cases}


def test_outcomes_become_pytests_own(project, run_pytest):
    project.scenario(EVERY_OUTCOME)
    printed = run_pytest(FAKE, "--junit-xml=junit.xml", status=1)
    assert "1 failed, 1 passed, 1 skipped, 1 xfailed, 1 error" in printed
    assert junit_outcomes(project.root / "junit.xml") == {
        "holds": [],
        "fails": ["failure"],
        "known": ["skipped"],
        "unsupported": ["skipped"],
        "error": ["error"],
    }
    for evidence in ('fails at step "A look"', "so far: launch", "│ Fake agent 1.9.0", "a slip"):
        assert evidence in printed
    assert "2 failed" in run_pytest(FAKE, "--tuilab-strict", "-k", "known or unsupported", status=1)


def test_xdist_workers_measure_what_tuilab_run_does(project, run_pytest):
    project.scenario(INTERRUPT + OBSERVING)
    project.tuilab("run", "--agent", "fake@1.9.0")
    project.tuilab("accept")
    assert "3 passed" in run_pytest("-n", "2", "-W", "error", "--tuilab-out=out")
    assert "0 accepted, 3 equal" in project.tuilab("accept", "out")


def test_a_difference_from_the_record_fails(project, run_pytest):
    project.scenario(OBSERVING)
    run_pytest(FAKE, "--tuilab-out=out")
    project.tuilab("accept", "out")
    path = project.scenario(OBSERVING.replace('"n", n', '"n", n * n'))
    printed = run_pytest(f"{path}::sees", status=1)
    assert "1 failed, 1 passed" in printed and "observation of 'n': 2 → 4" in printed


def test_a_named_file_needs_no_lab_and_may_import_its_neighbour(project, run_pytest):
    (project.root / "tuilab.toml").unlink()
    project.write("checks/_shared.py", "ANSWER = 42")
    source = project.scenario("from ._shared import ANSWER\n" + INTERRUPT, agent=None).read_text()
    project.write("checks/mine.py", source)
    own_build = ["--tuilab-agent=agents/fake.toml", f"--tuilab-bin={project.agent}"]
    assert "1 passed" in run_pytest("checks/mine.py", "-m", "tuilab_smoke", *own_build)


def test_facts_about_other_agents_are_left_out_and_a_broken_one_is_named(project, run_pytest):
    project.scenario(OBSERVING, agent="codex")
    project.scenario("1 / 0", number=901)
    printed = run_pytest(FAKE, status=2)
    assert "collected 0 items / 1 error" in printed
    assert "scenarios/901_fact.py:4 does not import: ZeroDivisionError" in printed
