import pytest

FAILING = """
def test_wrong(terminal):
    global shell
    shell = terminal(["sh", "-c", "read name; echo hello $name; sleep 600"], timeout=30)
    shell.type("world")
    shell.press("Enter")
    shell.expect_text("hello world")
    assert "goodbye" in "a value"

def test_it_was_closed():
    assert not shell.running
"""
WITH_A_LAB = """
import pytest
from tuilab import Say

def test_answers(lab):
    tui = lab.launch()
    tui.submit("Hello.", reply=Say("Hi there"))
    tui.expect_text("Hi there")

def test_wrong(lab):
    tui = lab.launch()
    with lab.step("A draft"):
        tui.type("abc")
        tui.expect_text("> abc")
        assert tui.state == "busy"

def test_lacks(lab):
    lab.unsupported("no such feature")

@pytest.mark.tuilab("codex")
def test_about_another(lab):
    raise AssertionError
"""
UNRELATED = """
import sys
import pytest

@pytest.fixture
def lab():
    return "their own"

def test_light(lab):
    assert lab == "their own"
    loaded = {name for name in sys.modules if name.startswith("tuilab.")}
    light = ("job_log", "places", "pytest_plugin", "pytest_plugin.discovery")
    assert loaded == {"tuilab." + name for name in light}
"""


def test_a_failure_shows_the_keys_and_the_last_screen(project, run_pytest):
    project.write("test_it.py", FAILING)
    printed = run_pytest("--junit-xml=junit.xml", status=1)
    for report in (printed, (project.root / "junit.xml").read_text()):
        assert "type 'world'\npress Enter\n╭─ last screen" in report
        assert "│ hello world" in report
    assert "1 failed, 1 passed" in printed


def test_the_lab_fixture_runs_on_the_chosen_agent(project, run_pytest):
    project.write("test_it.py", WITH_A_LAB)
    printed = run_pytest("--tuilab-agent=fake@1.9.0", status=1)
    assert "1 failed, 1 passed, 2 skipped" in printed
    assert "PASSED test_it.py::test_answers[fake-1.9.0]" in printed
    for evidence in ("A draft: type 'abc'", "│ > abc", "no such feature", "it is about codex"):
        assert evidence in printed


def test_a_marker_or_the_lab_chooses_the_agent_otherwise(project, run_pytest):
    project.write("tuilab.toml", 'agents = ["fake"]')
    project.write(
        "test_it.py",
        "import pytest\n"
        "def test_plain(lab): pass\n"
        "@pytest.mark.tuilab('fake@1.4.0..1.5.0')\ndef test_range(lab): pass\n"
        "@pytest.mark.tuilab('nobody')\ndef test_unknown(lab): pass\n",
    )
    printed = run_pytest(status=1)
    assert "3 passed, 1 error" in printed and "unknown agent 'nobody'" in printed
    for name in ("plain[fake-1.9.0]", "range[fake-1.4.0]", "range[fake-1.5.0]"):
        assert f"PASSED test_it.py::test_{name}" in printed


def test_an_unrelated_project_loads_next_to_nothing(project, run_pytest):
    (project.root / "tuilab.toml").unlink()
    project.write("conftest.py", "def pytest_addoption(parser):\n    parser.addoption('--agent')\n")
    project.write("scenarios/theirs.py", "raise SystemExit('imported')\nfact = Fact('not of tuilab')\n")
    project.write("test_it.py", UNRELATED)
    assert "1 passed" in run_pytest("--agent=theirs")


def test_a_failure_shows_an_agents_screen_masked(project, run_pytest):
    project.write("address", "ada@example.org")
    project.write(
        "test_it.py",
        "from tuilab import Say\n"
        "def test_it(lab):\n"
        "    tui = lab.launch()\n"
        "    tui.submit('Who?', reply=Say('You are ' + open('address').read()))\n"
        "    tui.expect_text('You are')\n"
        "    tui.expect_state('dialog', timeout=0)\n",
    )
    printed = run_pytest("--tuilab-agent=fake@1.9.0", status=1)
    assert "You are xxxxxxxxxxxxxxx" in printed and "ada@" not in printed


@pytest.mark.parametrize("style", ["auto", "native"])
def test_so_is_what_a_check_or_an_assert_says(project, run_pytest, style):
    project.write("address", "ada@example.org")
    project.write(
        "test_it.py",
        "import pytest\n"
        "@pytest.mark.parametrize('bare', [True, False])\n"
        "def test_it(terminal, bare):\n"
        "    shown = terminal(['sh', '-c', 'echo $0; cat', open('address').read()])\n"
        "    shown.expect_text('.org')\n"
        "    assert not bare or shown.screen.rows[0] == ''\n"
        "    shown.expect_no_text(open('address').read())\n",
    )
    printed = run_pytest(f"--tb={style}", "--junitxml=junit.xml", status=1)
    assert 'expected no text "xxxxxxxxxxxxxxx"' in printed and "2 failed" in printed
    assert "ada@" not in printed + (project.root / "junit.xml").read_text()


def test_an_unknown_terminal_is_refused(run_pytest):
    assert "one of tmux, detached, pty, not 'xterm'" in run_pytest("--tuilab-terminal=XTerm", status=4)
