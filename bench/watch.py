"""How soon `watch` tells of a change, and what quiet panes cost it: `python -m bench.watch`.

The panes are on a tmux server of the benchmark's own. In each, a script that bears an agent's name shows
a committed screen.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tuilab.scoring.corpus import read_corpus

PANES = (1, 50, 200)
CHANGES = 40
QUIET_SECONDS = 10
AGENT = "codex"


def write_player(folder: Path) -> Path:
    """Shows the screen that each line of its input names. The shell's own printf starts no process."""
    samples = {sample.label_file.stem: sample for sample in read_corpus(agents=[f"{AGENT}@0.164.0"])}
    for state, name in {"idle": "answered", "dialog": "command-approval"}.items():
        (folder / state).write_bytes(samples[f"{name}-v0-164-0"].capture(ansi=True))
    player = folder / AGENT
    player.write_text(
        f"#!/bin/sh\nidle=$(cat {folder}/idle); dialog=$(cat {folder}/dialog); stty -echo\n"
        "show() { printf '\\033[H\\033[2J\\033]2;work\\007%s' \"$1\"; }\n"
        'while show "$idle"; read _ && show "$dialog" && read _; do :; done\n'
    )
    player.chmod(0o755)
    return player


def cpu_seconds(*processes: psutil.Process) -> float:
    """With that of the children that they have waited for."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def measure(folder: Path, panes: int) -> tuple[list[float], float]:
    """The milliseconds from each key to its line, and the share of a core of `watch` and tmux together."""
    socket, player = str(folder / f"socket-{panes}"), write_player(folder)

    def tmux(*words: str) -> str:
        command = ["tmux", "-u", "-f", os.devnull, "-S", socket, *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    new_pane = ("new-session", "-dP", "-F", "#{pane_id}", "-x", "100", "-y", "30", str(player))
    ids = [tmux(*new_pane) for _ in range(panes)]
    command = [sys.executable, "-m", "tuilab", "watch", "--socket", socket, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
        try:
            assert watcher.stdout
            lines, idle = map(json.loads, watcher.stdout), set()
            while len(idle) < panes:
                if (line := next(lines))["state"] == "idle":
                    idle.add(line["pane"])
            time.sleep(2)
            both = psutil.Process(watcher.pid), psutil.Process(int(tmux("display-message", "-p", "#{pid}")))
            before = cpu_seconds(*both)
            time.sleep(QUIET_SECONDS)
            share = (cpu_seconds(*both) - before) / QUIET_SECONDS
            delays = []
            for _ in range(CHANGES):
                time.sleep(random.uniform(0.05, 0.3))
                pane, sent = random.choice(ids), time.monotonic()
                tmux("send-keys", "-t", pane, "Enter")
                assert next(lines)["pane"] == pane
                delays.append(1000 * (time.monotonic() - sent))
        finally:
            tmux("kill-server")
            watcher.communicate()
    return delays, share


def main() -> None:
    print("| Panes | Change to line, median | Slowest | CPU while quiet |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        for panes in PANES:
            delays, share = measure(Path(folder), panes)
            print(f"| {panes} | {statistics.median(delays):.0f} ms | {max(delays):.0f} ms | {share:.1%} |")


if __name__ == "__main__":
    main()
