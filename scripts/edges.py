"""Runs the tests at both ends of what tuilab says it works with: `edges.py FOLDER [PYTEST ARGUMENT…]`.

Python and tmux come from conda-forge, into FOLDER. Nothing is installed anywhere else.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

from tuilab.terminal.tmux import OLDEST as OLDEST_TMUX

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# Development tools that need newer libraries than tuilab does, or test nothing that an edge could change.
LEFT_OUT = (
    "anthropic",
    "google-genai",
    "hatchling",
    "import-linter",
    "mypy",
    "openai",
    "playwright",
    "ruff",
    "textual",
)
TESTS_LEFT_OUT = ("package/test_package_install.py", "model/test_model_sdks.py", "site/test_site_browser.py")


class Edge(NamedTuple):
    name: str
    programs: list[str]
    packages: list[str]


def at_lower_bound(requirement: str) -> str:
    return requirement.replace(">=", "==")


def edges() -> list[Edge]:
    tools = [
        tool for tool in PROJECT["optional-dependencies"]["dev"] if Requirement(tool).name not in LEFT_OUT
    ]
    packages = [*PROJECT["dependencies"], *tools]
    major, minor = OLDEST_TMUX
    oldest = [
        f"python={PROJECT['requires-python'].removeprefix('>=')}",
        f"tmux>={major}.{minor}a0,<{major}.{minor + 1}a0",
    ]
    return [
        Edge("oldest", oldest, list(map(at_lower_bound, packages))),
        Edge("newest", ["python", "tmux"], packages),
    ]


def build(edge: Edge, prefix: Path) -> None:
    """Anew each time, since "newest" moves."""
    if not (conda := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)):
        sys.exit("Other versions of Python and tmux come from conda-forge. Put micromamba or conda on PATH.")
    shutil.rmtree(prefix, ignore_errors=True)
    channel = ["--override-channels", "-c", "conda-forge"]
    pip = [f"{prefix}/bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for command in (
        [conda, "create", "-qy", "-p", str(prefix), *channel, *edge.programs, "pip"],
        [*pip, "--editable", str(ROOT), *edge.packages],
    ):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            sys.exit(f"Could not make the {edge.name} edge. This failed: {' '.join(command)}")


def passes(edge: Edge, prefix: Path, arguments: list[str]) -> bool:
    env = {**os.environ, "PATH": f"{prefix}/bin{os.pathsep}{os.environ['PATH']}"}
    versions = [
        subprocess.check_output([f"{prefix}/bin/{program}", "-V"], text=True).strip()
        for program in ("python", "tmux")
    ]
    print(f"== The {edge.name} edge: {', '.join(versions)}", flush=True)
    ignored = [f"--ignore=tests/{path}" for path in TESTS_LEFT_OUT]
    command = [f"{prefix}/bin/python", "-m", "pytest", *ignored, *arguments]
    return subprocess.run(command, cwd=ROOT, env=env).returncode == 0


def main(folder: Path, arguments: list[str]) -> None:
    failed = []
    for edge in edges():
        build(edge, folder / edge.name)
        if not passes(edge, folder / edge.name, arguments):
            failed.append(edge.name)
    if failed:
        sys.exit(f"The tests failed at: {', '.join(failed)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
