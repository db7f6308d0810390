import errno
import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from fake_agent.fixtures import INTERRUPT
from filelock import Timeout

from tuilab.cli import accept
from tuilab.results import generated
from tuilab.results.store import FORMAT, Store

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture
def accepted(project):
    project.scenario()
    project.tuilab("run")
    project.tuilab("accept")
    return project


def test_a_disk_that_fills_at_any_write_leaves_the_book_as_it_was(accepted, monkeypatch):
    record = accepted.record()
    accepted.scenario(
        INTERRUPT.replace("first", "other").replace("opens", "shows").replace('"task", state', '"t", state')
    )
    accepted.tuilab("run", status=1)
    monkeypatch.chdir(accepted.root)
    write_bytes = Path.write_bytes

    def accept_with_room_for(files):
        room = iter(range(files))

        def write(path, content):
            with pytest.raises(Timeout):
                Store(accepted.root).lock().acquire(blocking=False)
            if next(room, None) is None:
                write_bytes(path, content[:10])
                raise OSError(errno.ENOSPC, "No space left on device")
            return write_bytes(path, content)

        monkeypatch.setattr(Path, "write_bytes", write)
        return CliRunner().invoke(accept.command).exception

    files = 0
    while problem := accept_with_room_for(files):
        assert isinstance(problem, OSError)
        assert accepted.record() == record
        files += 1
    assert files > 3
    assert "screens/fake/task-v1-9-0.txt" not in accepted.record()


def test_accepts_at_the_same_time_keep_each_other(accepted, tmp_path):
    accepted.scenario('@fact.case(params={"n": [1, 2, 3]})\ndef one(lab, n):\n    assert n\n', number=901)
    for n in (1, 2, 3):
        accepted.tuilab("run", f"901::one[{n}]", "--out", tmp_path / str(n))
    accepts = [accepted.start("accept", tmp_path / str(n)) for n in (1, 2, 3)]
    assert [(one.communicate(), one.returncode)[1] for one in accepts] == [0, 0, 0]
    assert [len(entry.results) for entry in Store(accepted.root).entries()] == [1, 3]
    accepted.tuilab("render", "--check")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"format": FORMAT + 1, "results": "anew"}), "upgrade tuilab"),
        ("<<<<<<< HEAD", "is damaged"),
    ],
)
def test_a_newer_or_damaged_result_is_refused_and_kept(accepted, content, message):
    path = accepted.write("facts/results/900/fake-1.9.0-linux.json", content)
    for command in ("render", "accept"):
        output = accepted.tuilab(command, status=2)
        assert path.name in output and message in output
    assert path.read_text() == content


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_each_format_opens_whole(project, number):
    shutil.copytree(FORMATS / str(number), project.root, dirs_exist_ok=True)
    if number > 1:
        project.scenario()
    project.tuilab("render")
    document = (project.root / "facts/900-a-made-up-fact.md").read_text()
    assert "| `1` | idle | `aborted` | note: `first` |" in document
    assert "| 1.4.0 | differs | No dialog yet. |" in document
    assert "A task is running" in (project.root / "screens/fake/task-v1-9-0.txt").read_text()


def test_a_stale_screen_goes_unless_it_was_edited_and_a_copy_stays(accepted):
    folder = accepted.root / "screens/fake"
    for path in list(folder.iterdir()):
        shutil.copy(path, folder / f"my-{path.name}")
    (folder / "task-v1-9-0.txt").write_text("my notes")
    accepted.scenario(INTERRUPT.replace('"task", state', '"renamed", state'))
    accepted.tuilab("run")
    assert "edited by hand" in accepted.tuilab("accept", status=2)
    assert (folder / "task-v1-9-0.txt").read_text() == "my notes"
    shutil.copy(folder / "my-task-v1-9-0.txt", folder / "task-v1-9-0.txt")
    accepted.tuilab("accept")
    assert sorted(path.stem for path in folder.iterdir()) == ["my-task-v1-9-0"] * 3 + ["renamed-v1-9-0"] * 3


KILLED_AT_A_REPLACEMENT = """
import os, sys
from tuilab.cli import main
turns = iter(range(int(sys.argv.pop(1))))
die = lambda: next(turns, None) is None and os.kill(os.getpid(), 9)
sys.addaudithook(lambda event, _: event == "os.rename" and die())
main()
"""


def test_after_a_kill_at_any_replacement_the_book_is_the_old_or_the_new(accepted, monkeypatch):
    old = accepted.record()
    accepted.scenario(INTERRUPT.replace("first", "other").replace("A line", "Another line"))
    accepted.tuilab("run", status=1)
    monkeypatch.chdir(accepted.root)
    states = []
    for count in itertools.count():
        for name, content in old.items():
            (accepted.root / name).write_bytes(content)
        command = [sys.executable, "-c", KILLED_AT_A_REPLACEMENT, str(count), "accept"]
        if subprocess.run(command, env=accepted.env).returncode == 0:
            break
        killed = accepted.record()
        with Store(accepted.root).locked():
            found = accepted.record()
        assert CliRunner().invoke(accept.command).exit_code == 0
        states.append((killed, found, accepted.record()))
    new = accepted.record()
    assert len(states) > 3 and new.keys() == old.keys()
    for killed, found, mended in states:
        assert all(killed[name] in (old[name], new[name]) for name in old)
        assert {name: found[name] for name in old} in (old, new)
        assert mended == new


def test_the_job_of_a_killed_command_is_not_finished_over_a_later_edit(tmp_path, monkeypatch):
    paths = [tmp_path / name for name in "ab"]
    with monkeypatch.context() as killed:
        killed.setattr(generated, "finish_changes", lambda _: None)
        generated.Changes.between(set(), dict.fromkeys(paths, b"new")).apply(tmp_path)
    paths[1].write_text("mine")
    generated.finish_changes(tmp_path)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["new", "mine"]
