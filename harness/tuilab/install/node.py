"""The Node.js that runs an agent's scripts."""

import json
import os
import re
import shutil
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

lazy from nodesemver import satisfies  # type: ignore[import-untyped]

from tuilab.errors import TuilabError
from tuilab.install.program import Program
from tuilab.install.source import LOOKUP_LIMIT, run_tool

SETTING = "TUILAB_NODE"
ADVICE = "Install Node.js, with npm: `sudo apt-get install npm` or `brew install node`"

_SHEBANG = re.compile(rb"#!.*\bnode(?:js)?(?:\s|$)")
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")


class Node(NamedTuple):
    path: Path
    version: str

    def __str__(self) -> str:
        return f"Node.js {self.version} ({self.path})"

    def fits(self, wanted: object) -> bool:
        """`wanted` is the `engines` of a manifest."""
        return not _range(wanted) or bool(satisfies(self.version.partition("-")[0], _range(wanted), True))

    def check(self, wanted: object, who: str) -> str:
        need = f"{who} needs Node.js {_range(wanted) or 'of any version'}"
        if not self.fits(wanted):
            raise TuilabError(
                f"{need}, and would run on {self}. Install one that fits, "
                f"and put it first on PATH or name it: {SETTING}=/path/to/bin/node"
            )
        return f"{need}, and runs on {self.version}"


def _range(engines: object) -> str:
    return str(engines.get("node", "")) if isinstance(engines, dict) else ""


@cache
def chosen_node() -> Node:
    """Node itself is asked, because a version manager's shim works only with the user's own HOME."""
    named = os.environ.get(SETTING)
    if not (found := shutil.which(Path(named or "node").expanduser())):
        raise TuilabError(
            f"{SETTING} is {named!r}, which is no program" if named else f"node is not on PATH. {ADVICE}"
        )
    done = run_tool([found, "--print", "process.version + ' ' + process.execPath"], LOOKUP_LIMIT)
    version, _, path = done.stdout.strip().rpartition("\n")[2].partition(" ")
    if done.returncode or not Path(path).is_file():
        raise TuilabError(f"{found} does not run as Node.js (status {done.returncode}); try `node --version`")
    return Node(Path(path).resolve(), version.removeprefix("v"))


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / "package.json").read_bytes()))
    except (OSError, TypeError, ValueError) as problem:
        raise TuilabError(f"cannot read the manifest in {folder}: {problem}") from None


def is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix in _SCRIPT_SUFFIXES or bool(_SHEBANG.match(file.readline(200)))


def program_at(path: Path) -> Program:
    """A script runs on the chosen Node.js, which the sandbox's PATH may not reach. Others run as they are."""
    if not is_script(path):
        return Program((str(path),), (path.parent,))
    node = chosen_node()
    packages = [folder for folder in path.parents if (folder / "package.json").is_file()]
    if manifest := next((one for one in map(read_manifest, packages) if "name" in one), None):
        node.check(manifest.get("engines"), f"{manifest['name']} {manifest.get('version', '')}".strip())
    # The outermost of these holds all that the script can import.
    roots = [folder for folder in path.parents if folder.name == "node_modules"] or packages or [path.parent]
    # Builds from conda and Homebrew keep their shared libraries there.
    libraries = [folder for folder in [node.path.parent.parent / "lib"] if folder.is_dir()]
    return Program((str(node.path), str(path)), (roots[-1], node.path, *libraries))
