import re

TESTS = '''
import sys

PROGRAM = """
import os, time
print("\\\\x1b[?1049hpanic: sk-" + "abcdefghij0123456789 hunter" + "2", flush=True)
time.sleep(0.1)
print("\\\\x1b[?1049l", flush=True)
os.abort()
"""

def test_crash(terminal):
    command = [sys.executable, "-IS", "-c", PROGRAM]
    program = terminal(command, shown=lambda screen: screen.masked(["hunter."]))
    assert program.expect_exit(60) == 0

def test_fine(terminal):
    terminal(["true"]).expect_exit(60)

def test_lab(lab):
    lab.launch().expect_text("never", timeout=0)
'''


def test_failed_tests_leave_traces_also_from_xdist_workers(project, run_pytest):
    project.write("test_mine.py", TESTS)
    project.scenario('@fact.case()\ndef wrong(lab):\n    "No."\n    lab.launch().expect_text("never", 0)\n')
    arguments = ("-n", "1", "--junitxml", "junit.xml", "--tuilab-agent", "fake@1.0.0")
    run_pytest("test_mine.py", "scenarios/900_fact.py", *arguments, status=1)

    named = set(re.findall(r"\.tuilab/pytest/traces/\S+\.cast", (project.root / "junit.xml").read_text()))
    assert len(named) == 3
    assert {project.root / name for name in named} == set(project.root.glob(".tuilab/pytest/traces/*.cast"))
    (crash,) = (project.root / name for name in named if "crash" in name)
    assert "panic: xxxxxxxx" in crash.read_text()
    written = "".join(path.read_text() for path in crash.parent.iterdir())
    assert "sk-abc" not in written and "hunter2" not in written
