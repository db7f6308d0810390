"""Programs in npm packages: where the manifest puts them, and the Node.js that scripts need."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

from tuilab.errors import TuilabError
from tuilab.install import npm
from tuilab.install.program import Program

_NODE_SHEBANG = re.compile(rb"#!.*\bnode(?:js)?(?:\s|$)")
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")


def manifest_path(node_modules: Path, package: str, executable: str) -> Path:
    """The file that the package's `bin` gives for `executable`, or its only one."""
    folder = node_modules / package
    try:
        listed = json.loads((folder / "package.json").read_bytes()).get("bin") or {}
    except (OSError, ValueError) as problem:
        raise TuilabError(f"cannot read the manifest of {package}: {problem}") from None
    programs: dict[str, str] = {executable: listed} if isinstance(listed, str) else listed
    if executable not in programs and len(programs) != 1:
        raise TuilabError(f"{package} has no program {executable!r}; it has: {', '.join(programs) or 'none'}")
    path = folder / (programs.get(executable) or next(iter(programs.values())))
    if not path.is_file():
        raise TuilabError(f"{package} lacks {path.relative_to(folder)}; it may need its install script")
    return path


def is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix in _SCRIPT_SUFFIXES or bool(_NODE_SHEBANG.match(file.readline(200)))


def program_at(path: Path) -> Program:
    """A script runs on the user's own Node.js, which the enclosure's PATH may not reach. Others run as is."""
    if not is_script(path):
        return Program((str(path),), (path.parent,))
    node = node_binary()
    # Builds from conda and Homebrew keep their shared libraries there.
    libraries = [folder for folder in [node.parent.parent / "lib"] if folder.is_dir()]
    return Program((str(node), str(path)), (_import_root(path), node, *libraries))


@cache
def node_binary() -> Path:
    """Node itself is asked, because a version manager's shim works only with the user's own HOME."""
    command = [npm.find_program("node"), "--print", "process.execPath"]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=npm.LOOKUP_LIMIT
        )
    except (OSError, subprocess.TimeoutExpired) as problem:
        raise TuilabError(f"cannot run node: {problem}") from None
    binary = Path(done.stdout.strip().rpartition("\n")[2])
    if done.returncode or not binary.is_file():
        raise TuilabError(f"{command[0]} does not run (status {done.returncode}); try `node --version`")
    return binary.resolve()


def _import_root(script: Path) -> Path:
    """The folder that holds the script and all that it can import."""
    outermost_first = list(reversed(script.parents))
    for folder in outermost_first:
        if folder.name == "node_modules":
            return folder
    return next((one for one in outermost_first if (one / "package.json").is_file()), script.parent)
