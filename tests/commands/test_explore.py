import shutil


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
    cell = tmp_path / "1.9.0" / cells["streaming", "C-c"]["file"]
    again = shutil.copytree(tmp_path / "1.9.0", tmp_path / "again")
    project.tuilab("run", again / "cells" / cell.name, "--out", again)
    assert len(list(again.glob("cells/*.py"))) == len(cells)

    explore("1.4.0")
    assert "now ends in task dialog, not idle" in project.tuilab(
        "diff", tmp_path / "1.4.0", tmp_path / "1.9.0", status=1
    )
    assert explore("1.8.0", "--budget", "2")["untried"] == 5
