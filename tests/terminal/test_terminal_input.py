"""Keys and text arrive byte for byte."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from terminal_receiver import Receiver

from tuilab.errors import ProgramExited, UsageError
from tuilab.terminal.terminal import Terminal


@pytest.fixture(scope="module")
def receiver(kind):
    with Receiver(terminal=kind) as receiver:
        yield receiver


@pytest.fixture(scope="module")
def receiver_with_modes(kind):
    """Has asked for bracketed paste and application cursor keys."""
    with Receiver("\x1b[?2004h\x1b[?1h", terminal=kind) as receiver:
        yield receiver


@pytest.mark.parametrize(
    "text", [";", "a;", "a\\;", "-n", "--help", "$HOME", "~", "#{pid}", "%end", "Enter", "'\"", "\n\r\n", ""]
)
def test_text_that_means_something_to_tmux_is_typed_as_it_is(receiver, text):
    receiver.type(text)
    receiver.expect_bytes(text.encode())


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.text(max_size=300))
@example(bytes(range(256)).decode(errors="surrogateescape"))
def test_any_text_arrives_exactly(receiver, receiver_with_modes, text):
    data = text.encode(errors="surrogateescape")
    receiver.type(text)
    receiver.paste(text)
    receiver.expect_bytes(data * 2)
    receiver_with_modes.type(text)
    receiver_with_modes.paste(text)
    receiver_with_modes.expect_bytes(data + (b"\x1b[200~%s\x1b[201~" % data if data else b""))


def test_a_megabyte_is_pasted_whole_and_before_the_next_key(receiver_with_modes):
    text = "line é;\n" * 120_000
    receiver_with_modes.paste(text)
    receiver_with_modes.press("Enter")
    receiver_with_modes.expect_bytes(b"\x1b[200~%s\x1b[201~\r" % text.encode())


KEYS = {
    **{key: key for key in ";~$'\"\\#-^Aé{"},
    "Enter": "\r",
    "enter": "\r",
    "Escape": "\x1b",
    "Space": " ",
    "BSpace": "\x7f",
    "BTab": "\x1b[Z",
    "S-Tab": "\x1b[Z",
    "C-c": "\x03",
    "C-C": "\x03",
    "^c": "\x03",
    "C-Space": "\0",
    "C-\\": "\x1c",
    "M-x": "\x1bx",
    "M--": "\x1b-",
    "M-Enter": "\x1b\r",
    "C-M-a": "\x1b\x01",
    "S-a": "A",
    "S-Enter": "\x1b[13;2u",
    "C-Enter": "\x1b[13;5u",
    "C-Tab": "\x1b[9;5u",
    "Up": "\x1b[A",
    "C-Left": "\x1b[1;5D",
    "S-F5": "\x1b[15;2~",
    "Home": "\x1b[1~",
    "PageDown": "\x1b[6~",
    "Delete": "\x1b[3~",
    "Insert": "\x1b[2~",
    "F1": "\x1bOP",
    "F12": "\x1b[24~",
    "KP*": "*",
}

LOST_MODIFIERS = {"S-Enter": "\r", "C-Enter": "\r", "C-Tab": "\t"}
OTHERWISE = {"tmux": {}, "detached": LOST_MODIFIERS, "pty": LOST_MODIFIERS | {"Home": "\x1b[H"}}


@pytest.mark.parametrize("key", KEYS)
def test_a_key_sends_its_bytes(receiver, key):
    receiver.press(key)
    receiver.expect_bytes((KEYS | OTHERWISE[receiver.kind])[key].encode())


def test_arrows_follow_the_mode_that_the_program_set(receiver_with_modes):
    receiver_with_modes.press("Up")
    receiver_with_modes.expect_bytes(b"\x1bOA")


@pytest.mark.parametrize(
    ("key", "hint"),
    [
        ("Bogus", "type()"),
        ("ctrl+c", "'C-c'"),
        ("Esc", "'Escape'"),
        ("", "type()"),
        ("C-", "type()"),
        (3, "3"),
    ],
)
def test_an_unknown_key_is_refused_before_any_key_is_sent(receiver, key, hint):
    with pytest.raises(UsageError, match=re.escape(hint)):
        receiver.press("a", key)
    receiver.expect_bytes(b"")


def test_keys_with_no_gap_come_in_one_read(start):
    terminal = start("out('ready'); out(repr(os.read(0, 99))); key()")
    terminal.expect_text("ready")
    terminal.press("Escape", "Escape", "Up", "a")
    terminal.expect_text(repr(b"\x1b\x1b\x1b[Aa"))


def test_a_gap_lets_the_program_act_between_keys(start):
    terminal = start("out('ready'); key()")
    terminal.expect_text("ready")
    with pytest.raises(ProgramExited, match="cannot press b"):
        terminal.press(*"a" + "b" * 400, gap=0.05)


def test_input_past_the_limits_is_refused(receiver):
    with pytest.raises(UsageError, match="limit"):
        receiver.paste("x" * (17 << 20))
    with pytest.raises(UsageError, match="limit"):
        receiver.press(*"x" * 2001)
    with pytest.raises(UsageError, match="surrogate"):
        receiver.type("\ud800")
    receiver.press(*"x" * 2000)
    receiver.expect_bytes(b"x" * 2000)


@pytest.mark.parametrize("send", [Terminal.press, Terminal.type, Terminal.paste])
def test_input_to_a_program_that_exited_is_an_error(start, send):
    terminal = start(["sh", "-c", "echo bye; exit 4"])
    terminal.expect_exit()
    with pytest.raises(ProgramExited, match=r"(?s)status 4.*bye"):
        send(terminal, "x")
