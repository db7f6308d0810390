"""Installs the peers, apart from the project's environment, and talks to a contender's process."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click
import platformdirs

from bench.terminal.drivers import DRIVERS

HERE = Path(__file__).parent
PEERS = platformdirs.user_cache_path("tuilab-bench")
PYTHON_PEERS = ["pexpect==4.9.0", "pyte==0.8.2", "libtmux==0.62.0", "tuiwright==0.2.1", "tui-test==0.1.1"]
# The small tests run on the same pytest on both sides.
PYTHON_PEERS.append(f"pytest=={version('pytest')}")
NPM_PEERS = ["tuistory@0.11.0"]
NAMES = [*DRIVERS, "tuistory"]
OWN = [name for name in NAMES if name.startswith("tuilab")]
SUBJECT = [sys.executable, "-I", str(HERE / "subject.py")]


def install_peers() -> None:
    stamp, wanted = PEERS / "installed", " ".join([sys.version, *PYTHON_PEERS, *NPM_PEERS])
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not shutil.which("npm"):
        raise click.ClickException("one of the peers comes from npm, which is not on PATH")
    click.echo(f"installing the peers in {PEERS}", err=True)
    for command in (
        [sys.executable, "-m", "venv", "--clear", f"{PEERS}/venv"],
        [f"{PEERS}/venv/bin/pip", "install", "--quiet", *PYTHON_PEERS],
        ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(PEERS), *NPM_PEERS],
    ):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            raise click.ClickException(f"this failed: {' '.join(command)}")
    stamp.write_text(wanted)


def python_of(name: str) -> str:
    return sys.executable if name in OWN else f"{PEERS}/venv/bin/python"


def environment(scratch: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(scratch), "TMPDIR": str(scratch)}


class Contender:
    def __init__(self, name: str, scratch: Path) -> None:
        in_python = [python_of(name), "-I", f"{HERE}/drivers.py", name]
        self.name = name
        self.process = subprocess.Popen(
            in_python if name in DRIVERS else ["node", f"{HERE}/drivers.mjs", name, str(PEERS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment(scratch),
            cwd=scratch,
        )
        self._presses = 0

    def ask(self, *request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            raise click.ClickException(f"the process of {self.name} died")
        return json.loads(answer)

    def start(self) -> float:
        """Seconds from the launch to the first screen."""
        self._presses = 0
        return self._required(self.ask("start", SUBJECT, "done 0.", 30))

    def sees(self, key: str, timeout: float) -> float | None:
        """Seconds from the key to the screen that answers it, if that is seen."""
        self._presses += 1
        seconds: float | None = self.ask("press", key, f"done {self._presses}.", timeout)
        return seconds

    def time(self, key: str) -> float:
        return self._required(self.sees(key, 120))

    def _required(self, seconds: float | None) -> float:
        if seconds is None:
            raise click.ClickException(f"{self.name} did not see a screen that stays")
        return seconds

    def end(self) -> None:
        self.process.communicate()
