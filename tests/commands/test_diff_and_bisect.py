import shlex

from commands.test_releases import QUICK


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
