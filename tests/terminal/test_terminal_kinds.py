"""What tells the three terminals apart: the environment, the answers to queries, and the keys."""

import json
import sys

import pytest
from terminal_receiver import Receiver
from terminal_support import alive, eventually

from tuilab.errors import UsageError
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.keys import as_negotiated, parse
from tuilab.terminal.modes import Modes
from tuilab.terminal.terminal import Terminal


def environment_in(start_in, kind, folder, **options):
    dump = "import json, os; json.dump(dict(os.environ), open('seen', 'w'))"
    assert start_in(kind, [sys.executable, "-c", dump], cwd=folder, **options).expect_exit() == 0
    return json.loads((folder / "seen").read_text())


@pytest.mark.parametrize(
    ("name", "terms", "has"),
    [
        ("tmux", ("tmux", "screen"), {"TMUX", "COLORTERM"}),
        ("detached", ("tmux", "screen"), {"TMUX"}),
        ("pty", "xterm-256color", {"COLORTERM"}),
    ],
)
def test_each_terminal_has_its_own_environment(start_in, tmp_path, name, terms, has):
    found = environment_in(start_in, name, tmp_path)
    assert found["TERM"].startswith(terms)
    assert {"TMUX", "COLORTERM"} & set(found) == has


def test_a_variable_can_be_unset(start_in, kind, tmp_path):
    unset = dict.fromkeys(["TMUX", "COLORTERM", "TERM", "HOME", "NEVER_SET"])
    found = environment_in(start_in, kind, tmp_path, env=unset)
    assert not set(unset) & set(found)
    assert "PATH" in found


def test_a_detached_tmux_tells_no_colours(start_in):
    terminal = start_in("detached", r"out('\x1b]11;?\x07\x1b[5n'); out(repr(os.read(0, 99))); key()")
    terminal.expect_text(repr(b"\x1b[0n"))
    assert terminal.screen.size == (80, 24)


def test_a_pseudo_terminal_needs_no_tmux(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with Terminal(["/bin/sh", "-c", "echo $((6 * 7))"], terminal="pty", timeout=20) as terminal:
        terminal.expect_text("42")


def test_the_kinds_share_an_enclosure_and_end_with_it(level):
    with Enclosure() as enclosure:
        terminals = [
            Terminal(["sleep", "600"], terminal=name, enclosure=enclosure)
            for name in ("tmux", "detached", "pty")
        ]
        programs = enclosure.processes()
        assert set(programs) == {enclosure.find_process(terminal.pid) for terminal in terminals}
        terminals[2].close()
        assert eventually(lambda: len(enclosure.processes()) == 2)
    assert not alive(programs)


def test_tmux_options_hold_for_their_terminal_alone(start_in, tmp_path):
    with Enclosure() as enclosure:
        options = {"default-terminal": "screen", "focus-events": True, "history-limit": 50}
        for given, term in ((options, "screen"), ({}, enclosure.environment["TERM"])):
            found = environment_in(start_in, "tmux", tmp_path, tmux_options=given, enclosure=enclosure)
            assert found["TERM"] == term


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tmux", {"no-such": "on"}, "cannot set the tmux option no-such"),
        ("detached", {"extended-keys": "maybe"}, "cannot set the tmux option extended-keys"),
        ("tmux", {"a ; kill-server": "on"}, "cannot be the name"),
        ("tmux", {"mouse": None}, "must be a string"),
        ("pty", {"mouse": "on"}, "has no tmux"),
    ],
)
def test_a_wrong_tmux_option_is_named(name, options, message):
    with pytest.raises(UsageError, match=message):
        Terminal(["true"], terminal=name, tmux_options=options)


def test_tmux_sends_extended_keys_once_the_option_is_on_and_the_program_asks():
    with Receiver(terminal="detached", tmux_options={"extended-keys": "on"}) as receiver:
        receiver.press("S-Enter")
        receiver.expect_bytes(b"\r")
        receiver.have_it_write("\x1b[>4;2m")
        receiver.press("S-Enter", "A", ";")
        # The form is tmux's to choose, and changed in 3.5.
        assert receiver.received() in (b"\x1b[13;2uA;", b"\x1b[27;2;13~A;")


def test_a_pseudo_terminal_follows_what_the_program_asks_for():
    with Receiver(terminal="pty") as receiver:
        for request, sent in [
            ("", "\t\r"),
            ("\x1b[>4;2m", "\x1b[27;5;105~\x1b[27;2;13~"),
            ("\x1b[>1u", "\x1b[105;5u\x1b[13;2u"),
            ("\x1b[?1049h\x1b[>4m", "\t\r"),
            ("\x1b[?1049l", "\x1b[105;5u\x1b[13;2u"),
            ("\x1b[<u", "\t\r"),
        ]:
            receiver.have_it_write(request)
            receiver.press("C-i", "S-Enter")
            receiver.expect_bytes(sent.encode())


def test_a_pseudo_terminal_answers_while_nobody_looks(start_in, tmp_path):
    questions = r"ab\x1b[>5u\x1b[?u\x1b[6n\x1b[?2026$p\x1b[?77$p\x1b[18t\x1b[c"
    source = f"out('{questions}'); open('answers', 'wb').write(b''.join(iter(key, b'c'))); open('done', 'w')"
    start_in("pty", source, cwd=tmp_path)
    assert eventually((tmp_path / "done").exists)
    answers = (tmp_path / "answers").read_text().split("\x1b[")
    assert answers == ["", "?5u", "1;3R", "?2026;2$y", "?77;0$y", "8;24;80t", "?62;22"]


@pytest.mark.parametrize(
    ("modes", "keys"),
    [
        ({}, {"C-S-a": "\x01", "C-3": "\x1b", "C-BSpace": "\b", "M-S-Enter": "\x1b\r", "End": "\x1b[F"}),
        ({"application_cursor": True}, {"End": "\x1bOF", "C-End": "\x1b[1;5F", "KP1": "1"}),
        ({"application_keypad": True}, {"KP1": "\x1bOq", "KPEnter": "\x1bOM", "KP-": "\x1bOm"}),
        ({"modify_other_keys": 1}, {"C-c": "\x03", "M-x": "\x1bx", "C-Enter": "\x1b[27;5;13~"}),
        (
            {"modify_other_keys": 2},
            {"C-c": "\x1b[27;5;99~", "C-S-a": "\x1b[27;6;65~", "A": "A", "BTab": "\x1b[Z"},
        ),
        ({"kitty_keys": 1}, {"C-c": "\x1b[99;5u", "Escape": "\x1b[27u", "Enter": "\r", "A": "A", "KP1": "1"}),
        ({"kitty_keys": 1}, {"M-A": "\x1b[97;4u", "BTab": "\x1b[9;2u", "F3": "\x1b[13~", "F1": "\x1b[P"}),
        ({"kitty_keys": 1, "application_cursor": True}, {"Up": "\x1b[A", "KPEnter": "\x1b[57414u"}),
        ({"kitty_keys": 3}, {"a": "a\x1b[97;1:3u", "Enter": "\r", "Up": "\x1b[A\x1b[1;1:3A"}),
        ({"kitty_keys": 5}, {"C-S-a": "\x1b[97:65;6u", "C-a": "\x1b[97;5u"}),
        ({"kitty_keys": 8}, {"a": "\x1b[97u", "Enter": "\x1b[13u", "A": "\x1b[97;2u"}),
        ({"kitty_keys": 24}, {"a": "\x1b[97;;97u", "A": "\x1b[97;2;65u", "C-a": "\x1b[97;5u"}),
    ],
)
def test_the_bytes_of_keys_under_each_protocol(modes, keys):
    assert {key: as_negotiated(parse(key), Modes(**modes)) for key in keys} == keys
