"""Releases from PyPI, each in a virtual environment. Only wheels are taken, so no build script runs."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from packaging.version import Version
lazy from packaging.utils import canonicalize_name

from tuilab.errors import TuilabError
from tuilab.install.program import Program
from tuilab.install.source import INSTALL_LIMIT, LOOKUP_LIMIT, Source, run_tool

SETTING = "TUILAB_PYTHON"

_PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-input", "--no-cache-dir")
_ADVICE = f"Install one that fits, and put it on PATH or name it: {SETTING}=/path/to/bin/python3"
# pip's own text is not shown: it can hold the address of an index with a password in it.
_UNREACHABLE = re.compile(r"Retrying \(Retry|\b[45]\d\d (?:Client|Server) Error|HTTP error \d|too many \d+")
_NO_WHEEL = re.compile(
    r"No matching distribution found for ([\w.-]+)|ResolutionImpossible|a different Python"
)


class PyPI(Source):
    name = "pypi"
    root = "venv"
    package_form = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
    release_form = re.compile(r"\d+(?:\.\d+)+(?:(?:a|b|rc)\d+)?(?:\.post\d+)?(?:\.dev\d+)?")

    def check_tools(self) -> None:
        pythons()

    def published(self) -> tuple[list[str], str]:
        # Also those that this Python cannot run, or an older release would pass for the latest.
        listing = ["index", "versions", self.package, "--pre", "--ignore-requires-python", "--retries=1"]
        done = run_tool([*_PIP, *listing], LOOKUP_LIMIT)
        if not (found := re.search(r"^Available versions: (.+)", done.stdout, re.MULTILINE)):
            unreachable = _UNREACHABLE.search(done.stderr)
            raise TuilabError("pip cannot reach the index" if unreachable else "pip finds no such package")
        versions = found[1].split(", ")
        return versions, max(versions, key=lambda one: (not Version(one).is_prerelease, Version(one)))

    def install(self, release: str, folder: Path) -> None:
        root, said = folder / self.root, ""
        for python in pythons():
            made = run_tool([python, "-I", "-m", "venv", "--clear", "--without-pip", root], INSTALL_LIMIT)
            if made.returncode:
                raise TuilabError(f"{python} cannot make a virtual environment (status {made.returncode})")
            wheels = ["install", "--only-binary=:all:", "--no-user", f"{self.package}=={release}"]
            # With the caller's PYTHONPATH, pip would take what is there for installed.
            env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
            done = run_tool([*_PIP, "--python", root / "bin/python", *wheels], INSTALL_LIMIT, folder, env)
            if done.returncode == 0:
                return
            said += done.stderr
            if _UNREACHABLE.search(done.stderr):
                raise TuilabError("pip cannot reach the index")
            if not _NO_WHEEL.search(done.stderr):
                raise TuilabError(f"`pip install` failed with status {done.returncode}")
        raise TuilabError(self._why_none_fits(release, said))

    def _why_none_fits(self, release: str, said: str) -> str:
        tried = ", ".join(pythons().values())
        if found := re.search(r"different Python: \S+ not in '(.+)'", said):
            return f"it needs Python {found[1]}, and there is only {tried}. {_ADVICE}"
        lacking = [name for name in _NO_WHEEL.findall(said) if name] or ["one of its dependencies"]
        # pip does not look into a wheel that is tagged for another Python, but an earlier release may tell.
        needs = dict(re.findall(r" ([\d.]+\w*) Requires-Python ([^;\n]+)", said))
        earlier = [one for one in needs if Version(one) <= Version(release)]
        if earlier and {*map(canonicalize_name, lacking)} == {canonicalize_name(self.package)}:
            nearest = max(earlier, key=Version)
            need = f"Python {needs[nearest]} (as {nearest} declares)"
            return f"it needs {need}, and there is only {tried}. {_ADVICE}"
        return f"the index has no fitting wheel of {lacking[-1]} for this machine and Python {tried}"

    def is_whole(self, root: Path) -> bool:
        """The environment is of no use once its Python has gone."""
        installed = (path.name.partition("-")[0] for path in root.glob("lib/*/site-packages/*.dist-info"))
        return (root / "bin/python").exists() and canonicalize_name(self.package) in map(
            canonicalize_name, installed
        )

    def program(self, root: Path, executable: str) -> Program:
        if not (path := root / "bin" / executable).is_file():
            raise TuilabError(f"{self.package} has no program {executable!r}")
        return Program((str(path),), tuple(runtime_of(path)))

    def check_runtime(self, root: Path | None) -> str:
        if root:
            return f"{root.parent.name} runs on {(root / 'bin/python').resolve()}"
        return f"a release gets the first Python that fits it, of {', '.join(pythons().values())}"


@cache
def pythons() -> dict[str, str]:
    """The version of each Python that a release may get, by its path. tuilab's own comes first."""
    named = os.environ.get(SETTING)
    names = (
        [named] if named else [sys.executable, "python3", *(f"python3.{minor}" for minor in range(12, 20))]
    )
    by_version: dict[str, str] = {}
    for path in filter(None, (shutil.which(Path(name).expanduser()) for name in names)):
        # Python itself is asked, because a version manager has shims for versions that it will not run.
        done = run_tool(
            [path, "-Ic", "import sys; print(sys.version.split()[0], sys.executable)"], LOOKUP_LIMIT
        )
        if done.returncode == 0 and (answer := re.fullmatch(r"(3\.\S+) (.+)\n", done.stdout)):
            by_version.setdefault(answer[1], str(Path(answer[2]).resolve()))
    if not by_version:
        raise TuilabError(f"{SETTING} is {named!r}, which does not run as Python")
    return {path: version for version, path in by_version.items()}


def runtime_of(program: Path) -> Iterator[Path]:
    """A program that pip, pipx or uv installed needs its virtual environment, and the Python behind that."""
    if ((root := program.absolute().parent.parent) / "pyvenv.cfg").is_file():
        yield root
        yield (root / "bin/python").resolve().parent.parent
