"""What programs in an enclosure find, and what the harness can learn about them."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from terminal_support import FAMILY, alive, eventually, family_in, own_network, run_harness, sleeps

from tuilab.errors import TuilabError, UsageError
from tuilab.terminal.enclosure import Enclosure, Level, chosen_level
from tuilab.terminal.terminal import Terminal

only_namespaces = pytest.mark.parametrize("level", [Level.NAMESPACES], indirect=True)


def shell(enclosure, script, *arguments):
    command = ["sh", "-c", script, *arguments]
    with Terminal(command, enclosure=enclosure, size=(300, 50), timeout=20) as terminal:
        terminal.expect_exit()
        return terminal.screen.text.strip()


def test_the_setting_forces_a_level(level):
    with Enclosure() as enclosure:
        assert enclosure.level is chosen_level() is level


def test_a_bad_setting_lists_the_levels(monkeypatch):
    monkeypatch.setenv("TUILAB_CONTAINMENT", "docker")
    with pytest.raises(UsageError, match="namespaces, subreaper, portable"):
        Enclosure()


@pytest.mark.skipif(not own_network() or os.geteuid(), reason="needs root in a user namespace")
def test_without_user_namespaces_the_next_level_is_taken_unless_forced(monkeypatch):
    monkeypatch.delenv("TUILAB_CONTAINMENT", raising=False)
    printed = run_harness("""
        # The limit belongs to the user namespace that this harness has to itself.
        assert "4294967295" not in Path("/proc/self/uid_map").read_text()
        Path("/proc/sys/user/max_user_namespaces").write_text("0")
        print(chosen_level())
        os.environ["TUILAB_CONTAINMENT"] = "namespaces"
        try:
            Enclosure(isolated=True)
        except TuilabError as error:
            print(error)
    """)
    assert printed.startswith("subreaper\nthe containment level namespaces does not work here (")


@pytest.mark.parametrize("isolated", [False, True])
def test_nothing_of_the_callers_environment_gets_in(level, monkeypatch, isolated):
    for name in (
        "OPENAI_API_KEY",
        "CODEX_HOME",
        "TMUX",
        "TMUX_PANE",
        "HTTPS_PROXY",
        "LC_ALL",
        "TERM_PROGRAM",
    ):
        monkeypatch.setenv(name, "planted")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/callers")
    with Enclosure(isolated) as enclosure:
        shown = shell(enclosure, "env")
    assert "planted" not in shown
    assert f"HOME={enclosure.home}\n" in shown
    assert ("/callers" in shown) is not isolated
    assert f"PWD={enclosure.work if isolated else Path.cwd()}\n" in shown


def test_the_folders_are_private_and_the_same_inside(level):
    with Enclosure(isolated=True) as first, Enclosure() as second:
        assert len(str(first.root)) == len(str(second.root)) < 40
        assert first.root.stat().st_mode & 0o777 == first.secrets.stat().st_mode & 0o777 == 0o700
        shell(first, 'touch here "$HOME/home" "$TMPDIR/tmp"')
        assert all(path.exists() for path in (first.work / "here", first.home / "home", first.tmp / "tmp"))


def test_programs_reach_the_listener_and_are_steered_to_it(level):
    printed = run_harness("""
        call = "import socket; socket.create_connection(('127.0.0.1', os.environ['%s'].split(':')[2]))"
        with Enclosure(isolated=True) as enclosure:
            for name in ("HTTPS_PROXY", "all_proxy"):
                Terminal(python(call % name + ".send(b'hello')"), enclosure=enclosure)
                enclosure.listener.settimeout(20)
                print(enclosure.listener.accept()[0].recv(9), enclosure.environment["no_proxy"])
    """)
    assert printed == "b'hello' 127.0.0.1,localhost,::1\n" * 2


@only_namespaces
@pytest.mark.parametrize(
    ("options", "reached"),
    [({}, True), ({"isolated": True}, False), ({"isolated": True, "offline": False}, True)],
)
def test_only_an_isolated_offline_enclosure_loses_the_network(level, options, reached):
    with socket.create_server(("127.0.0.1", 0)) as outside, Enclosure(**options) as enclosure:
        call = f"from socket import *; print(socket().connect_ex({outside.getsockname()}), if_nameindex())"
        shown = shell(enclosure, f'"$0" -I -c "{call}"', os.path.realpath(sys.executable))
        assert shown.startswith("0 ") is reached
        assert reached or "eth" not in shown
        assert ("HTTPS_PROXY" in enclosure.environment) is not reached


@only_namespaces
def test_tmp_is_private_but_for_the_programs_which_are_read_only(level, tmp_path):
    release, hidden = tmp_path / "ré lease", tmp_path / "hidden"
    release.mkdir()
    (release / "agent").write_text("original")
    hidden.write_text("secret")
    left = Path(f"/tmp/left-by-{os.getpid()}")
    with Enclosure(isolated=True, programs=[release]) as enclosure:
        shown = shell(
            enclosure, 'cat "$0/agent" "$1"; echo new > "$0/agent"; touch "$2"', release, hidden, left
        )
    assert "original" in shown
    assert "Read-only" in shown
    assert "secret" not in shown or Path("/tmp") not in tmp_path.parents
    assert not left.exists()


@only_namespaces
def test_a_folder_that_the_private_tmp_hides_is_named(level):
    with Enclosure() as other, Enclosure(isolated=True) as enclosure:
        with pytest.raises(UsageError, match=f"the folder {other.work}: No such file"):
            Terminal(["true"], cwd=other.work, enclosure=enclosure)
        assert shell(enclosure, "echo usable") == "usable"


def test_a_missing_program_folder_is_refused(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        Enclosure(isolated=True, programs=[tmp_path / "missing"])


def test_processes_are_the_programs_and_their_daemons_and_no_others(level, start):
    start(["sleep", "605"])
    with Enclosure() as enclosure:
        assert enclosure.processes() == []
        Terminal(FAMILY, enclosure=enclosure)
        assert sorted(process.cmdline()[1] for process in family_in(enclosure)) == [
            "601",
            "602",
            "603",
            "604",
        ]
    assert enclosure.processes() == []


def test_at_rest_sees_one_busy_thread(level, start):
    terminal = start("""
        import hashlib, threading
        out("idle")
        key()
        threading.Thread(target=hashlib.pbkdf2_hmac, args=("sha256", b"", b"", 2**31 - 1)).start()
        out("busy")
        key()
    """)
    terminal.expect_text("idle")
    assert eventually(terminal.enclosure.at_rest)
    terminal.press("x")
    terminal.expect_text("busy")
    assert not any(terminal.enclosure.at_rest() for _ in range(10))
    used = terminal.enclosure.cpu_seconds()
    assert eventually(lambda: terminal.enclosure.cpu_seconds() > used)


def test_closing_one_terminal_hangs_up_on_it_and_leaves_the_rest(level):
    with Enclosure() as enclosure:
        script = "(trap '' HUP; exec sleep 606) & exec sleep 607"
        first = Terminal(["sh", "-c", script], enclosure=enclosure, size=(30, 5))
        second = Terminal(["cat"], enclosure=enclosure, size=(50, 9), timeout=20)
        assert eventually(lambda: set(sleeps(enclosure)) == {"606", "607"})
        assert first.screen.size == (30, 5)
        first.close()
        assert eventually(lambda: set(sleeps(enclosure)) == {"606"})
        second.type("alive")
        second.expect_text("alive", echo=True)
    assert second.screen.text.strip() == "alive"
    second.close()
    with pytest.raises(UsageError, match="closed"):
        Terminal(["cat"], enclosure=enclosure)


def test_callbacks_run_around_the_end_of_the_processes_even_if_one_raises(level):
    enclosure, seen = Enclosure(), []
    Terminal(["cat"], enclosure=enclosure)
    programs = enclosure.processes()

    def look():
        seen.append((len(alive(programs)), enclosure.home.exists()))

    enclosure.after_close(look)
    enclosure.before_close(look)
    enclosure.before_close(lambda: subprocess.run(["false"], check=True))
    with pytest.raises(subprocess.CalledProcessError):
        enclosure.close()
    enclosure.close()
    assert seen == [(1, True), (0, True)]
    assert not enclosure.root.exists()


def test_a_tmux_that_cannot_start_gives_its_reason(tmp_path, monkeypatch):
    (tmp_path / "tmux").write_text('#!/bin/sh\n[ "$1" = -V ] && echo tmux 3.4 || echo no ptys >&2\n')
    (tmp_path / "tmux").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TuilabError, match="tmux did not start: no ptys"), Enclosure() as enclosure:
        enclosure.tmux()
