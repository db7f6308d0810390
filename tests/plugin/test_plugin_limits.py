BOUNDLESS = """
import time
import pytest
from tuilab.runner import resources

@pytest.mark.tuilab(time_limit=0.2)
def test_hangs(lab):
    time.sleep(600)

def test_hoards(lab, monkeypatch):
    monkeypatch.setattr(resources, "MEMORY_LIMIT_MB", 20)
    hoard = b"x" * 60_000_000
    time.sleep(600)

def test_goes_on(lab):
    assert lab.agent == "fake"
"""


def test_a_test_with_a_lab_has_the_limits_of_a_case(project, run_pytest):
    project.write("test_boundless.py", BOUNDLESS)
    output = run_pytest("--tuilab-agent", "fake@1.9.0", status=1)
    assert "Failed: it took more than 0.2 s" in output and "Failed: it used more than 20 MB" in output
    assert "2 failed, 1 passed" in output


def test_nothing_but_unsupported_cases_measured_nothing(project, run_pytest):
    project.scenario("@fact.case\ndef lacks(lab):\n    lab.unsupported('no such feature')\n")
    assert "1 skipped" in run_pytest("scenarios", status=5)
