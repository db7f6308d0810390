"""macOS and NixOS, each behaviour patched into Linux by itself. Nothing here has run on either."""

import ctypes
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from terminal.terminal_support import FAMILY, alive, eventually, own_network, run_harness

from tuilab.sandbox import census, darwin, environment, names
from tuilab.sandbox.inside import procfs
from tuilab.sandbox.launch import Level
from tuilab.sandbox.sandbox import Sandbox
from tuilab.terminal.enclosure import Enclosure
from tuilab.terminal.terminal import Terminal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the patches read /proc")
only_portable = pytest.mark.parametrize("level", [Level.PORTABLE], indirect=True)


@pytest.fixture
def hidden_environments(monkeypatch):
    """XNU gives no environment for Apple's own programs."""
    real = psutil.Process.environ
    monkeypatch.setattr(psutil.Process, "environ", lambda one: {} if one.name() == "sleep" else real(one))


@pytest.fixture
def sleeper():
    """Finds a `sleep` on the whole machine by its argument, which is unique, and ends it after the test."""
    argument, found = f"614.{os.getpid()}", []

    def find():
        everyone = psutil.process_iter(["cmdline"])
        found[:] = [one for one in everyone if one.info["cmdline"] == ["sleep", argument]]
        return found

    yield SimpleNamespace(argument=argument, find=lambda: eventually(find))
    for process in alive(found):
        process.kill()


@only_portable
@pytest.mark.usefixtures("hidden_environments")
def test_an_orphan_with_a_hidden_environment_is_ended(level, sleeper):
    with Enclosure() as enclosure:
        with Terminal(["sh", "-c", f"trap '' HUP; sleep {sleeper.argument} &"], enclosure=enclosure) as shell:
            shell.expect_exit(timeout=20)
        (orphan,) = sleeper.find()
        assert eventually(lambda: not psutil.pid_exists(os.getsid(orphan.pid)))
    assert not alive([orphan])


@only_portable
@pytest.mark.usefixtures("hidden_environments")
def test_so_is_one_that_has_no_descriptor_either_but_not_a_visitor(level, sleeper):
    source = f"import subprocess; subprocess.Popen(['sleep', '{sleeper.argument}'], start_new_session=True)"
    with Sandbox(isolated=True) as sandbox:
        sandbox.spawn([sys.executable, "-I", "-S", "-c", source]).wait(30)
        (orphan,) = sleeper.find()
        if orphan.ppid() != 1:
            pytest.skip("orphans go to a subreaper here, which macOS does not have")
        with subprocess.Popen(["sleep", "615"], cwd=sandbox.work) as visitor:
            sandbox.close()
            spared = psutil.Process(visitor.pid).status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
            visitor.kill()
    assert spared
    assert not alive([orphan])


@only_portable
def test_a_system_error_of_psutil_stops_neither_questions_nor_the_clean_up(level, monkeypatch):
    def fail(process):
        raise SystemError("returned a result with an exception set")

    with Sandbox() as sandbox:
        sandbox.spawn(FAMILY)
        assert eventually(lambda: sandbox.process_names() == ["sleep"] * 4)
        family = sandbox.processes()
        sandbox.spawn(["sleep", "616"])
        monkeypatch.setattr(psutil.Process, "environ", fail)
        monkeypatch.setattr(psutil.Process, "cmdline", fail)
        assert sandbox.process_names() == ["sleep"] * 5
        assert sandbox.has_process("sleep")
        assert names.command_line(family[0]) == []
    assert not alive(family)


@pytest.mark.parametrize("first_line", ["#!/bin/sh", "#! /bin/sh -e"])
def test_a_script_has_its_own_name_where_the_system_gives_its_interpreters(monkeypatch, first_line):
    with Sandbox(isolated=True) as sandbox:
        (sandbox.work / "job").write_text(f"{first_line}\nread status\n")
        (sandbox.work / "job").chmod(0o755)
        reading, writing = os.pipe()
        with os.fdopen(reading) as gate, os.fdopen(writing, "w"):
            sandbox.spawn(["sh", "-c", "exec ./job"], stdin=gate)
            sandbox.spawn(["cat", "job", "-"], stdin=gate)
            assert eventually(lambda: sandbox.process_names() == ["cat", "job"])
            real = psutil.Process.name
            monkeypatch.setattr(psutil.Process, "name", lambda one: real(one).replace("job", "bash"))
            assert sandbox.process_names() == ["cat", "job"]


def proc_pidinfo(pid, flavor, argument, buffer, size):
    """As XNU answers: 96 bytes, with the number of runnable threads in the last word but one."""
    assert (flavor, argument.value, size) == (4, 0, 96)
    stats = [procfs.read(f"{pid}/task/{thread}/stat") for thread in procfs.threads(pid)]
    running = sum(stat.rpartition(b") ")[2].startswith(b"R") for stat in stats)
    ctypes.memmove(buffer, b"\1" * 88 + running.to_bytes(4, sys.byteorder) + b"\1" * 4, size)
    return size


@only_portable
def test_rest_on_macos_is_the_absence_of_a_runnable_thread(level, monkeypatch):
    monkeypatch.setattr(census, "ON_MACOS", True)
    monkeypatch.setattr(darwin, "_system", lambda: SimpleNamespace(proc_pidinfo=proc_pidinfo))
    with Sandbox() as sandbox:
        worker = sandbox.spawn(["sh", "-c", "sleep 617 & while :; do :; done"])
        assert eventually(lambda: sandbox.has_process("sleep"))
        assert not any(sandbox.at_rest() for _ in range(10))
        # Processor time that was used since the last look is no sign of work now.
        process = sandbox.find_process(worker.inner_pid)
        process.suspend()
        assert eventually(
            lambda: sorted(one.status() for one in sandbox.processes()) == ["sleeping", "stopped"]
        )
        assert sandbox.at_rest()


def test_programs_are_found_in_the_profile_of_nixos(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/nap").symlink_to(shutil.which("sh"))
    monkeypatch.setattr(environment, "PROFILES", (str(tmp_path), "/no/such/profile"))
    with Sandbox(isolated=True) as sandbox:
        assert sandbox.environment["PATH"].endswith(f":{tmp_path}/bin")
        assert sandbox.command(["nap"]).executable == f"{tmp_path}/bin/nap"


@pytest.mark.parametrize("level", [Level.NAMESPACES], indirect=True)
def test_a_terminal_needs_no_cat(level):
    with Enclosure(isolated=True) as enclosure:
        assert enclosure.hide("/bin/cat")
        terminal = Terminal(["sh", "-c", "test -e /bin/cat || echo none"], enclosure=enclosure, timeout=20)
        terminal.expect_text("none")


@pytest.mark.parametrize("level", [Level.NAMESPACES], indirect=True)
def test_a_fall_from_namespaces_is_told_once_unless_it_was_chosen(level, monkeypatch):
    monkeypatch.delenv("TUILAB_CONTAINMENT")
    if os.geteuid() or not own_network():
        pytest.skip("needs root in a user namespace")
    printed = run_harness("""
        import warnings
        from pathlib import Path
        # The limit belongs to the user namespace that this harness has to itself.
        assert "4294967295" not in Path("/proc/self/uid_map").read_text()
        Path("/proc/sys/user/max_user_namespaces").write_text("0")
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_: print(message)
        for _ in range(2):
            Enclosure(isolated=True).close()
        os.environ["TUILAB_CONTAINMENT"] = "subreaper"
        Enclosure(isolated=True).close()
    """)
    (line,) = printed.splitlines()
    assert "unshare: No space left on device" in line
    assert "falls to the level subreaper: an agent can reach the network" in line
