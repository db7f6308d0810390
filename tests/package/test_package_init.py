import json
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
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


FROM_SETTINGS = "${{ secrets.TUILAB_SOURCE || vars.TUILAB_SOURCE }}"
# The first major version of each that runs on Node.js 24. The runners have dropped Node.js 20.
OLDEST_ACTIONS = {
    "actions/checkout": 5,
    "actions/setup-node": 5,
    "actions/setup-python": 6,
    "actions/upload-artifact": 6,
}


class GitHost(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path.startswith("/public/") else 401)
        self.end_headers()
        self.wfile.write(b"ref: refs/heads/main\n" if self.path.endswith("HEAD") else b"")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def git_host():
    with HTTPServer(("127.0.0.1", 0), GitHost) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("http://HOST/public", '"git+http://HOST/public@abc"'),
        ("http://HOST/private", FROM_SETTINGS),
        ("http://${TOKEN}@HOST/public", FROM_SETTINGS),
        ("ssh://git@HOST/public", FROM_SETTINGS),
        ("file:///a/checkout", FROM_SETTINGS),
    ],
)
def test_the_workflows_install_from_where_this_copy_came_if_a_runner_can(
    tmp_path, monkeypatch, git_host, url, source
):
    origin = {"url": url.replace("HOST", git_host), "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("tuilab.cli.init.distribution", lambda _: PathDistribution(tmp_path))
    assert ("secret TUILAB_SOURCE" in init(tmp_path)) == (source == FROM_SETTINGS)
    assert f"SOURCE: {source.replace('HOST', git_host)}\n" in workflow(tmp_path, "daily")


def test_a_source_with_a_password_is_not_written(tmp_path):
    result = CliRunner().invoke(
        main, ["init", str(tmp_path), "--source", "git+https://a:dummy@host.invalid/x"]
    )
    assert result.exit_code == 2 and "dummy" not in result.output
    assert list(tmp_path.iterdir()) == []


def test_an_agent_with_no_published_release_gets_a_place_for_its_build(tmp_path):
    assert "step `Build corbits`" in init(tmp_path, "--agent=corbits", "--agent=codex")
    assert re.findall("Build .*", workflow(tmp_path, "smoke")) == ['Build corbits"']
    assert re.findall(r"tuilab run (\w+) --strict", workflow(tmp_path, "smoke")) == ["corbits"]


def test_every_action_runs_on_a_node_that_the_runners_have(tmp_path):
    init(tmp_path)
    files = [*tmp_path.glob(".github/**/*.yml"), *ROOT.glob(".github/**/*.yml")]
    used = {use for file in files for use in re.findall(r"uses: (\S+)@v?(\S+)", file.read_text())}
    assert {name for name, _ in used} == set(OLDEST_ACTIONS)
    assert [(name, major) for name, major in used if int(major) < OLDEST_ACTIONS[name]] == []


@needs_actionlint
@pytest.mark.parametrize("arguments", [[], ["--agent=codex", "--agent=corbits", "--source=./a 'wheel'.whl"]])
def test_a_users_workflows_pass_actionlint(tmp_path, arguments):
    init(tmp_path, *arguments)
    actionlint(tmp_path)


@needs_actionlint
def test_this_repositorys_workflows_pass_actionlint():
    actionlint(ROOT)
