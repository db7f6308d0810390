"""A bad scenario or program costs its own case, and no other."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tuilab import Terminal, UsageError
from tuilab.runner import resources, scenario, worker
from tuilab.runner.pool import Pool

ENDLESS = """
import os, signal, time

@fact.case(time_limit=1)
def loops(lab):
    while True:
        time.sleep(0.01)

@fact.case(time_limit=1)
def ignores_the_limit(lab):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(600)

@fact.case(time_limit=1)
def swallows_the_limit(lab):
    try:
        time.sleep(600)
    except BaseException:
        lab.observe("swallowed", True)

@fact.case(time_limit=1)
def waits_for_a_fork(lab):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.fork()
    time.sleep(600)
"""


@pytest.mark.parametrize("case", ["loops", "ignores_the_limit", "swallows_the_limit", "waits_for_a_fork"])
def test_a_scenario_ends_at_its_time_limit(project, case):
    project.scenario(ENDLESS)
    result = project.results(f"900::{case}", status=3)[case]
    assert result["failure"]["summary"] == "it ran past its time limit of 1 s"


def test_each_ends_as_an_error_and_the_others_go_on(project):
    project.scenario("""
        import os, signal, threading, time

        @fact.case
        def prints(lab):
            for _ in range(1000):
                print("." * 10_000)
            raise RuntimeError

        @fact.case
        def floods_the_records(lab):
            (lab.home / "records.jsonl").write_text('{"type": "a"}\\n' * 100_001)
            lab.launch()

        @fact.case
        def hoards(lab):
            hoard = b"x" * (1100 * 2**20)
            time.sleep(20)

        @fact.case
        def crashes(lab):
            lab.launch()
            os.kill(os.getpid(), signal.SIGKILL)

        @fact.case
        def exits(lab):
            raise SystemExit(0)

        @fact.case
        def loses_tmux(lab):
            tui = lab.launch()
            (agent,) = tui.enclosure.processes()
            agent.parent().kill()
            tui.expect_text("never")

        @fact.case
        def leaves_a_thread(lab):
            threading.Thread(target=time.sleep, args=(600,)).start()
            lab.launch().expect_state("idle")
    """)
    output = project.tuilab("run", "--jobs", "6", "--json", status=3)
    assert "the rest of this case's output is left out" in output and len(output) < 2e6
    results = {one["case"]: one for one in json.loads(project.stdout)["results"]}
    assert results.pop("leaves_a_thread")["outcome"] == "holds"
    assert {result["outcome"] for result in results.values()} == {"error"}
    summaries = {case: result["failure"]["summary"] for case, result in results.items()}
    assert "more than 100,000 records" in summaries["floods_the_records"]
    assert "more than 1000 MB" in summaries["hoards"]
    assert "tmux" in summaries["loses_tmux"]


def test_a_program_that_hoards_memory_is_ended(monkeypatch):
    def hoard():
        with Terminal([sys.executable, "-c", "hoard = b'x' * 200 * 2**20; input()"]) as terminal:
            terminal.expect_exit(timeout=30)

    monkeypatch.setattr(resources, "PROGRAMS_MEMORY_LIMIT_MB", 100)
    pool, answers = Pool(), []
    pool.add([worker.Task(hoard, answers.append, 60)])
    pool.run()
    assert list(map(str, answers)) == ["its programs used more than 100 MB of memory"]


def test_a_scenario_that_hangs_at_import_is_named(project, monkeypatch):
    # The line moves the limit's clock on itself, so that no slow import before it can be blamed.
    monkeypatch.setattr("tuilab.runner.time_limit.time", SimpleNamespace(monotonic=lambda: 0))
    hang = "tuilab.runner.time_limit.time.monotonic = lambda: 30; time.sleep(20)"
    path = project.scenario(f"import time, tuilab.runner.time_limit\ntry: {hang}\nexcept Exception: pass\n")
    with pytest.raises(UsageError, match=r"hangs\.py:5 does not import: it took more than 30 s"):
        scenario.load_scenario(path, "hangs.py")


@pytest.mark.parametrize("option", ["", "--json"])
def test_a_run_with_its_streams_closed_holds(project, option):
    project.scenario()
    command = ["sh", "-c", f'exec "$0" -m tuilab run {option} <&- >&- 2>&-', sys.executable]
    assert subprocess.run(command, cwd=project.root, env=project.env).returncode == 0


def test_a_run_whose_reader_has_left_is_not_resumed(project):
    project.scenario()
    command = [sys.executable, "-m", "tuilab", "run", "--json"]
    with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert "interrupted run" not in project.tuilab("run")


@pytest.mark.parametrize("level", ["", "portable"], ids=["best", "portable"])
def test_awkward_surroundings(project, tmp_path, level):
    project.scenario()
    long_folder = tmp_path / ("é " * 60)
    long_folder.mkdir()
    (long_folder / ".tmux.conf").write_text("set -g status-position top\nkill-server\n")
    proxies = dict.fromkeys(["http_proxy", "HTTP_PROXY", "ALL_PROXY"], "http://127.0.0.1:9")
    odd = {"TMPDIR": str(long_folder), "HOME": str(long_folder), "LANG": "C", "LC_ALL": "C", "NO_COLOR": "1"}
    # Python takes the C locale for UTF-8, but not an old one. And a private /tmp would hide the .tmux.conf.
    odd |= {"PYTHONIOENCODING": "latin-1", "TUILAB_CONTAINMENT": level}
    output = project.tuilab("run", "--agent", "fake@1.4.0,1.9.0", status=1, **odd, **proxies)
    assert "1 fails" in output and "1 holds" in output and "\x1b" not in output
    assert [path.name for path in long_folder.iterdir()] == [".tmux.conf"]
