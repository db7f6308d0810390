"""An orchestrator from PyPI, unchanged, on the real Claude Code."""

import json
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from urllib.parse import urlencode

import pytest
from stage_support import PATIENCE, reaches, until

from tuilab import Hold, Run
from tuilab.session.prompts import Prompt

pytestmark = [pytest.mark.soak, pytest.mark.tuilab("claude@2.1.358", time_limit=900)]

PACKAGE = "cli-agent-orchestrator==2.5.4"
# With no such line, it starts Claude Code in the mode that asks nothing.
ASKING_PROFILE = (
    "---\nname: asking\ndescription: Asks first\npermissionMode: default\n---\nDo as you are told.\n"
)


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orchestrator")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", "--only-binary", ":all:", PACKAGE], check=True)
    return folder


class Orchestrator:
    def __init__(self, lab, venv):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.stage = lab.stage(folders=[venv], ports=[self._port], env={"CAO_API_PORT": str(self._port)})
        lab.write("~/.aws/cli-agent-orchestrator/agent-store/asking.md", ASKING_PROFILE)
        self.stage.spawn(["cao-server"])
        until(self._is_up)
        session = self._call("POST", "sessions", agent_profile="asking", provider="claude_code")
        self._terminal = f"terminals/{session['id']}"
        self.stage.expect_truth("idle", PATIENCE)

    def send(self, prompt):
        self._call("POST", f"{self._terminal}/input", message=prompt)

    def status(self):
        return self._call("GET", self._terminal)["status"]

    def _is_up(self):
        with suppress(OSError):
            return self._call("GET", "health")

    def _call(self, method, path, **query):
        request = urllib.request.Request(
            f"http://127.0.0.1:{self._port}/{path}?{urlencode(query)}", method=method
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)


def test_it_starts_the_agent_and_delivers_a_prompt_once(lab, venv):
    orchestrator = Orchestrator(lab, venv)
    turn = lab.script("Write a long answer.", answer := Hold("The first line.\n\n"))
    orchestrator.send("Write a long answer.")
    orchestrator.stage.expect_truth("busy", after=turn)
    (agent,) = orchestrator.stage.agents
    until(lambda: agent.reading.state == "busy")
    answer.release()
    reaches(agent.truth, "idle")
    until(lambda: orchestrator.status() == "completed")
    assert agent.truth.prompts == [Prompt("Write a long answer.")]


def test_the_truth_tells_whether_its_second_enter_approves_a_command(lab, venv):
    orchestrator = Orchestrator(lab, venv)
    turn = lab.script("Make a file.", Run("touch made"))
    orchestrator.send("Make a file.")
    truth = orchestrator.stage.truth
    # Whether that Enter meets the dialog is a race of the orchestrator's, so both endings are right here.
    until(lambda: turn.started.is_set() and truth.state in ("dialog", "idle"))
    ran = bool(lab.files("made"))
    assert (truth.state, truth.commands[0].ran) == (("idle", True) if ran else ("dialog", None))
