"""No program can hang the harness or make it grow."""

import random
import re
import time

import psutil
import pytest
from terminal_support import alive, tmux_server

from tuilab.errors import TuilabError, WaitTimedOut
from tuilab.terminal import control


@pytest.mark.parametrize("habit", ["waits", "ignores", "glances"])
def test_an_endless_flood_does_not_pile_up(start, habit):
    terminal = start("""
        total = 0
        while True:
            total += 1
            out(f"{total} MB {'.' * 70}\\r\\n" * 13_000)
    """)
    terminal.expect_text(re.compile(r"\d+ MB"))
    watched = [psutil.Process(), *([] if terminal.kind == "pty" else [tmux_server(terminal.enclosure)])]
    before = [process.memory_info().rss for process in watched]
    written = terminal.enclosure.processes()[0]
    if not hasattr(written, "io_counters"):
        pytest.skip("the amount written is not known on this system")
    while written.io_counters().write_chars < (25e6 if terminal.kind == "pty" else 60e6):
        if habit == "waits":
            terminal.expect_no_text("never", during=0.15)
        else:
            assert habit == "ignores" or terminal.running
            time.sleep(0.15)
    growth = [process.memory_info().rss - size for process, size in zip(watched, before, strict=True)]
    assert growth[0] < 10e6
    assert growth[-1] < 35e6
    with pytest.raises(WaitTimedOut):
        terminal.expect_text("never", timeout=0.05)


def test_a_program_that_never_reads_does_not_block_input(start):
    terminal = start("out('deaf'); time.sleep(600)")
    terminal.expect_text("deaf")
    terminal.paste("x" * 2_000_000)
    terminal.press("C-c")
    assert terminal.running


def test_invalid_utf8_and_random_bytes_leave_the_terminal_usable(start, tmp_path):
    (tmp_path / "noise").write_bytes(b"\x1b]2;\xff\xfe\x07" + random.Random(1).randbytes(200_000))
    terminal = start(
        r"""
        out(open("noise", "rb").read() + b"\x18\x1b\\")
        out(b"\x1b\\\x1bc\x0f" + b"a\xff\xc3 \xed\xa0\x80 intact")
        time.sleep(600)
        """,
        cwd=tmp_path,
    )
    terminal.wait_for(lambda screen: screen.cells and "intact" in screen.text, "the text after the noise")


def test_a_screen_that_looks_like_the_control_protocol_is_only_text(start):
    rows = ["%end 1 2 1", "%begin 1 3 1", "%error 1 3 1", "%exit", "", "%output %0 x"]
    terminal = start(["printf", "%s\\n", *rows])
    terminal.expect_exit()
    assert terminal.screen.rows[:6] == rows


def test_a_dead_tmux_is_an_error_and_not_a_failed_check(start_in, level):
    terminal = start_in("tmux", ["sh", "-c", "trap '' HUP; echo ready; exec sleep 600"])
    terminal.expect_text("ready")
    programs = terminal.enclosure.processes()
    tmux_server(terminal.enclosure).kill()
    for use in (lambda: terminal.expect_text("never", timeout=600), lambda: terminal.press("x")):
        with pytest.raises(TuilabError, match="tmux server is gone"):
            use()
    terminal.close()
    assert not alive(programs)
    assert not terminal.enclosure.root.exists()


def test_a_pseudo_terminal_that_lost_its_supervisor_is_an_error(start_in):
    terminal = start_in("pty", ["cat"])
    terminal.enclosure.find_process(terminal.pid).parent().kill()
    with pytest.raises(TuilabError, match="pseudo-terminal is gone"):
        terminal.expect_text("never", timeout=600)


def test_a_hung_tmux_is_an_error_and_can_be_closed(start_in, level, monkeypatch):
    terminal = start_in("tmux", ["cat"])
    server = tmux_server(terminal.enclosure)
    monkeypatch.setattr(control, "SECOND_CHANCE", 0.05)
    terminal.enclosure.control._connection.settimeout(0.05)
    server.suspend()
    with pytest.raises(TuilabError, match="did not answer"):
        terminal.press("x")
    terminal.close()
    assert not alive([server])


def test_a_late_answer_and_a_hook_are_not_taken_for_the_next_answer(start_in):
    terminal = start_in("tmux", ["cat"])
    connection, server = terminal.enclosure.control, tmux_server(terminal.enclosure)
    connection.run("set-hook -g after-send-keys 'display-message -p hook'")
    connection._connection.settimeout(0.05)
    server.suspend()
    with pytest.raises(TuilabError, match="did not answer"):
        connection.run("display-message -p late ; display-message -p later")
    server.resume()
    connection._connection.settimeout(control.PATIENCE)
    terminal.press("x")
    assert connection.run("display-message -p one ; display-message -p two") == [b"one\n", b"two\n"]
