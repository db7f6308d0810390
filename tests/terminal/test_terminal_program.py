"""How a program is started, what it finds, and how its end is reported."""

import json
import re
import shutil
import signal
import sys

import pytest
from terminal_support import run_harness

from tuilab.errors import TuilabError, UsageError
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.terminal import Terminal


def test_arguments_folder_and_environment_arrive_unparsed(start, tmp_path):
    folder = tmp_path / "dé jà #{pid} %d ;"
    folder.mkdir()
    words = [";", "a b", "$HOME", "~", "", "#{pid}", "new\nline", "é" * 50_000]
    dump = "import json, os, sys; json.dump([sys.argv[1:], os.environ['A.b']], open('seen', 'w'))"
    assert start([sys.executable, "-c", dump, *words], cwd=folder, env={"A.b": "$x;\n"}).expect_exit() == 0
    assert json.loads((folder / "seen").read_text()) == [words, "$x;\n"]


def test_a_command_of_one_word_does_not_go_through_a_shell(start, tmp_path, monkeypatch):
    script = tmp_path / "a b;$c"
    script.write_text("#!/bin/sh\necho ran\n")
    script.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    start(["./a b;$c"]).expect_text("ran")


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        (["no-such-program"], {}, "no-such-program: there is no such program on PATH"),
        (["/no/such/program"], {}, "/no/such/program: No such file"),
        ([__file__], {}, "Permission denied"),
        ("less notes.txt", {}, "list of words"),
        ([], {}, "list of words"),
        (["echo", 1], {}, "string"),
        (["true"], {"cwd": "/no/such/folder"}, "no such folder"),
        (["true"], {"env": {"A=B": "c"}}, "name of an environment variable"),
        (["true"], {"env": {"A": 1}}, "variable A must be a string"),
        (["true"], {"terminal": "xterm"}, "the terminals are tmux, detached, pty"),
        (["true"], {"size": (0, 24)}, "size"),
        (["true"], {"size": (80, 100_000)}, "size"),
    ],
)
def test_what_cannot_start_says_why(kind, command, options, message):
    with pytest.raises(UsageError, match=message):
        Terminal(command, **{"terminal": kind} | options)


def test_quick_exits_keep_their_status_and_last_output(kind):
    with Enclosure() as enclosure:
        for status in range(30):
            with Terminal(
                ["sh", "-c", f"seq 9000; exit {status}"], enclosure=enclosure, timeout=20, terminal=kind
            ) as terminal:
                assert terminal.expect_exit() == status
                assert terminal.screen.text.split()[-1] == "9000"


@pytest.mark.parametrize(
    ("script", "status"), [("exit 137", 137), ("kill -KILL $$", -9), ("kill -PIPE $$", -signal.SIGPIPE)]
)
def test_a_signal_is_told_from_a_status(start, level, script, status):
    terminal = start(["sh", "-c", script])
    assert terminal.expect_exit() == terminal.exit_status == status
    assert not terminal.running


def test_the_terminal_sends_signals_to_the_program_alone(start):
    terminal = start(["cat"])
    terminal.press("C-z")
    terminal.type("still here\n")
    terminal.expect_text(re.compile("still here\nstill here"))
    terminal.press("C-s", "C-c")
    assert terminal.expect_exit() == -signal.SIGINT


def test_an_exit_is_seen_after_ctrl_s_stopped_the_output(start):
    terminal = start(["sh", "-c", "read line; exit 5"])
    terminal.press("C-s", "Enter")
    assert terminal.expect_exit() == 5


def test_an_exit_is_seen_while_a_child_holds_the_terminal(start):
    assert start(["sh", "-c", "sleep 600 & printf '\\033P unfinished'; exit 6"]).expect_exit() == 6


@pytest.mark.parametrize("size", [(1, 1), (100, 30), (500, 200)])
def test_the_size_is_the_one_asked_for(start, tmp_path, size):
    terminal = start(["sh", "-c", "stty size > size"], size=size, cwd=tmp_path)
    terminal.expect_exit()
    assert (tmp_path / "size").read_text() == f"{size[1]} {size[0]}\n"
    assert terminal.screen.size == size
    assert len(terminal.screen.rows) == size[1]


def test_a_resize_reaches_the_program(start):
    terminal = start("""
        signal.signal(signal.SIGWINCH, lambda *_: os.write(1, b" %dx%d" % tuple(os.get_terminal_size())))
        os.write(1, b"ready")
        key()
    """)
    terminal.expect_text("ready")
    for columns, rows in [(40, 10), (132, 50)]:
        terminal.resize(columns, rows)
        assert terminal.screen.size == (columns, rows)
        terminal.expect_text(f"{columns}x{rows}")


def test_history_has_the_rows_that_scrolled_away(start):
    terminal = start(["seq", "1500"])
    terminal.expect_exit()
    assert terminal.history().split() == [str(number) for number in range(1, 1501)]


@pytest.mark.parametrize(("number", "colour"), [(10, "dd"), (11, "10")])
def test_colour_queries_are_answered(start, kind, number, colour):
    if kind == "detached":
        pytest.skip("nobody is there to answer")
    terminal = start(f"out('\\x1b]{number};?\\x07'); out(repr(os.read(0, 99))); key()")
    terminal.expect_text(re.compile(f"{number};rgb:({colour}/?){{3,6}}"))


def test_a_default_socket_timeout_in_the_harness_does_no_harm():
    run_harness("""
        import socket
        socket.setdefaulttimeout(60)
        with Terminal(["cat"], timeout=20) as terminal:
            terminal.type("alive")
            terminal.expect_text("alive", echo=True)
    """)


def test_a_real_pager(start, tmp_path):
    if not shutil.which("less"):
        pytest.skip("less is not installed")
    (tmp_path / "notes.txt").write_text("".join(f"line {number}\n" for number in range(100)))
    terminal = start(["less", "notes.txt"], cwd=tmp_path)
    terminal.expect_style("notes.txt", reverse=True)
    terminal.press("Down")
    terminal.expect_gone("line 0")
    terminal.press("q")
    assert terminal.expect_exit() == 0


@pytest.mark.parametrize(("version", "message"), [(None, "not installed"), ("3.1c", "3.1c is too old")])
def test_a_missing_or_old_tmux_gives_the_install_command(tmp_path, monkeypatch, version, message):
    if version:
        (tmp_path / "tmux").write_text(f"#!/bin/sh\necho tmux {version}\n")
        (tmp_path / "tmux").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TuilabError, match=f"{message}.*install tmux"):
        Terminal(["/bin/cat"])


def test_odd_surroundings(level, tmp_path, monkeypatch):
    long_tmp = tmp_path / ("té mp" * 30)
    long_tmp.mkdir()
    (tmp_path / ".tmux.conf").write_text(f"run-shell 'touch {tmp_path}/read'\nset -g status on\nnonsense\n")
    for name, value in {"TMPDIR": long_tmp, "HOME": tmp_path, "LANG": "C", "LC_ALL": "C", "TERM": ""}.items():
        monkeypatch.setenv(name, str(value))
    run_harness(
        """
        with Terminal(["cat"], timeout=20) as terminal:
            terminal.type("\\xe9\\u65e5\\n")
            terminal.expect_text("\\xe9\\u65e5\\n\\xe9\\u65e5")
            assert terminal.screen.size == (80, 24)
        """,
        cwd=long_tmp,
        start_new_session=True,
    )
    assert not (tmp_path / "read").exists()
    assert list(long_tmp.iterdir()) == []


def test_tuilab_itself_may_lie_in_an_odd_folder_under_tmp(level, tmp_path, monkeypatch):
    import tuilab

    folder = tmp_path / "lé b's #{pid} %Y $x;"
    shutil.copytree(tuilab.__path__[0], folder / "tuilab", ignore=shutil.ignore_patterns("agents", "data"))
    monkeypatch.setenv("PYTHONPATH", str(folder))
    printed = run_harness("""
        with Enclosure(isolated=True) as enclosure:
            Terminal(["echo", "fine"], enclosure=enclosure, timeout=20).expect_text("fine")
        print(sys.modules["tuilab"].__file__)
    """)
    assert printed.startswith(str(folder))
