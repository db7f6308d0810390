"""The mouse, the focus, signals, and what a program tells its terminal besides the screen."""

import re
import signal
import warnings

import pytest
from terminal_receiver import Receiver
from terminal_support import eventually

from tuilab import EchoWarning
from tuilab.errors import ExpectationFailed, ProgramExited, UsageError, WaitTimedOut


@pytest.fixture(scope="module")
def shared_receiver(kind):
    with Receiver(terminal=kind) as receiver:
        yield receiver


@pytest.fixture
def receiver(shared_receiver):
    shared_receiver.have_it_write("\x1bc")
    return shared_receiver


@pytest.mark.parametrize(
    ("modes", "sent"),
    [
        ("1000;1006", b"\x1b[<0;101;3M\x1b[<0;101;3m"),
        ("1002;1006;1015", b"\x1b[<0;101;3M\x1b[<0;101;3m"),
        ("1000", b"\x1b[M \x85#\x1b[M#\x85#"),
        ("1000;1005", b"\x1b[M \xc2\x85#\x1b[M#\xc2\x85#"),
        ("1000;1015", b"\x1b[32;101;3M\x1b[35;101;3M"),
        ("9", b"\x1b[M \x85#"),
    ],
)
def test_a_click_is_encoded_as_the_program_asked(receiver, modes, sent):
    receiver.have_it_write(f"\x1b[?{modes}h")
    receiver.click(column=100, row=2)
    receiver.expect_bytes(sent)


def test_a_click_finds_text_behind_wide_characters(start):
    terminal = start(
        r"out('\x1b[?1000;1006h\r\n日本 [Yes]\r\n'); out(repr(b''.join(iter(key, b'm')))); key()"
    )
    terminal.click("Yes", button="C-right")
    terminal.expect_text(repr(b"\x1b[<18;8;2M\x1b[<18;8;2"))
    terminal.timeout = 0
    with pytest.raises(WaitTimedOut, match='expected text "No"'):
        terminal.click("No")


def test_the_wheel_and_a_drag(receiver):
    receiver.have_it_write("\x1b[?1000;1006h")
    receiver.scroll(2, column=0, row=1)
    receiver.scroll(-1)
    receiver.expect_bytes(b"\x1b[<65;1;2M" * 2 + b"\x1b[<64;121;3M")
    receiver.drag((0, 0), (2, 0))
    receiver.expect_bytes(b"\x1b[<0;1;1M\x1b[<0;3;1m")
    receiver.have_it_write("\x1b[?1002h")
    receiver.drag((0, 0), (2, 0))
    receiver.expect_bytes(b"\x1b[<0;1;1M\x1b[<32;2;1M\x1b[<32;3;1M\x1b[<0;3;1m")


def test_the_wheel_sends_arrows_to_a_program_that_asked_for_that(receiver):
    receiver.have_it_write("\x1b[?1049;1007h")
    receiver.scroll(-2)
    receiver.expect_bytes(b"\x1b[A\x1b[A")
    receiver.have_it_write("\x1b[?1049l")


def test_the_focus(receiver):
    receiver.have_it_write("\x1b[?1004h")
    receiver.focus(False)
    receiver.focus(True)
    receiver.expect_bytes(b"\x1b[O\x1b[I")


@pytest.mark.parametrize(
    ("modes", "verb", "message"),
    [
        ("", lambda it: it.click(column=0, row=0), "not asked for the mouse"),
        ("\x1b[?1000h\x1b[?1000l", lambda it: it.scroll(1), "not asked for the mouse"),
        ("\x1b[?1006h", lambda it: it.drag((0, 0), (1, 1)), "not asked for the mouse"),
        ("", lambda it: it.focus(False), "not asked for reports of the focus"),
        ("\x1b[?1000h", lambda it: it.click(column=230, row=0), "ends at column and row 222"),
        ("\x1b[?1000h", lambda it: it.click(column=0, row=5), "on a screen of"),
        ("\x1b[?1000h", lambda it: it.click(column=0), "both column= and row="),
        ("\x1b[?1000h", lambda it: it.click("a", button="top"), "unknown button"),
        ("\x1b[?1000h", lambda it: it.scroll(10**9), "whole number from"),
        ("", lambda it: it.signal("SIGNOPE"), "no signal"),
        ("", lambda it: it.expect_modes(colour=True), "cursor_visible"),
    ],
)
def test_what_a_terminal_would_not_send_is_refused(receiver, modes, verb, message):
    receiver.have_it_write(modes)
    with pytest.raises(UsageError, match=message):
        verb(receiver)
    receiver.expect_bytes(b"")


def test_a_signal_reaches_the_program_and_not_its_children(start):
    terminal = start(["sh", "-c", "trap 'echo caught' USR1; sleep 600 & echo ready; while :; do wait; done"])
    terminal.expect_text("ready")
    terminal.signal("usr1")
    terminal.expect_text("caught")
    assert len(terminal.enclosure.processes()) == 2
    terminal.signal("SIGTERM")
    assert terminal.expect_exit() == -signal.SIGTERM
    with pytest.raises(ProgramExited):
        terminal.signal(signal.SIGINT)


def test_a_screen_has_the_modes_of_its_moment(receiver):
    before = receiver.screen
    receiver.have_it_write("\x1b[?1049;2004;1002h\x1b[?25l")
    receiver.expect_modes(alternate=True, paste=True, mouse=True, cursor_visible=False, mouse_events="drag")
    assert not before.modes.alternate
    receiver.have_it_write("\x1b[?1049l")
    with pytest.raises(WaitTimedOut, match="they are alternate=False"):
        receiver.expect_modes(alternate=True, timeout=0)


def test_each_bell_counts_once_and_the_end_of_a_title_is_none(receiver):
    receiver.have_it_write("\x1b]2;title\x07\x1bPq\x07\x1b\\")
    with pytest.raises(WaitTimedOut, match="a bell"):
        receiver.expect_bell(timeout=0)
    receiver.have_it_write("\x07")
    receiver.expect_bell()
    with pytest.raises(WaitTimedOut):
        receiver.expect_bell(timeout=0)
    assert receiver.bells == 1


@pytest.mark.parametrize(
    ("sequence", "notification"),
    [
        ("\x1b]9;Done; é\x07", ("", "Done; é", 9, False)),
        ("\x1b]9;42 tests: Done\x07", ("", "42 tests: Done", 9, False)),
        ("\x1b]777;notify;Build;Done\x1b\\", ("Build", "Done", 777, False)),
        ("\x1b]99;i=1:d=0;Build\x1b\\\x1b]99;i=1:p=body:e=1;RG9uZQ\x1b\\", ("Build", "Done", 99, False)),
        ("\x1bPtmux;\x1b\x1b]9;Done\x1b\x1b\\\x1b\\", ("", "Done", 9, True)),
    ],
)
def test_a_notification_is_read_once(receiver, sequence, notification):
    receiver.have_it_write(f"\x1b]9;4;0\x07\x1b]99;i=2:p=?;\x1b\\{sequence}")
    with pytest.raises(WaitTimedOut, match=r'the last one was ".*Done'):
        receiver.expect_notification("Failed", timeout=0)
    assert receiver.expect_notification("Done") == notification == receiver.notifications[-1]
    with pytest.raises(WaitTimedOut, match="none came"):
        receiver.expect_notification(timeout=0)


def test_progress_the_clipboard_and_a_link(start):
    terminal = start(r"""
        out("\x1b]9;4;1;40\x07\x1b]52;c;Y29waWVkIMOp\x07\x1b]52;c;?\x07")
        out("\x1b]8;;file:///a\x07docs\x1b]8;;\x07 plain")
        time.sleep(600)
    """)
    terminal.expect_progress("normal", 40)
    assert terminal.expect_clipboard("copied é") == terminal.expect_clipboard(re.compile("^cop"))
    terminal.expect_link("docs", "file:///a")
    with pytest.raises(WaitTimedOut, match="it is normal at 40%"):
        terminal.expect_progress("normal", 41, timeout=0)
    with pytest.raises(WaitTimedOut, match='it has "copied é"'):
        terminal.expect_clipboard("copied", timeout=0)
    with pytest.raises(WaitTimedOut, match="links to nothing"):
        terminal.expect_link("docs plain", "file:///a", timeout=0)


def test_all_that_a_program_leaves_changed_is_named(start):
    terminal = start(r"out('\x1b[?1049;1003;1006h\x1b[>1u\x1b[?25l\x1b[2;5r\x1b[31mready'); key()")
    terminal.expect_text("ready")
    assert terminal.raw
    terminal.press("x")
    with pytest.raises(ExpectationFailed) as failure:
        terminal.expect_restored()
    assert failure.value.summary.endswith(
        "differ: alternate, cursor_visible, mouse, kitty_keys, echo, line_editing, signal_keys, "
        "enter_as_newline, output_processing, style, scroll_region"
    )


def test_a_program_that_tidies_up_has_restored_the_terminal(start):
    script = r"stty -echo; printf '\033[?1049h\033[31m\033[2;5r\033[1;24r\033[?1049l'; stty echo"
    terminal = start(["sh", "-c", script])
    terminal.expect_restored()
    assert not terminal.raw


def test_a_wait_that_only_the_echo_meets_is_noticed(start):
    terminal = start(["sh", "-c", "read line; echo $line; exec sleep 600"])
    terminal.type("hello")
    with pytest.warns(EchoWarning, match="only the echo") as caught:
        terminal.expect_text("hello")
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        terminal.expect_text("hello", echo=True)
        terminal.press("Enter")
        terminal.expect_text("hello\nhello")
        terminal.expect_text("hello")


def test_a_programs_own_echo_counts_for_a_part_of_a_line_that_was_entered(start):
    terminal = start("out('> ')\nwhile True: out(key().replace(b'\\r', b'\\r\\n'))")
    terminal.expect_text("> ")
    with warnings.catch_warnings(action="error"):
        terminal.type("sleep 9; echo done")
        terminal.expect_text("done")
        terminal.press("Enter")
        terminal.expect_text("sleep 9; echo done")
    with pytest.warns(EchoWarning):
        terminal.expect_text("done")


def test_listeners_hear_of_input_that_was_sent_and_of_all_output(start):
    sent, written = [], bytearray()
    terminal = start(
        "out('first'); key(); out('last')", on_input=lambda *call: sent.append(call), on_output=written.extend
    )
    assert eventually(lambda: written == b"first")
    with pytest.raises(UsageError):
        terminal.click(column=0, row=0)
    terminal.press("x")
    terminal.expect_exit()
    assert (sent, written) == ([("press", ("x",))], b"firstlast")


def test_a_listener_that_fails_fails_the_next_look(start):
    terminal = start("out('ready'); key()", on_output=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        terminal.expect_text("never")
    terminal.expect_text("ready")
