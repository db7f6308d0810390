"""Whenever and however `tuilab run` or pytest ends, nothing that it started lives on."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from terminal.terminal_support import eventually, level_works, own_network

from tuilab.terminal.enclosure import Level

# Adopts every orphan, and so exits only when the last descendant of its command has.
ADOPTER = """
import ctypes, os, subprocess, sys
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
print(subprocess.Popen(sys.argv[1:], stdout=sys.stderr, start_new_session=True).pid, flush=True)
try:
    while True:
        os.wait()
except ChildProcessError:
    pass
"""
BUSY = """
import subprocess

@fact.case(params={"n": range(200)})
def busy(lab, n):
    with open("roots", "a") as roots:
        print(lab.home.parent, file=roots)
    subprocess.Popen(["sleep", "613"])
    tui = lab.launch()
    tui.submit("Go.", reply=Run("trap '' HUP INT TERM; setsid sleep 611 & sleep 612"))
    tui.approve()
    tui.expect_process("sleep")
"""
FRONTS = [["tuilab", "run", "--jobs", "2"], ["pytest", "-p", "no:cacheprovider", "scenarios"]]
SIGNALS = [signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGHUP]


def test_a_signal_that_python_swallows_still_ends_the_run(project):
    project.scenario("""
        import os, signal, time

        class Finalized:
            def __del__(self):
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(1)

        Finalized()

        @fact.case
        def goes_on(lab):
            time.sleep(20)
            assert lab.agent
    """)
    run = project.start("run")
    run.communicate()
    assert run.returncode == 128 + signal.SIGTERM


@pytest.mark.skipif(sys.platform != "linux", reason="it takes a subreaper to see every orphan")
@pytest.mark.parametrize("level", list(Level))
@pytest.mark.parametrize("kills", [2, pytest.param(34, marks=pytest.mark.soak)])
def test_a_kill_at_a_random_moment_leaves_nothing(project, level, kills):
    if not level_works(level):
        pytest.skip(f"this machine has no {level} level")
    project.scenario(BUSY)
    roots, chance = project.write("roots", ""), random.Random(level)
    for count in range(kills):
        number = SIGNALS[(count + 2 * list(Level).index(level)) % len(SIGNALS)]
        command = [
            *own_network(),
            sys.executable,
            "-c",
            ADOPTER,
            sys.executable,
            "-m",
            *chance.choice(FRONTS),
        ]
        earlier = roots.read_text()
        with subprocess.Popen(
            command,
            cwd=project.root,
            env=project.env | {"TUILAB_CONTAINMENT": level},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as adopter:
            harness = int(adopter.stdout.readline())
            if count % 5 != 4:
                assert eventually(lambda: roots.read_text() != earlier, 60)  # noqa: B023
            time.sleep(chance.uniform(0.05, 0.8))
            chance.choice([os.kill, os.killpg])(harness, number)
            try:
                # The soak run holds the promise of 2 s; the ordinary run may share the machine with anything.
                adopter.wait(2 if kills > 2 else 30)
            except subprocess.TimeoutExpired:
                left = psutil.Process(adopter.pid).children(recursive=True)
                for process in left:
                    with suppress(psutil.Error):
                        process.kill()
                pytest.fail(f"kill {count}, {number.name} to {command[-2:]}, left {left}")
    project.tuilab("clean")
    assert [root for root in roots.read_text().split() if Path(root).exists()] == []
