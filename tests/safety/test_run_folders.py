"""A run removes only what a run wrote and nobody edited."""

import os
import shutil
from pathlib import Path

import pytest

from tuilab.errors import UsageError
from tuilab.runner import run_folder as folders
from tuilab.runner.run_folder import RUNS_KEPT, run_folder

QUICK = '@fact.case\ndef quick(lab):\n    import os\n    lab.observe("seen", os.environ.get("SEEN"))\n'


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("[!.]*") if path.is_file())


def fill(lab, out, *files):
    with run_folder(lab, out, None) as folder:
        folder.write({folder.root / name: b"generated" for name in files})
    return folder.root


def test_a_second_run_spares_the_users_files_their_edits_and_the_cells(tmp_path):
    out = fill(tmp_path, tmp_path / "out", "facts/a.md", "facts/b.md", "screens/x/a.txt", "cells/a.py")
    for name in ("facts/b.md", "facts/mine.md", "screens/mine.png"):
        (out / name).write_text("mine")
    fill(tmp_path, out)
    assert names(out) == ["cells/a.py", "facts/b.md", "facts/mine.md", "screens/mine.png"]
    with pytest.raises(UsageError, match=r"b\.md was made or edited by hand"):
        fill(tmp_path, out, "facts/b.md")
    assert (out / "facts/b.md").read_text() == "mine"


def test_an_edited_result_is_neither_removed_nor_taken_for_a_new_one(tmp_path):
    out = fill(tmp_path, tmp_path / "out", "facts/results/900/a.json", "facts/a.md")
    (out / "facts/results/900/a.json").write_text("mine")
    with pytest.raises(UsageError, match=r"a\.json was made or edited by hand"):
        fill(tmp_path, out)
    assert names(out) == ["facts/a.md", "facts/results/900/a.json"]


def test_the_folder_of_a_run_of_format_1_can_be_used_again(tmp_path):
    out = shutil.copytree(Path(__file__).parent / "formats/1", tmp_path / "out")
    (out / ".tuilab-run").touch()
    (out / "facts/mine.md").write_text("mine")
    assert names(fill(tmp_path, out)) == ["facts/mine.md"]


def test_pruning_spares_an_edited_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "RUNS_KEPT", 2)
    edited, plain = (fill(tmp_path, None, "cells/a.py", "cells/b.py") for _ in range(2))
    (edited / "cells/b.py").write_text("mine")
    for old in (edited, plain):
        os.utime(old, (1, 1))
    for _ in range(2):
        fill(tmp_path, None)
    assert names(edited) == ["cells/b.py"] and not plain.exists()


def test_a_long_run_outlives_the_many_that_began_after_it(tmp_path):
    with run_folder(tmp_path, None, None) as long:
        for number in range(RUNS_KEPT + 1):
            (later := long.root.with_name(f"9{number:02}")).mkdir()
            (later / ".tuilab-run").touch()
            os.utime(later, (number, number))
    fill(tmp_path, None)
    assert long.root.exists()
    assert len(list(long.root.parent.iterdir())) == RUNS_KEPT


def test_two_runs_do_not_share_a_folder(tmp_path):
    with run_folder(tmp_path, None, "plan") as one, run_folder(tmp_path, None, "plan") as other:
        assert one.root != other.root
        with pytest.raises(UsageError, match="another run"), run_folder(tmp_path, one.root, "plan"):
            pass


def break_off(project, *arguments, **env):
    """As `tuilab run | head -0` does: the run ends as it prints its first result."""
    run = project.start("run", "--jobs", "1", *arguments, **env)
    run.stdout.close()
    assert "Traceback" not in run.stderr.read()
    run.stderr.close()
    run.wait()


def test_after_a_run_that_broke_off_accept_does_not_take_the_one_before(project):
    project.scenario(QUICK)
    project.tuilab("run", SEEN="before")
    break_off(project, SEEN="after")
    assert "did not run to its end" in project.tuilab("accept")
    assert b'"after"' in project.record()["facts/results/900/fake-1.9.0-linux.json"]


def test_what_an_own_build_gave_is_not_reused(project):
    project.scenario(QUICK)
    break_off(project, "--bin", project.agent, "--out", "out", SEEN="before")
    assert list(project.root.glob("out/facts/results/900/fake-*"))
    results = project.results("--bin", project.agent, "--out", "out", SEEN="rebuilt")
    assert results["quick"]["observed"] == {"seen": "rebuilt"}


def test_a_lab_that_is_only_read_is_not_written_to(project, tmp_path):
    project.scenario(QUICK)
    project.tuilab("run")
    project.tuilab("accept")
    shutil.rmtree(project.root / ".tuilab")
    # Root writes whatever the modes say, but nobody writes below a file.
    project.write(".tuilab", "").chmod(0o444)
    project.tuilab("render", "--check")
    project.tuilab("run", "--out", tmp_path / "elsewhere")
    project.tuilab("run")
    project.tuilab("render", "--html", tmp_path / "site")
