"""What a live sandbox can be asked for."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading

import psutil
import pytest
from terminal.terminal_support import eventually

from tuilab.errors import TuilabError, UsageError
from tuilab.sandbox import forker
from tuilab.sandbox.launch import Level
from tuilab.sandbox.sandbox import Sandbox
from tuilab.terminal.enclosure import Enclosure

only_namespaces = pytest.mark.parametrize("level", [Level.NAMESPACES], indirect=True)
PYTHON = [os.path.realpath(sys.executable), "-I", "-S", "-c"]


@pytest.fixture
def sandbox(level):
    with Sandbox(isolated=True) as sandbox:
        yield sandbox


def shell(sandbox, script, *arguments, **options):
    with tempfile.TemporaryFile("w+") as output:
        sandbox.spawn(["sh", "-c", script, *arguments], stdout=output, stderr=output, **options).wait(30)
        output.seek(0)
        return output.read().strip()


def test_a_program_gets_its_folder_environment_and_streams(sandbox):
    script = 'pwd; echo "$A,${LANG-gone},$HOME"; cat; ls /dev/fd/ | wc -l'
    shown = shell(sandbox, script, env={"A": "é", "LANG": None, "BIG": "x" * 100_000})
    descriptors = "5" if sandbox.level is Level.PORTABLE else "4"
    assert shown.split() == [str(sandbox.work), f"é,gone,{sandbox.home}", descriptors]
    assert sandbox.spawn(["sh", "-c", "exit 7"]).wait(30) == 7


def test_a_process_can_be_polled_signalled_and_outlived(sandbox):
    first, second = sandbox.spawn(["sleep", "611"]), sandbox.spawn(["sleep", "612"])
    assert first.poll() is None
    with pytest.raises(subprocess.TimeoutExpired):
        first.wait(0.01)
    assert sandbox.find_process(second.inner_pid).cmdline() == ["sleep", "612"]
    first.signal(signal.SIGTERM)
    assert first.wait(30) == -signal.SIGTERM
    first.signal(signal.SIGTERM)
    assert [process.cmdline()[1] for process in sandbox.processes()] == ["612"]
    sandbox.close()
    assert second.poll() == -signal.SIGKILL
    with pytest.raises(UsageError, match="closed"):
        sandbox.spawn(["true"])


def test_a_terminal_becomes_the_controlling_one(sandbox):
    master, slave = os.openpty()
    with os.fdopen(master, "r+b", 0) as keyboard, os.fdopen(slave, "rb") as terminal:
        process = sandbox.spawn(["sh", "-c", "printf . > /dev/tty; exec sleep 613"], terminal=terminal)
        assert keyboard.read(1) == b"."
        assert eventually(lambda: sandbox.processes()[0].name() == "sleep")
        keyboard.write(b"\x03")
        assert process.wait(30) == -signal.SIGINT


def test_a_program_that_cannot_start_is_named_and_leaks_nothing(sandbox):
    (sandbox.work / "plain").touch()
    before = psutil.Process().num_fds()
    with pytest.raises(UsageError, match=r"cannot run \./plain: Permission denied"):
        sandbox.spawn(["./plain"])
    with pytest.raises(UsageError, match="an open file or descriptor, not -1"):
        sandbox.spawn(["true"], stdout=subprocess.PIPE)
    assert psutil.Process().num_fds() <= before


def test_threads_ask_at_the_same_time(sandbox):
    statuses = {}

    def run(status):
        statuses[status] = sandbox.spawn(["sh", "-c", f"exit {status}"]).wait(30)

    threads = [threading.Thread(target=run, args=(status,)) for status in range(12)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert statuses == {status: status for status in range(12)}


@only_namespaces
def test_a_shown_folder_keeps_its_mode_when_its_parent_is_shown(sandbox, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "note").write_text("seen")
    sandbox.show(tmp_path / "out", writable=True)
    sandbox.show(tmp_path)
    shown = shell(sandbox, 'cd "$0"; cat note; touch out/made refused', tmp_path)
    assert shown.startswith("seen")
    assert (tmp_path / "out/made").exists()
    assert not (tmp_path / "refused").exists()


@only_namespaces
@pytest.mark.parametrize("writable", [False, True])
def test_the_whole_of_tmp_can_be_shown(sandbox, writable):
    with tempfile.NamedTemporaryFile("w", dir="/tmp") as file:
        sandbox.show("/tmp", writable)
        shell(sandbox, 'test -f "$0" && touch "$HOME/seen"; echo >> "$0"', file.name)
        assert (sandbox.home / "seen").exists()
        assert bool(os.fstat(file.fileno()).st_size) is writable


def test_hide_says_whether_it_could(sandbox, tmp_path):
    (tmp_path / "folder").mkdir()
    for name in ("folder/settings", "file", "other"):
        (tmp_path / name).write_text(f"<{name}>")
    (tmp_path / "link").symlink_to("other")
    sandbox.show(tmp_path)
    could = sandbox.level is Level.NAMESPACES
    assert [sandbox.hide(tmp_path / name) for name in ("folder", "file", "absent")] == [could, could, True]
    shown = shell(sandbox, 'cd "$0"; cat folder/settings file link 2> /dev/null; ls file', tmp_path)
    assert shown.startswith("<other>ls: " if could else "<folder/settings><file><other>file")
    assert (tmp_path / "file").read_text() == "<file>"


def test_each_listener_is_reached_from_inside(sandbox):
    listener = sandbox.listen()
    listener.settimeout(30)
    assert listener.getsockname() != sandbox.listener.getsockname()
    sandbox.spawn([*PYTHON, f"import socket; socket.create_connection({listener.getsockname()}).send(b'hi')"])
    with listener.accept()[0] as caller:
        assert caller.recv(2) == b"hi"


def test_a_forwarded_port_carries_both_ways_and_is_freed(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = taken.getsockname()
        with pytest.raises(TuilabError, match=f"cannot forward port {address[1]}: Address already in use"):
            sandbox.forward(address[1])
    threads = threading.active_count()
    sandbox.forward(address[1])
    source = f"""if True:
        import socket
        server = socket.create_server({address})
        open("up", "w")
        caller, _ = server.accept()
        caller.sendall(caller.makefile("rb").read().upper())
        caller.close()
        kept = server.accept(), server.accept()"""
    sandbox.spawn([*PYTHON, source])
    assert eventually((sandbox.work / "up").exists)
    with socket.create_connection(address, 30) as connection:
        connection.sendall(b"ab" * 200_000)
        connection.shutdown(socket.SHUT_WR)
        assert connection.makefile("rb").read() == b"AB" * 200_000
    with socket.create_connection(address, 30):
        sandbox.close()
    assert threading.active_count() <= threads
    socket.create_server(address).close()


def test_an_enclosure_starts_a_server_for_each_configuration_that_is_asked_for(level, monkeypatch):
    with Enclosure() as enclosure:
        with monkeypatch.context() as patch:
            patch.setenv("PATH", "/nowhere")
            assert enclosure.spawn(["/bin/sh", "-c", ":"]).wait(30) == 0
        assert enclosure.control.run("show -gv status") == [b"off\n"]
        assert enclosure.tmux("").control.run("show -gv status") == [b"on\n"]
        assert enclosure.tmux() is enclosure.tmux()
        assert enclosure.processes() == []


def test_a_new_sandbox_inherits_what_the_harness_has_now():
    with Sandbox() as earlier:
        umask = os.umask(0o057)
        try:
            with Sandbox() as later:
                assert shell(later, "umask") == "0057"
        finally:
            os.umask(umask)
        assert int(shell(earlier, "umask"), 8) == umask


def test_sandboxes_survive_the_forker_and_a_new_one_takes_its_place(sandbox):
    forker._current.process.kill()
    forker._current.process.wait()
    assert shell(sandbox, "echo alive") == "alive"
    with Sandbox() as later:
        assert shell(later, "echo new") == "new"
