import json
import subprocess
import sys
from pathlib import Path

import pytest
from real_runs import installed
from terminal.terminal_support import own_network

from tuilab.results.store import Store

SELF_UPDATE = """
@fact.case
def updates_itself(lab):
    (program,) = lab.session.program.command
    attempts = "echo >> $p; echo > $p.new; mv $p $p.old; rm -f $p; mv ${p%/*} ${p%/*}.old"
    tui = lab.launch()
    tui.submit("Update.", reply=Run(f"p='{program}'; {attempts}; touch tried"))
    tui.approve()
    tui.expect_file("tried")
"""


def test_a_run_inside_the_users_tmux_home_and_codex_leaves_them_as_they_were(tmp_path, level):
    if not own_network():
        pytest.skip("this machine cannot make a network namespace")
    installed("codex")
    (tmp_path / "tuilab.toml").touch()
    command = [*own_network(), sys.executable, Path(__file__).with_name("decoys.py"), level, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    decoy = json.loads(done.stdout)
    assert decoy["mode"] == "daemon"
    assert decoy["after"] == decoy["before"]
    (result,) = Store(tmp_path / "out").results("037")
    assert (result.outcome, result.machine.containment) == ("holds", level)


def test_an_agent_that_updates_itself_cannot_alter_the_cache(project, level):
    project.scenario(SELF_UPDATE)
    project.tuilab("run", "--agent", "fake@1.9.0", TUILAB_CONTAINMENT=level)
    folder = project.cache / "releases/fake/1.9.0/node_modules/fake-agent"
    assert sorted(path.name for path in folder.iterdir()) == ["fake", "package.json"]
    assert (folder / "fake").read_text() == project.agent.read_text()
    assert folder.stat().st_mode & 0o200, "its owner could not delete it"


def test_a_release_that_was_altered_all_the_same_is_installed_again(project):
    project.scenario()
    project.tuilab("run", "--agent", "fake@1.9.0")
    program = project.cache / "releases/fake/1.9.0/node_modules/fake-agent/fake"
    program.chmod(0o755)
    program.write_text(program.read_text().replace("A task is running", "Updated itself"))
    project.tuilab("run", "--agent", "fake@1.9.0")
    assert project.installs() == ["1.9.0", "1.9.0"]
    (program.parent / "plugins").symlink_to(project.root)
    project.tuilab("run", "--agent", "fake@1.9.0")
    assert project.installs() == ["1.9.0"] * 3
