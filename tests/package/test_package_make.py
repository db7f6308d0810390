"""The make targets' own logic, with stand-ins for the programs that they call."""

import os
import shutil
import subprocess
from pathlib import Path

import edges
import prepare
import pytest

MAKEFILE = Path(__file__).parents[2] / "Makefile"


def stand_in(folder, name, script):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize(("status", "accepts"), [(0, True), (1, True), (2, False), (3, False)])
def test_make_facts_accepts_a_run_that_differs(tmp_path, status, accepts):
    stand_in(tmp_path / ".venv/bin", "tuilab", f'echo "did $1"; [ "$1" = accept ] || exit {status}')
    command = ["make", "-f", MAKEFILE, "facts", "PREPARE=true", "VENV=.venv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ("did accept" in done.stdout, done.returncode == 0) == (accepts, accepts)


def test_a_missing_program_is_installed(tmp_path, monkeypatch):
    stand_in(tmp_path, "brew", f'[ "$*" = "install node" ] && /bin/cp "$0" {tmp_path}/npm')
    monkeypatch.setenv("PATH", str(tmp_path))
    prepare.prepare_programs(prepare.Needs(programs=("npm",)), tmp_path)
    assert (tmp_path / "npm").exists()


def test_without_root_it_prints_the_command(tmp_path, monkeypatch):
    stand_in(tmp_path, "dnf", "exit 1")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match=r"\n  sudo dnf install -y tmux npm$"):
        prepare.prepare_programs(prepare.TARGETS["run"], tmp_path)


def test_homebrew_installs_no_browser_unasked(tmp_path, monkeypatch, capfd):
    stand_in(tmp_path, "brew", f'echo "$*" >> {tmp_path}/asked')
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(prepare, "CHROMIUM_NAMES", ("chromium",))
    prepare.prepare_programs(prepare.Needs(optional=("htop", "chromium")), tmp_path)
    assert (tmp_path / "asked").read_text() == "install htop\n"
    assert "To run them:\n  brew install google-chrome" in capfd.readouterr().err


def test_the_oldest_edge_pins_every_dependency():
    oldest, _ = edges.edges()
    pins = oldest.packages[: len(edges.PROJECT["dependencies"])]
    assert [pin for pin in pins if "==" not in pin] == []


@pytest.mark.parametrize(
    ("status", "named", "installed"), [(0, "", []), (1, "", ["node", "npm"]), (1, "/mine", [])]
)
def test_a_node_that_is_too_old_is_replaced_by_one_from_conda_forge(
    tmp_path, monkeypatch, status, named, installed
):
    for program, script in {"micromamba": "", "node": f"exit {status}"}.items():
        stand_in(tmp_path / "system", program, script)
    monkeypatch.setenv("PATH", str(tmp_path / "system"))
    monkeypatch.setenv("TUILAB_NODE", named)
    prepare.prepare_node(tmp_path)
    assert sorted(link.name for link in tmp_path.glob("bin/*")) == installed


def test_an_environment_of_an_older_python_is_made_anew(tmp_path, monkeypatch):
    stand_in(tmp_path / "bin", "python", 'case "$2" in *version_info*) exit 1; esac')
    succeeds = prepare.succeeds
    monkeypatch.setattr(
        prepare, "succeeds", lambda *words, **how: "install" in words or succeeds(*words, **how)
    )
    prepare.prepare_packages("", tmp_path)
    assert prepare.is_recent(tmp_path / "bin/python")


def test_a_program_that_the_system_cannot_install_comes_from_conda_forge(tmp_path, monkeypatch):
    stand_in(tmp_path / "system", "dnf", "exit 1")
    stand_in(tmp_path / "system", "conda", f'echo "$*" > {tmp_path}/asked')
    monkeypatch.setenv("PATH", str(tmp_path / "system"))
    prepare.prepare_programs(prepare.Needs(programs=("tmux",)), tmp_path)
    assert (tmp_path / "asked").read_text().endswith("--override-channels -c conda-forge tmux\n")
    assert (tmp_path / "bin/tmux").readlink() == tmp_path / "programs/tmux/bin/tmux"
