"""Runs of `tuilab` on the real agents."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from terminal.terminal_support import own_network

from tuilab.agents.build import Build
from tuilab.agents.registry import adapter_for
from tuilab.places import cache_folder

RELEASES = {"codex": "0.164.0", "claude": "2.1.358", "gemini": "0.72.0", "opencode": "1.19.5"}


def installed(agent):
    """Gives it as `--agent` takes it."""
    if agent not in RELEASES:
        if not shutil.which(agent):
            pytest.skip(f"{agent} is not on PATH")
        return agent
    with Build(adapter_for(agent), RELEASES[agent]).program():
        return f"{agent}@{RELEASES[agent]}"


def run(folder, *arguments, agent="codex", status=0, **env):
    """With no route out at any level, so it also shows that a cached release needs no network."""
    (folder / "tuilab.toml").touch()
    options = ["--agent", installed(agent), "--out", "out", "--json"]
    done = subprocess.run(
        [*own_network(), sys.executable, "-m", "tuilab", "run", *arguments, *options],
        cwd=folder,
        env=os.environ | {"TUILAB_CACHE": str(cache_folder())} | env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)["results"], done.stderr


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
