import json
import shutil
import subprocess
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
from click.testing import CliRunner

from tuilab.cli import main

ROOT = Path(__file__).parents[2]
needs_actionlint = pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")


def init(folder, *arguments):
    result = CliRunner().invoke(main, ["init", str(folder), *arguments])
    assert result.exit_code == 0, result.output
    return result.output


def workflow(folder, name):
    return (folder / f".github/workflows/tuilab-{name}.yml").read_text()


def actionlint(folder):
    workflows = sorted(folder.glob(".github/workflows/*.yml"))
    assert len(workflows) == 2
    done = subprocess.run(["actionlint", *workflows], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_new_lab_runs_accepts_and_passes_its_smoke_check(project):
    (project.root / "tuilab.toml").unlink()
    project.tuilab("init", "--agent", "fake")
    assert "1 case: 1 holds" in project.tuilab("run")
    project.tuilab("accept")
    assert "baseline fake 1.9.0" in project.tuilab("run", "--smoke")
    assert "Run this command?" in next(project.root.glob("facts/901-*.md")).read_text()


def test_it_overwrites_nothing(tmp_path):
    (tmp_path / ".gitignore").write_bytes(b"dist\r\nbuild")
    init(tmp_path)
    assert (tmp_path / ".gitignore").read_bytes() == b"dist\r\nbuild\r\n.tuilab/\r\n"
    (tmp_path / "tuilab.toml").write_text("# mine")
    (tmp_path / "scenarios/901_approval.py").rename(tmp_path / "scenarios/901_mine.py")
    assert "wrote" not in init(tmp_path)
    assert (tmp_path / "tuilab.toml").read_text() == "# mine"


@pytest.mark.parametrize(("agent", "cause"), [("nobody", "unknown agent"), ("codex@1.2.3", "no release")])
def test_a_wrong_agent_leaves_no_file(tmp_path, agent, cause):
    result = CliRunner().invoke(main, ["init", str(tmp_path), "--agent", agent])
    assert result.exit_code == 2 and cause in result.output
    assert list(tmp_path.iterdir()) == []


def test_a_lab_in_a_subfolder_is_run_there(tmp_path):
    (tmp_path / ".git").mkdir()
    assert "move the two there" in init(tmp_path / "checks/keys")
    assert 'working-directory: "checks/keys"' in workflow(tmp_path / "checks/keys", "smoke")


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://example.org/tuilab.git", '"git+https://example.org/tuilab.git@abc"'),
        ("file:///a/checkout", "${{ vars.TUILAB_SOURCE }}"),
    ],
)
def test_the_workflows_install_from_where_this_copy_came(tmp_path, monkeypatch, url, source):
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr("importlib.metadata.distribution", lambda _: PathDistribution(tmp_path))
    init(tmp_path)
    assert f"SOURCE: {source}\n" in workflow(tmp_path, "daily")


@needs_actionlint
@pytest.mark.parametrize("arguments", [[], ["--agent=codex", "--agent=claude", "--source=./a 'wheel'.whl"]])
def test_a_users_workflows_pass_actionlint(tmp_path, arguments):
    init(tmp_path, *arguments)
    actionlint(tmp_path)


@needs_actionlint
def test_this_repositorys_workflows_pass_actionlint():
    actionlint(ROOT)
