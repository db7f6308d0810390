"""A user's lab in a temporary folder, with the fake agent on a fake npm."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).parent
HEADER = """\
from tuilab import *

fact = Fact({number}, "A made-up fact", agent={agent!r})
"""
INTERRUPT = '''
@fact.case(smoke=True)
def interrupt(lab):
    """Ctrl+C opens a dialog."""
    tui = lab.launch()
    tui.submit("Go on.", reply=Hold("A line"))
    tui.expect_text("A line")
    with lab.step("Ctrl+C", table="Keys"):
        tui.press("C-c")
        tui.wait_for(lambda screen: "[working]" not in screen.text, "an effect")
        tui.expect_dialog("task", "Stop", "Quit", timeout=0)
        tui.save_screen("task", state="dialog", kind="task", quote=True)
    with lab.step("`1`", table="Keys"):
        tui.press("1")
        tui.expect_records("aborted")
        tui.expect_state("idle")
        lab.observe("note", "first")
'''


class Project:
    def __init__(self, folder):
        self.root = folder / "my lab é"
        self.cache, self.npm_log = folder / "cache", folder / "npm.log"
        self.write("tuilab.toml", "")
        self.write("agents/fake.toml", (HERE / "fake.toml").read_text())
        self.agent, npm = self._executable(folder, "agent"), self._executable(folder, "npm")
        # The npm beside a Node.js that is named would win over the fake one, and ask the real registry.
        inherited = {name: value for name, value in os.environ.items() if name != "TUILAB_NODE"}
        self.env = inherited | {
            "PATH": f"{npm.parent}:{os.environ['PATH']}",
            "TUILAB_CACHE": str(self.cache),
            "FAKE_AGENT": str(self.agent),
            "FAKE_NPM_LOG": str(self.npm_log),
        }

    def _executable(self, folder, name):
        path = folder / "bin" / name
        path.parent.mkdir(exist_ok=True)
        # The real file: a virtual environment under /tmp is hidden from an agent.
        path.write_text(f"#!{Path(sys.executable).resolve()} -IS\n{(HERE / f'{name}.py').read_text()}")
        path.chmod(0o755)
        return path

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def scenario(self, cases=INTERRUPT, number=900, agent="fake"):
        return self.write(
            f"scenarios/{number}_fact.py", HEADER.format(number=number, agent=agent) + textwrap.dedent(cases)
        )

    def start(self, *arguments, **env):
        return subprocess.Popen(
            [sys.executable, "-m", "tuilab", *map(str, arguments)],
            cwd=self.root,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def tuilab(self, *arguments, status=0, **env):
        """Runs the command, checks its exit status, and gives what it printed."""
        process = self.start(*arguments, **env)
        self.stdout, stderr = process.communicate(timeout=300)
        assert "Traceback" not in stderr, stderr
        assert process.returncode == status, self.stdout + stderr
        return self.stdout + stderr

    def json(self, *arguments, status=0, **env):
        self.tuilab(*arguments, "--json", status=status, **env)
        return json.loads(self.stdout)

    def results(self, *arguments, status=0, **env):
        """The results of a run, by case."""
        return {one["case"]: one for one in self.json("run", *arguments, status=status, **env)["results"]}

    def record(self):
        files = (path for name in ("facts", "screens") for path in (self.root / name).rglob("*"))
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files if path.is_file()}

    def installs(self):
        lines = self.npm_log.read_text().splitlines() if self.npm_log.exists() else []
        return [line.split("fake-agent@")[1].split()[0] for line in lines if line.startswith("install")]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
