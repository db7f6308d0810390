"""Nothing is left, and nothing else is touched."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from terminal_support import (
    FAMILY,
    alive,
    eventually,
    family_in,
    harness_command,
    run_harness,
    sleeps,
    started_in,
)

from tuilab.sandbox import folders
from tuilab.sandbox.inside import removal
from tuilab.sandbox.inside.marked import MarkedProcesses
from tuilab.terminal.enclosure import Enclosure, Level, sweep_abandoned
from tuilab.terminal.terminal import Terminal

# Prints each folder as it is made, so that the test knows what to look for whenever the kill comes.
ANNOUNCE = """
    sys.addaudithook(lambda event, arguments: event == "os.mkdir" and print(arguments[0], flush=True))
"""
ONE_FAMILY = """
    enclosure = Enclosure(isolated=True)
    Terminal(FAMILY, enclosure=enclosure)
    (enclosure.secrets / "login").write_text("dummy")
    enclosure.also_remove(f"{enclosure.root}.socket")
    open(f"{enclosure.root}.socket", "w").close()
    family_in(enclosure)
    forked, tell = os.pipe()
    child = os.fork()
    if not child:
        os.write(tell, b".")
    else:
        # Python drops a signal that meets the child while it still runs its fork hooks.
        os.read(forked, 1)
        print(enclosure.root, child, *(process.pid for process in enclosure.processes()), flush=True)
    time.sleep(600)
"""
ENDLESS_FAMILIES = """
    print("ready", flush=True)
    for isolated in [False, True] * 500:
        with Enclosure(isolated) as enclosure:
            Terminal(["yes"], enclosure=enclosure)
            Terminal(FAMILY, enclosure=enclosure).expect_text("started", timeout=20)
"""


@contextmanager
def harness(source):
    command = harness_command(source)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def harness_with_family():
    """Its child, forked without exec, has a copy of every descriptor."""
    with harness(ONE_FAMILY) as process:
        root, child, *pids = process.stdout.readline().split()
        child = psutil.Process(int(child))
        try:
            yield process, Path(root), [psutil.Process(int(pid)) for pid in pids]
        finally:
            for leftover in alive([child]):
                leftover.kill()


def launcher_of(root, harness_pid=None):
    """The grandchild of the harness above the sandbox's programs."""
    forkers = psutil.Process(harness_pid).children()
    above = {parent for process in started_in([root]) for parent in process.parents()}
    (launcher,) = {one for one in above if one.parent() in forkers}
    return launcher


def test_close_ends_every_process_and_removes_every_file(level):
    with Terminal(FAMILY) as terminal:
        enclosure = terminal.enclosure
        family = family_in(enclosure)
        assert len(started_in([enclosure.root])) > len(family)
    assert alive(family) == started_in([enclosure.root]) == []
    assert not enclosure.root.exists()


def test_processes_that_keep_forking_are_ended(level):
    with Terminal(["sh", "-c", "echo go; while :; do (sleep 608 &); sleep 0.002; done"]) as terminal:
        assert eventually(lambda: len(terminal.enclosure.processes()) > 5)
    assert started_in([terminal.enclosure.root]) == []


@pytest.mark.parametrize("level", [Level.NAMESPACES, Level.SUBREAPER], indirect=True)
def test_a_daemon_that_drops_its_environment_is_ended(level, start):
    terminal = start("os.fork() or (os.setsid(), os.fork() or os.execve('/bin/sleep', ['sleep', '609'], {}))")
    terminal.expect_exit()
    daemon = eventually(lambda: sleeps(terminal.enclosure))["609"]
    terminal.close()
    assert not alive([daemon])


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGKILL), (os.killpg, signal.SIGINT)],
    ids=["kill", "kill-group", "ctrl-c"],
)
def test_nothing_outlives_the_harness(level, send, number):
    with harness_with_family() as (process, root, family):
        send(process.pid, number)
        assert eventually(lambda: not alive(family) and not started_in([root]) and not root.exists())
        assert not root.with_suffix(".socket").exists()


@pytest.mark.parametrize("kills", [3, pytest.param(100, marks=pytest.mark.soak)])
def test_a_kill_at_any_moment_leaves_nothing(level, kills):
    moments = random.Random(level)
    for _ in range(kills):
        with harness(ANNOUNCE + ENDLESS_FAMILIES) as process:
            assert process.stdout.readline() == "ready\n"
            time.sleep(moments.uniform(0, 0.35))
            process.kill()
            roots = [Path(path) for path in process.stdout.read().split() if folders.NAME.search(path[-15:])]
        # The soak run holds the promise of 2 s; the ordinary run may share the machine with anything.
        assert eventually(lambda: not started_in(roots), 2 if kills == 100 else 20)  # noqa: B023
        sweep_abandoned()
        assert eventually(lambda: not any(root.exists() for root in roots))  # noqa: B023


def test_close_still_ends_the_programs_after_the_launcher_was_killed(level):
    with Terminal(FAMILY) as terminal:
        family = family_in(terminal.enclosure)
        launcher_of(terminal.enclosure.root).kill()
    assert eventually(lambda: not alive(family) and not started_in([terminal.enclosure.root]))
    assert not terminal.enclosure.root.exists()


def test_the_next_run_sweeps_what_a_killed_run_left_and_spares_a_live_one():
    with Enclosure() as live:
        abandoned, lock = folders.make_root()
        (abandoned / "secrets").mkdir()
        sweep_abandoned()
        assert abandoned.exists()
        os.close(lock)
        run_harness("Enclosure().close()")
        assert eventually(lambda: not abandoned.exists())
        assert live.work.exists()


def test_a_sweep_ends_the_programs_of_a_run_killed_together_with_its_launcher(level):
    with harness_with_family() as (process, root, family):
        launcher_of(root, process.pid).kill()
        process.kill()
        assert eventually(lambda: sweep_abandoned() or not root.exists())
        assert eventually(lambda: not alive(family) and not started_in([root]))


def test_a_sweep_leaves_look_alikes_and_what_links_lead_to(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "parent_folder", lambda: tmp_path)
    notes = tmp_path / "tuilab-20260102" / "notes"
    notes.parent.mkdir()
    notes.write_text("mine")
    (tmp_path / "tuilab-00000000").symlink_to(notes.parent)
    abandoned, lock = folders.make_root()
    (abandoned / "link").symlink_to(notes.parent)
    os.close(lock)
    sweep_abandoned()
    assert notes.read_text() == "mine"
    assert not abandoned.exists()


def test_the_login_goes_first_and_one_stubborn_file_does_not_stop_the_rest(tmp_path, monkeypatch):
    for name in ("a", "secrets", "z", removal.MARKER):
        (tmp_path / name).touch()
    tried = []

    def unlink(path):
        tried.append(Path(path).name)
        if tried[-1] != "secrets":
            raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", unlink)
        removal.remove_root(str(tmp_path))
    assert [tried[0], *sorted(tried[1:])] == ["secrets", "a", "z"]


def test_a_process_that_only_has_a_known_pid_is_not_ended():
    """As after the reuse of a PID: the number was the enclosure's, with another start time."""
    with subprocess.Popen(["sleep", "610"]) as launcher, subprocess.Popen(["sleep", "610"]) as stranger:
        try:
            earlier = psutil.Process(stranger.pid)
            earlier._ident = (stranger.pid, 1.0)
            marked = MarkedProcesses("/no/such/root", launcher.pid)
            marked._known.add(earlier)
            marked.end()
            assert psutil.Process(stranger.pid).status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
        finally:
            launcher.kill()
            stranger.kill()


def test_a_run_inside_the_users_tmux_leaves_it_as_it_was(level):
    """The decoy runs the same commands as the enclosure, and the harness is started inside it."""
    with Terminal(FAMILY) as decoy:
        family = family_in(decoy.enclosure)
        state = "list-panes -a -F '#{pane_id} #{pane_width}' ; show-options -g ; list-buffers ; list-clients"
        before = decoy.enclosure.control.run(state)
        source = """
            assert os.environ["TMUX"]
            with Terminal(FAMILY, timeout=20) as terminal:
                terminal.expect_text("started")
                terminal.paste("text")
        """
        env = {name: os.environ[name] for name in ("TUILAB_CONTAINMENT", "PYTHONPATH") if name in os.environ}
        with Terminal(harness_command(source), enclosure=decoy.enclosure, env=env, timeout=60) as inner:
            assert inner.expect_exit() == 0, inner.history()
        assert decoy.enclosure.control.run(state) == before
        assert alive(family) == family


def test_a_forked_child_cannot_close_its_parents_terminal(level):
    run_harness("""
        with Terminal(["cat"], timeout=20) as terminal:
            if not (child := os.fork()):
                terminal.close()
                with Terminal(["echo", "its own"], timeout=20) as own:
                    own.expect_text("its own")
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
            terminal.type("alive")
            terminal.expect_text("alive")
    """)


def test_a_terminal_outlives_the_thread_that_made_it(level, start):
    made = []
    thread = threading.Thread(target=lambda: made.append(start(["cat"])))
    thread.start()
    thread.join()
    made[0].type("alive")
    made[0].expect_text("alive", echo=True)


@pytest.mark.parametrize("count", [8, pytest.param(1000, marks=pytest.mark.soak)])
def test_many_terminals_leave_no_process_file_descriptor_or_thread(level, count):
    me, roots = psutil.Process(), []

    def use_one():
        with Terminal(["cat"], timeout=20) as terminal:
            terminal.type("x")
            terminal.expect_text("x", echo=True)
        roots.append(str(terminal.enclosure.root))

    # From the second on, the next one is kept ready.
    use_one()
    use_one()
    before, memory = (me.num_fds(), threading.active_count(), len(me.children())), me.memory_info().rss
    for _ in range(count):
        use_one()
    after = (me.num_fds(), threading.active_count(), len(me.children()))
    assert all(now <= then for now, then in zip(after, before, strict=True))
    assert me.memory_info().rss - memory < 10e6
    assert started_in(set(roots)) == []
    assert not any(map(os.path.exists, roots))


@pytest.fixture
def as_nobody():
    """How to run a harness as an ordinary user, when the tests run as root."""
    if os.geteuid() != 0:
        pytest.skip("the other tests already run as an ordinary user")
    user = {"user": 65534, "group": 65534, "extra_groups": [], "cwd": "/"}
    packages = [path for path in sys.path if Path(path).is_dir() and not path.startswith(sys.base_prefix)]
    user["env"] = {**os.environ, "PYTHONPATH": ":".join(packages), "PYTHONDONTWRITEBYTECODE": "1"}
    for executable in filter(None, (sys.executable, shutil.which("python3", path=os.defpath))):
        try:
            run_harness("", executable=executable, **user)
        except AssertionError, PermissionError:
            continue
        return {"executable": executable, **user}
    pytest.skip("no Python here can be run by an ordinary user and import tuilab")


def test_an_ordinary_user_gets_the_same(level, as_nobody):
    printed = run_harness(
        """
        with Enclosure(isolated=True, programs=["/usr/share"]) as enclosure:
            Terminal(FAMILY, enclosure=enclosure)
            script = "mkdir -p shut/in && touch shut/in/file && chmod 0 shut/in shut && id -u"
            Terminal(["sh", "-c", script], enclosure=enclosure, timeout=20).expect_text("65534")
            family = family_in(enclosure)
        print(enclosure.level, alive(family), enclosure.root.exists())
        """,
        **as_nobody,
    )
    assert printed == f"{level} [] False\n"
