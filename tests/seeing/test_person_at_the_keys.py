"""`open`, `record` and `run --pause`, through a real pseudo-terminal."""

import re
import signal
import sys
import termios
import time
from pathlib import Path

import pexpect
import pytest

from tuilab.errors import UsageError
from tuilab.seeing.keystrokes import Stroke, StrokeReader
from tuilab.seeing.source import SourceFile
from tuilab.seeing.steering import reply_for
from tuilab.terminal.emulator import Emulator
from tuilab.terminal.modes import AT_START

LEAVE = "\x1d"


class Person:
    """Not a `Terminal`, whose sandbox would hide the project from the command."""

    def __init__(self, project, *arguments):
        env = {name: value for name, value in project.env.items() if not name.startswith("PYTEST_")}
        words = ["-m", "tuilab", *arguments]
        self.child = pexpect.spawn(sys.executable, words, cwd=project.root, env=env, dimensions=(35, 110))
        self.emulator = Emulator((110, 35))

    def see(self, text=None):
        """With no text, the end."""
        deadline = time.monotonic() + 150
        while text is None or text not in self.emulator.screen().text:
            try:
                self.emulator.feed(self.child.read_nonblocking(65536, max(deadline - time.monotonic(), 0)))
            except (pexpect.EOF, pexpect.TIMEOUT) as problem:
                assert text is None and isinstance(problem, pexpect.EOF), self.emulator.history()
                break
        return self

    def send(self, keys):
        self.child.send(keys)
        return self

    def end(self, status=0):
        self.see()
        assert termios.tcgetattr(self.child.child_fd)[3] & termios.ICANON
        assert self.emulator.screen().modes == AT_START
        self.child.wait()
        assert self.child.exitstatus == status, self.emulator.history()
        return self.emulator.history()


@pytest.fixture
def person(project):
    people = []
    yield lambda *arguments: people.append(Person(project, *arguments)) or people[-1]
    for one in people:
        one.child.close(force=True)


def test_a_prompt_steers_the_model_and_a_signal_leaves_the_terminal_as_it_was(person):
    me = person("open", "fake@1.9.0").see("[ready]")
    me.send("run true\r").see("Run this command?").send("1").see("Done.")
    me.see("[ready]").send("say Good day\r").see("\nGood day")
    me.child.kill(signal.SIGTERM)
    me.end(128 + signal.SIGTERM)


@pytest.mark.soak
def test_open_takes_a_script_and_keeps_the_last_words_of_an_agent_that_crashes(project, person):
    project.write("replies.toml", '[[turn]]\nprompt = "hold"\nreplies = [{ say = "From the file." }]\n')
    me = person("open", "fake@1.9.0", "--script", "replies.toml").see("[ready]")
    me.send("hold\r").see("From the file.").send(LEAVE).end()
    assert "this release crashes" in person("open", "fake@1.3.0").end(1)


def test_a_recording_reads_like_a_scenario_and_holds(project, person):
    me = person("record", "fake@1.9.0", "--to", "scenarios/stop.py").see("[ready]")
    me.send("run sleep 600\r").see("Run this command?").send("1").see("[working]")
    me.send("\x03").see("A task is running").send("1").see("Stopped")
    assert "1 holds" in me.send(LEAVE).end()

    # On a busy machine an effect takes long, and its claim then gets more time.
    written = re.sub(r", timeout=\d+", "", (project.root / "scenarios/stop.py").read_text())
    assert [line.strip() for line in written[written.index("tui = ") :].splitlines()] == [
        "tui = lab.launch()",
        'tui.submit("run sleep 600", reply=Run("sleep 600"))',
        'tui.expect_dialog("command")',
        "tui.approve()",
        'tui.expect_process("sleep")',
        'tui.expect_state("busy")',
        'with lab.step("Ctrl+C during a turn"):',
        'tui.press("C-c")',
        'tui.expect_dialog("task", "Stop", "Quit")',
        "tui.expect_no_records()",
        'with lab.step("`1` (Stop)"):',
        'tui.press("1")',
        'tui.expect_records("aborted", among_others=True)',
        'tui.expect_state("idle")',
    ]


def test_any_program_is_recorded_as_a_test_beside_those_in_the_file(project, person):
    path = project.write("test_mine.py", "def test_sh():\n    pass\n")
    program = 'echo "Your name?"; read name; echo "Hello, $name"; read _; exit 3'
    me = person("record", "--to", "test_mine.py", "--", "sh", "-c", program).see("Your name?")
    assert "1 passed" in me.send("Ada\r").see("Hello, Ada").send("\r").end()
    written = path.read_text()
    assert written.startswith("def test_sh():\n    pass\n\n\ndef test_sh_2(terminal):")
    for line in ('program.type("Ada")', 'program.expect_text("Hello, Ada"', "program.expect_exit() == 3"):
        assert line in written


def test_pause_hands_over_the_case_as_it_failed(project, person):
    project.scenario(
        """
        @fact.case
        def wrong(lab):
            "It fails."
            tui = lab.launch()
            tui.type("so far")
            tui.expect_text("never", 0)
        """
    )
    me = person("run", "900", "--agent", "fake@1.9.0", "--pause").see("900 wrong is paused")
    shown = me.see("> so far").send(" and mine").see("> so far and mine").send(LEAVE).end(1)
    assert "1 fails" in shown and "mine" not in shown


def test_open_needs_a_terminal(project):
    assert "for a person at a terminal" in project.tuilab("open", "fake@1.9.0", status=2)


@pytest.mark.parametrize(
    ("pieces", "strokes"),
    [
        ([b"a\xc3", b"\xa9\r"], [("type", "a"), ("type", "é"), ("press", "Enter")]),
        ([b"\x1b\x1b"], [("press", "Escape")] * 2),
        ([b"\x1b[", b"A\x1bOB\x1b[Z\t"], [("press", name) for name in ("Up", "Down", "BTab", "Tab")]),
        ([b"\x1bx\x1b\r\x1b[13;2u\x03"], [("press", name) for name in ("M-x", "M-Enter", "S-Enter", "C-c")]),
        ([b"\x1b[200~one\r", b"two\x1b[201~"], [("paste", "one\ntwo")]),
        ([b"\x1b[<0;3;4M\x1b[<0;3;4m\x1b[I"], [("click", "", (2, 3))]),
    ],
)
def test_bytes_are_read_as_keys(pieces, strokes):
    reader = StrokeReader()
    assert [one for piece in pieces for one in reader.read(piece)] == [Stroke(*one) for one in strokes]


def test_prompts_that_steer():
    prompts = ["Run  ls -l", "hold 2", "error 429", "error overloaded", "error x", "hold on", "run", "", "hi"]
    assert [type(reply_for(one)).__name__ for one in prompts] == [
        *("Run", "Hold", "HttpError", "HttpError"),
        *["NoneType"] * 5,
    ]


def test_a_file_keeps_its_line_ends_and_one_that_is_no_python_is_refused(tmp_path):
    path = tmp_path / "a.py"
    path.write_bytes(b"\xef\xbb\xbffrom tuilab import Lab\r\n")
    SourceFile(path).add(["def b(): ..."], imports=["Run"])
    assert path.read_bytes() == b"from tuilab import Lab, Run\r\n\r\n\r\ndef b(): ...\r\n"
    path.write_text("def (")
    with pytest.raises(UsageError, match="nothing can be added"):
        SourceFile(path)


@pytest.mark.soak
@pytest.mark.parametrize("records", ["records = ", "# records = "])
def test_a_profile_with_no_rules_opens_and_gets_rules_on_which_a_fact_runs(project, person, records):
    profile = (Path(__file__).parents[1] / "fake_agent/fake.toml").read_text().partition("[[rule]]")[0]
    project.write("agents/new/agent.toml", profile.replace("records = ", records))
    me = person("open", "new@1.9.0")
    # A person looks at each screen for a while, and only what is looked at is learnt.
    for keys, text in [
        ("", "[ready]"),
        ("run sleep 6\r", "Run this command?"),
        ("1", "[working]"),
        ("", "Done."),
    ]:
        me.send(keys).see(text)
        time.sleep(4)
    assert re.search(r"read (\d+) of this session's \1 frames right", me.send(LEAVE).end())
    case = """
        @fact.case
        def approved(lab):
            tui = lab.reach("running").tui
            tui.press("Escape")
            tui.expect_state("idle")
    """
    project.scenario(case, agent="new")
    assert "1 holds" in project.tuilab("run", "900", "--agent", "new@1.9.0")
