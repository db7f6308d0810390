"""Programs and probes that the terminal tests share."""

import functools
import os
import shutil
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import psutil

from tuilab.errors import TuilabError
from tuilab.terminal.enclosure import chosen_level

PRELUDE = """\
import os, signal, sys, time, tty
def out(text):
    sys.stdout.buffer.write(text if isinstance(text, bytes) else text.encode())
    sys.stdout.buffer.flush()
def key():
    return os.read(0, 1)
BEGIN, END, CLEAR = "\\x1b[?2026h", "\\x1b[?2026l", "\\x1b[H\\x1b[2J"
tty.setraw(0, tty.TCSANOW)
"""

# One process of each kind that tends to get away. All of them ignore the polite signals.
FAMILY = [
    "sh",
    "-c",
    """trap '' HUP INT TERM
    sleep 601 &
    "$0" -I -S -c 'import os; os.fork() or (os.setsid(), os.fork() or os.execvp("sleep", ["sleep", "602"]))'
    env -i sleep 603 &
    echo started
    exec sleep 604""",
    sys.executable,
]


def python(source):
    return [sys.executable, "-I", "-S", "-c", PRELUDE + textwrap.dedent(source)]


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return result


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def sleeps(enclosure):
    """The `sleep` processes in an enclosure, by their argument."""
    found = {}
    for process in enclosure.processes():
        with suppress(psutil.Error):
            if len(words := process.cmdline()) == 2 and words[0] == "sleep":
                found[words[1]] = process
    return found


def family_in(enclosure):
    """Waits until FAMILY's four sleeps are all the enclosure's processes, and returns them."""
    assert eventually(lambda: len(sleeps(enclosure)) == 4 == len(enclosure.processes()))
    return enclosure.processes()


def started_in(roots):
    """Every live process that carries the mark of one of these enclosures, found without tuilab's help."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get("TUILAB_ENCLOSURE") in map(str, roots):
                found.append(process)
    return alive(found)


def tmux_server(enclosure):
    (program, *_) = enclosure.processes()
    return next(parent for parent in program.parents() if "tmux" in parent.name())


@functools.cache
def level_works(level):
    with mock.patch.dict(os.environ, TUILAB_CONTAINMENT=level), suppress(TuilabError):
        return chosen_level() is level
    return False


@functools.cache
def own_network(executable=sys.executable):
    """A command prefix that gives a harness a network namespace of its own, where there can be one."""
    prefix = ["unshare", "--user", "--map-current-user", "--net", "--keep-caps", executable, "-I", "-c"]
    prefix.append(
        "import fcntl, os, socket, struct, sys;"
        "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"
        "import ctypes; ctypes.CDLL(None).prctl(47, 4, 0, 0, 0);"  # drops the kept capabilities
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    works = (
        shutil.which("unshare") and not subprocess.run([*prefix, "/bin/true"], capture_output=True).returncode
    )
    return prefix if works else []


def harness_command(source, *arguments, executable=sys.executable):
    imports = (
        "import os, signal, sys, time\n"
        f"sys.path.append({str(Path(__file__).parent)!r})\n"
        "from tuilab.terminal.enclosure import *\n"
        "from tuilab.terminal.terminal import Terminal\n"
        "from terminal_support import *\n"
    )
    return [
        *own_network(executable),
        executable,
        "-c",
        imports + textwrap.dedent(source),
        *map(str, arguments),
    ]


def run_harness(source, *arguments, executable=sys.executable, **options):
    """Runs Python source that uses tuilab in a process of its own, and returns what it printed."""
    command = harness_command(source, *arguments, executable=executable)
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout
