"""Releases from the user's own npm, with install scripts off."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tuilab.errors import TuilabError
from tuilab.install import node, platforms
from tuilab.install.program import Program
from tuilab.install.source import DEFAULT_SOURCE, INSTALL_LIMIT, LOOKUP_LIMIT, Source, run_tool

# Each overrides a setting of the user's that would change what is installed, or where.
_INSTALL_OPTIONS = (
    "--ignore-scripts --include=optional --package-lock --package-lock-only=false --dry-run=false --save "
    "--install-strategy=hoisted --engine-strict=false --no-audit --no-fund"
)


class Npm(Source):
    name = DEFAULT_SOURCE
    root = "node_modules"
    package_form = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
    release_form = re.compile(r"\d+\.\d+\.\d+(?:[-+][\w.+-]+)?")

    def check_tools(self) -> None:
        find_npm()

    def published(self) -> tuple[list[str], str]:
        answer = self._view("versions", "dist-tags.latest")
        versions = answer["versions"]
        return [versions] if isinstance(versions, str) else versions, answer["dist-tags.latest"]

    def install(self, release: str, folder: Path) -> None:
        # npm's own cache would keep a second copy of each release, with no bound.
        downloads, lock = folder / "downloads", folder / "package-lock.json"
        arguments = [
            "install",
            *_INSTALL_OPTIONS.split(),
            f"--cache={downloads}",
            f"{self.package}@{release}",
        ]
        _npm(arguments, INSTALL_LIMIT, folder)
        shutil.rmtree(downloads, ignore_errors=True)
        planned = json.loads(lock.read_bytes()).get("packages", {}) if lock.exists() else {}
        # It holds the registry's address, perhaps with a password.
        lock.unlink(missing_ok=True)
        if dropped := sorted({*self._lacking(folder / self.root), *_dropped(folder, planned)}):
            raise TuilabError(
                f"npm left out {', '.join(dropped)}, as it does when a download fails or the registry lacks "
                "that release of it; try again, or choose another release"
            )

    def is_whole(self, root: Path) -> bool:
        return (root / self.package / "package.json").is_file() and not self._lacking(root)

    def program(self, root: Path, executable: str) -> Program:
        return node.program_at(self._listed(root, executable))

    def check_runtime(self, root: Path | None) -> str:
        try:
            manifest = node.read_manifest(root / self.package) if root else self._view("version", "engines")
        except TuilabError as problem:
            return f"the Node.js that it needs is not known: {problem}"
        return node.chosen_node().check(manifest.get("engines"), manifest.get("version", self.package))

    def _view(self, *fields: str) -> dict[str, Any]:
        with tempfile.TemporaryDirectory(prefix="npm-view-") as folder:
            arguments = ["view", self.package, "name", *fields, "--json", "--fetch-retries=0"]
            answer = json.loads(_npm(arguments, LOOKUP_LIMIT, Path(folder)))
        return dict(answer[-1] if isinstance(answer, list) else answer)

    def _listed(self, root: Path, executable: str) -> Path:
        """The file that the package's `bin` gives for `executable`, or its only one."""
        folder = root / self.package
        listed = node.read_manifest(folder).get("bin") or {}
        programs: dict[str, str] = {executable: listed} if isinstance(listed, str) else listed
        if executable not in programs and len(programs) != 1:
            known = ", ".join(programs) or "none"
            raise TuilabError(f"{self.package} has no program {executable!r}; it has: {known}")
        path = folder / (programs.get(executable) or next(iter(programs.values())))
        if not path.is_file():
            raise TuilabError(
                f"{self.package} lacks {path.relative_to(folder)}; it may need its install script"
            )
        return path

    def _lacking(self, root: Path) -> list[str]:
        """The optional dependencies that are named for this machine, and are not there."""
        optional = node.read_manifest(root / self.package).get("optionalDependencies", {})
        places = (root, root / self.package / self.root)
        wanted = filter(platforms.is_for_this_machine, optional)
        return [name for name in wanted if not any((place / name).is_dir() for place in places)]


def _dropped(folder: Path, planned: dict[str, Any]) -> Iterator[str]:
    """npm exits with 0 when an optional dependency fails, but its lock file shows what it had planned."""
    for parent, entry in planned.items():
        optional = entry.get("optionalDependencies", ()) if (folder / parent).is_dir() else ()
        for name in optional:
            places = [f"{parent}/node_modules/{name}", f"node_modules/{name}"]
            place = next((one for one in places if one in planned), None)
            # A package that the registry lacks is planned with no word of its platform but its name.
            is_ours = place and _fits(planned[place]) and not platforms.is_needless(name, optional)
            if is_ours and not (folder / str(place)).is_dir():
                yield name


def _fits(entry: dict[str, Any]) -> bool:
    def allows(listed: str | list[str]) -> bool:
        words, ours = [listed] if isinstance(listed, str) else listed, platforms.words_of_this_machine()
        allowed = {word for word in words if not word.startswith("!")}
        return not ours & {word[1:] for word in words} and (not allowed or bool(allowed & {*ours, "any"}))

    machine_fits = all(allows(entry.get(key, [])) for key in ("os", "cpu", "libc"))
    return machine_fits and node.chosen_node().fits(entry.get("engines"))


def find_npm() -> str:
    if path := shutil.which("npm", path=_search_path()):
        return path
    raise TuilabError(f"npm is not on PATH, and agent releases need it. {node.ADVICE}")


def _search_path() -> str:
    """npm leaves out optional dependencies that do not fit its own Node.js, so it runs on the chosen one."""
    named = [str(node.chosen_node().path.parent)] if os.environ.get(node.SETTING) else []
    return os.pathsep.join([*named, *os.get_exec_path()])


def _npm(arguments: list[str], limit: int, folder: Path) -> str:
    """Run it in a project of its own, with the settings of the caller's project but not its `devEngines`.

    `--prefix` would do for the first, but it also moves the global settings file.
    """
    here = Path.cwd()
    project = next((one for one in (here, *here.parents) if (one / "package.json").is_file()), here)
    (folder / "package.json").write_text("{}", "utf-8")
    (folder / ".npmrc").symlink_to(project / ".npmrc")
    command = [find_npm(), *arguments, "--global=false", "--workspaces=false", "--no-update-notifier"]
    try:
        done = run_tool([*command, "--loglevel=error"], limit, folder, os.environ | {"PATH": _search_path()})
    finally:
        (folder / ".npmrc").unlink()
    if done.returncode == 0:
        return done.stdout
    # The code alone: npm's own text can hold a registry address with a password in it.
    found = re.search(r"^npm (?:error|ERR!) code (\w+)", done.stderr, re.MULTILINE)
    problem = f"`npm {arguments[0]}` failed with {found[1] if found else f'status {done.returncode}'}"
    if "with a date before" in done.stderr:
        problem += ": your npm's `min-release-age` or `before` holds it back; choose an older release"
    raise TuilabError(problem)
