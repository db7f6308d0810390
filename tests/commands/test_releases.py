import shlex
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


def test_clean_spares_a_release_in_use_and_an_interrupted_sweep_goes_on(project, tmp_path):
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


def test_diff_of_runs_and_of_releases(project, tmp_path):
    project.scenario()
    for name in "ab":
        project.tuilab("run", "--out", tmp_path / name)
    assert "0 of 1 cases differ" in project.tuilab("diff", tmp_path / "a", tmp_path / "b")
    project.tuilab("accept")
    output = project.tuilab("diff", "fake@1.4.0", "fake@1.9.0", status=1)
    assert "Now holds. Before, it failed at “Ctrl+C”: `expected" in output
    assert any("≠ A task is running" in line for line in output.splitlines())
    project.tuilab("diff", "fake@1.3.0", "fake@1.9.0", status=3)
    assert "0 accepted, 1 equal" in project.tuilab("accept")
    project.scenario(QUICK, number=901)
    both = ("--fact", "900", "--fact", "901")
    assert "2 of 2 cases differ" in project.tuilab("diff", "fake@1.4.0", "fake@1.9.0", *both, status=1)


def test_bisect_steps_around_bad_releases_and_its_command_reproduces_the_change(project):
    path = project.scenario()
    found = project.json(
        "bisect", path, "--agent", "fake", "--from", "1.0.0", "--to", "1.6.0", "--trials", "2"
    )
    assert (found["before"], found["after"], found["skipped"]) == ("1.4.0", "1.5.0", {})
    assert "1.3.0" in project.installs()
    assert "1 of 1 cases differ" in project.tuilab(*shlex.split(found["reproduce"])[1:], status=1)


def test_bisect_reports_the_honest_range(project):
    project.scenario(QUICK.replace("1.5.0", "1.3.0") + "    lab.launch()\n")
    output = project.tuilab("bisect", "900", "--from", "1.0.0", "--to", "latest", "--trials", "1")
    assert "changed between 1.1.0 and 1.4.0" in output
    assert "1.2.0 lies between them and could not be judged: cannot install" in output
    assert "nothing to bisect" in project.tuilab(
        "bisect", "900", "--from", "1.5.0", "--to", "1.9.0", status=2
    )


def test_explore_finds_a_dialog_and_writes_cells_that_run(project, tmp_path):
    def explore(release, *more):
        narrow = ("--states", "streaming", "--keys", "C-c", "--jobs", "6")
        return project.json("explore", f"fake@{release}", *narrow, "--out", tmp_path / release, *more)

    cells = {(cell["place"], cell["key"]): cell for cell in explore("1.9.0")["cells"]}
    assert cells["streaming", "C-c"]["ends"] == "task dialog"
    assert [cells["streaming > C-c", key]["ends"] for key in ("1 (Stop)", "2 (Quit)", "Escape")] == [
        "idle",
        "exited",
        "busy",
    ]
    assert '-- "C-c" -->' in (tmp_path / "1.9.0/exploration.md").read_text()
    assert "an exploration is no fact" in project.tuilab("accept", tmp_path / "1.9.0", status=2)
    project.tuilab("run", tmp_path / "1.9.0" / cells["streaming > C-c", "2 (Quit)"]["file"])

    explore("1.4.0")
    assert "now ends in task dialog, not idle" in project.tuilab(
        "diff", tmp_path / "1.4.0", tmp_path / "1.9.0", status=1
    )
    assert explore("1.8.0", "--budget", "2")["untried"] == 5
