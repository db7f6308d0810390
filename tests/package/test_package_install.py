"""The package as users get it, used from a folder far from the checkout."""

import os
import shlex
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tuilab.cli import main
from tuilab.places import BUILT_IN

ROOT = Path(__file__).parents[2]
COMMANDS = main.list_commands(click.Context(main))


def output_of(*command, cwd, **env):
    done = subprocess.run(command, cwd=cwd, env=os.environ | env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    output_of(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(params=["wheel", "git"])
def source(request):
    if request.param == "wheel":
        return request.getfixturevalue("wheel")
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def test_an_editable_install_reads_the_checkout():
    assert BUILT_IN == ROOT


def test_the_wheel_carries_the_book_and_no_litter(wheel):
    assert wheel.stat().st_size < 5_000_000
    names = set(zipfile.ZipFile(wheel).namelist())
    patterns = ("scenarios/**/*.py", "facts/results/*/*.json", "screens/*/*")
    book = {f"tuilab/builtin/{path.relative_to(ROOT)}" for one in patterns for path in ROOT.glob(one)}
    assert book | {"tuilab/py.typed"} <= names
    assert any(name.endswith("licenses/LICENSE") for name in names)
    assert [name for name in names if "_cache" in name or "__pycache__" in name] == []


def test_an_installed_copy_works_far_from_the_checkout(source, tmp_path):
    """With this environment's dependencies, so that it needs no registry."""
    packages = tmp_path / "packages"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    output_of(sys.executable, "-m", "pip", "install", *offline, "--target", packages, source, cwd=tmp_path)

    def python(*arguments):
        return output_of(sys.executable, *arguments, cwd=tmp_path, PYTHONPATH=str(packages))

    assert python("-c", "from tuilab.places import BUILT_IN; print(BUILT_IN)").startswith(str(packages))
    assert "037::cancel" in python(packages / "bin/tuilab", "list", "037")
    python("-m", "tuilab", "render", "--html", "site")
    assert "Task is still running" in (tmp_path / "site/screens.html").read_text()
    assert "wrote scenarios/901_approval.py" in python("-m", "tuilab", "init")


@pytest.mark.soak
def test_a_clean_environment_runs_a_fact_and_scores_a_detector(source, tmp_path):
    output_of(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    output_of(tmp_path / "venv/bin/pip", "install", source, cwd=tmp_path)
    tuilab = tmp_path / "venv/bin/tuilab"
    assert "037 cancel on codex" in output_of(tuilab, "run", "037", cwd=tmp_path)
    assert "dialog" in output_of(tuilab, "score", "--min", "0", "sh -c 'echo dialog' {}", cwd=tmp_path)


def test_the_lock_pins_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = (line.split("==") for line in (ROOT / "requirements.lock").read_text().splitlines())
    pinned = {canonicalize_name(name): version for name, version in pins}
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        assert pinned[canonicalize_name(wanted.name)] in wanted.specifier


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example_that_parses(name):
    shown = CliRunner().invoke(main, [name, "--help"]).output
    examples = shown.partition("Example")[2].partition("\n\n")[0].splitlines()
    lines = [line.partition(f"tuilab {name}") for line in examples if f"tuilab {name}" in line]
    assert lines
    context = click.Context(command := main.get_command(None, name))
    for _, _, arguments in lines:
        command.make_parser(context).parse_args(shlex.split(arguments, comments=True))


@pytest.mark.parametrize(("typed", "completed"), [("tuilab ren", "render"), ("tuilab run --sha", "--shard")])
def test_the_shell_completes_commands_and_options(typed, completed):
    env = {"_TUILAB_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert CliRunner().invoke(main, env=env, prog_name="tuilab").output == f"plain,{completed}\n"
