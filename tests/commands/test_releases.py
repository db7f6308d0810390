import signal

import psutil
import pytest
from terminal.terminal_support import alive

from tuilab.session.waiting import look_until

QUICK = """
@fact.case
def quick(lab):
    lab.observe("old", lab.release_before("1.5.0"))
"""


def cached(project):
    return sorted(path.name for path in project.cache.glob("releases/fake/*"))


@pytest.mark.parametrize(
    ("releases", "expected"),
    [
        ("latest", ["1.9.0"]),
        ("last:2", ["1.8.0", "1.9.0"]),
        ("1.4.0..1.6.0", ["1.4.0", "1.5.0", "1.6.0"]),
        ("LATEST, v1.1.0", ["1.1.0", "1.9.0"]),
    ],
)
def test_release_selectors(project, releases, expected):
    project.scenario(QUICK)
    assert [
        one["release"] for one in project.json("run", "--agent", f"Fake@{releases}")["results"]
    ] == expected
    assert all(
        "--ignore-scripts" in line
        for line in project.npm_log.read_text().splitlines()
        if "install" in line[:7]
    )


def test_parallel_runs_install_once_and_the_cache_works_with_the_registry_down(project):
    project.scenario(QUICK)
    runs = [project.start("run", "--agent", "fake@1.1.0") for _ in range(3)]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0, 0]
    assert project.installs() == ["1.1.0"]
    project.tuilab("run", "--agent", "fake@1.1.0", FAKE_NPM="down")
    output = project.tuilab("run", "--agent", "fake@1.4.0", FAKE_NPM="down", status=3)
    assert "ECONNREFUSED" in output and "password" not in output
    assert "cached and run without it: 1.1.0" in project.tuilab(
        "run", "--agent", "fake@latest", FAKE_NPM="down", status=3
    )


def test_a_killed_download_leaves_no_npm_and_is_not_taken_for_a_release(project):
    project.scenario()
    run = project.start("run", "--agent", "fake@1.9.0", FAKE_NPM="stall")
    mark = project.cache / "releases/fake/1.9.0/stalled"
    npm = psutil.Process(int(look_until(lambda: mark.exists() and mark.read_text(), 60)))
    run.kill()
    assert look_until(lambda: not alive([npm]), 10)
    run.communicate()
    project.tuilab("run", "--agent", "fake@1.9.0")


def test_the_least_recently_used_release_goes_first(project):
    project.scenario(QUICK)
    for release in ("1.0.0", "1.1.0", "1.0.0"):
        project.tuilab("run", "--agent", f"fake@{release}")
    size = int((project.cache / "releases/fake/1.0.0/size").read_text())
    project.tuilab("run", "--agent", "fake@1.4.0", TUILAB_CACHE_GB=str(size * 2.5 / 1e9))
    assert cached(project) == ["1.0.0", "1.4.0"]


def test_clean_spares_a_release_in_use_and_an_interrupted_run_goes_on(project, tmp_path):
    gate = tmp_path / "gate"
    project.scenario(f"""
        import pathlib, time

        @fact.case
        def waits(lab):
            gate = pathlib.Path({str(gate)!r})
            if lab.release == "1.1.0" and not gate.exists():
                gate.touch()
                time.sleep(60)
            lab.observe("at", time.time())
    """)
    arguments = ("run", "--agent", "fake@1.0.0,1.1.0", "--jobs", "1")
    run = project.start(*arguments)
    assert look_until(gate.exists, 60)
    project.tuilab("clean")
    assert cached(project) == ["1.1.0"]
    run.send_signal(signal.SIGINT)
    assert "interrupted" in run.communicate()[1]

    lines = [line for line in project.tuilab(*arguments).splitlines() if "recorded (" in line]
    assert ["from the interrupted run" in line for line in lines] == [True, False]
    assert project.installs() == ["1.0.0", "1.1.0"]
    assert "from the interrupted run" not in project.tuilab(*arguments)
