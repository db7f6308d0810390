"""pytest-xdist with workers that share no folder with the controller, each reached over a socket."""

import re
import shutil
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from fake_agent.fixtures import INTERRUPT
from terminal.terminal_support import eventually

import tuilab
from tuilab.results.replay import read_replay
from tuilab.sandbox.launch import Level
from tuilab.sandbox.sandbox import Sandbox

pytestmark = [pytest.mark.soak, pytest.mark.parametrize("level", [Level.NAMESPACES], indirect=True)]

# A new process for each connection, as sshd gives, so that xdist can replace a worker that died.
SERVER = """
import os, socket, sys
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver
socketserver.execmodel = get_execmodel("thread")
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
open(os.environ["HOME"] + "/listening", "w")
while True:
    if not os.fork():
        socketserver.exec_from_one_connection(server)
        os._exit(0)
    os.wait()
"""
CASES = """
@fact.case(params={"n": [1, 2, 3, 4, 5]})
def numbered(lab, n):
    import os
    if str(n) == os.environ.get("DIES_AT"):
        os.kill(os.getppid(), 9)
    lab.launch().expect_state("idle")
    lab.observe("n", n)
"""


@pytest.fixture
def workers(level, project):
    """Starts two machines, each with its own copy of the lab and its own cache. Gives pytest's options."""

    def start(**env):
        options = ["--dist=load", "--tuilab-agent=fake@1.9.0", "--tuilab-out=out"]
        for _ in range(2):
            machine = machines.enter_context(Sandbox(isolated=True))
            machine.show_tools(Path(tuilab.__file__).parents[2])
            machine.show(project.agent.parent)
            lab = shutil.copytree(project.root, machine.work / "lab")
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            machine.forward(port)
            env |= {name: project.env[name] for name in ("PATH", "FAKE_AGENT")}
            env |= {"FAKE_NPM_LOG": machine.tmp / "npm.log", "TUILAB_CACHE": machine.home / "cache"}
            machine.spawn([sys.executable, "-c", SERVER, str(port)], env=env, cwd=lab)
            assert eventually((machine.home / "listening").exists, 60)
            options.append(f"--tx=socket=127.0.0.1:{port}//chdir={lab}")
        return options

    with ExitStack() as machines:
        yield start


def traces_in(run):
    """By name, how each ends. Each must have a screen."""
    replays = {cast.name: read_replay(cast) for cast in run.glob("traces/*.cast")}
    assert all(one.screen_at(one.length).text.strip() for one in replays.values())
    return {name: (one.ending.outcome, one.ending.summary) for name, one in replays.items()}


def test_remote_workers_give_the_record_of_a_single_run(project, run_pytest, workers):
    project.scenario(INTERRUPT + CASES)
    assert "6 passed" in run_pytest(*workers())
    assert not project.installs()
    traces = traces_in(project.root / "out")
    assert len(traces) == 6
    assert "6 accepted" in project.tuilab("accept", "out")
    record = project.record()

    project.tuilab("run", "--agent", "fake@1.9.0", "--out", "single")
    assert "0 accepted, 6 equal" in project.tuilab("accept", "single")
    assert project.record() == record
    assert traces_in(project.root / "single") == traces


def test_a_worker_that_dies_loses_only_its_own_case(project, run_pytest, workers):
    project.scenario(CASES)
    printed = run_pytest(*workers(DIES_AT="2"), status=1)
    assert "1 failed, 4 passed" in printed
    assert "crashed while running 'scenarios/900_fact.py::numbered[2,fake-1.9.0]'" in printed
    kept = "".join(path.read_text() for path in project.root.glob("out/facts/results/900/fake-*.json"))
    assert kept.count('"numbered"') == 4
    assert len(traces_in(project.root / "out")) == 4


def test_the_trace_of_a_failed_test_comes_back_from_a_remote_worker(project, run_pytest, workers):
    test = "def test_it(terminal):\n    terminal(['echo', 'far away'], timeout=60).expect_text('never')\n"
    project.write("test_it.py", test)
    printed = run_pytest(*[one for one in workers() if one != "--tuilab-out=out"], status=1)
    (cast,) = set(re.findall(r"tuilab show (\S+)", printed))
    replay = read_replay(project.root / cast)
    assert replay.screen_at(replay.length).text.strip() == "far away"
