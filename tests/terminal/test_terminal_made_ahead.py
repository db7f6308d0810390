"""A terminal that was made ahead is as good as a new one."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from terminal_support import alive, eventually, run_harness, started_in

from tuilab.sandbox import forker
from tuilab.terminal.opening import opener
from tuilab.terminal.terminal import Terminal

REPORT = ["sh", "-c", 'ls -A "$HOME/work"; touch "$HOME/work/mine"; stty size; umask; echo "${PATH##*:}"']


def report(kind, size=(33, 7)):
    with Terminal(REPORT, size=size, terminal=kind, timeout=20) as terminal:
        terminal.expect_exit()
    return terminal.enclosure.root, terminal.screen.text.split()


@pytest.fixture
def spare(kind):
    """The folder of the window that waits after two alike."""
    report(kind, (34, 7))
    report(kind)
    assert opener()._spare is None
    report(kind)
    yield opener()._spare._opened.enclosure.root
    opener().close()


def test_the_third_of_a_kind_was_made_ahead_and_is_clean(kind, spare):
    root, shown = report(kind)
    assert root == spare
    assert shown[:2] == ["7", "33"]
    assert not spare.exists()


@pytest.mark.parametrize("change", ["size", "PATH", "umask", "killed", "removed"])
def test_one_that_no_longer_fits_is_thrown_away(kind, spare, monkeypatch, request, change):
    size, expected = (33, 7), "33"
    if change == "size":
        size, expected = (40, 7), "40"
    elif change == "PATH":
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{(expected := '/later')}")
    elif change == "umask":
        before, expected = os.umask(0o057), "0057"
        request.addfinalizer(lambda: os.umask(before))
    elif change == "killed":
        helpers = psutil.Process(opener()._spare._opened.enclosure._launcher.pid).children(recursive=True)
        for helper in reversed(helpers):
            with suppress(psutil.NoSuchProcess):
                helper.kill()
        assert eventually(lambda: not alive(helpers))
    else:
        shutil.rmtree(spare / "home")
    root, shown = report(kind, size)
    assert root != spare
    assert expected in shown
    assert not spare.exists()


@pytest.mark.parametrize("ending", ["sys.exit()", "os._exit(0)"])
def test_it_ends_with_its_process_and_not_with_a_forked_child(ending):
    root = run_harness(f"""
        from tuilab.terminal.opening import opener
        for _ in range(2):
            Terminal(["true"]).close()
        if not os.fork():
            sys.exit()
        os.wait()
        assert opener()._spare._opened.window.job.is_waiting()
        print(opener()._spare._opened.enclosure.root, flush=True)
        {ending}
    """).strip()
    assert eventually(lambda: not os.path.lexists(root) and not started_in([root]))


def test_without_proc_the_umask_is_still_noticed(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    first, umask = forker.inheritance(), os.umask(0o057)
    try:
        assert forker.inheritance() != first
    finally:
        os.umask(umask)
    assert forker.inheritance() == first


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_tap_keeps_its_socket_until_it_has_arrived(start_in):
    """macOS may shut a socket whose only reference is in flight."""
    terminal = start_in("tmux", ["cat"])
    tap = os.fstat(terminal._window.job.tap)
    inputs = [f"/proc/{process.pid}/fd/0" for process in started_in([terminal.enclosure.root])]
    assert any(os.path.samestat(Path(one).stat(), tap) for one in inputs)
