"""The user's own npm, with install scripts off."""

import json
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

from tuilab.errors import TuilabError
from tuilab.lifeline import Lifeline

NPM = "npm"
INSTALL_LIMIT = 900
LOOKUP_LIMIT = 60


class NotPublished(TuilabError):
    """The registry answered, and has no such release."""


def find_program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise TuilabError(
        f"{name} is not on PATH, and agent releases need it. "
        "Install Node.js: `sudo apt-get install npm` or `brew install node`"
    )


def install(package: str, release: str, folder: Path) -> None:
    # npm's own cache would keep a second copy of each release, with no bound.
    downloads = folder / "downloads"
    options = ["--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--no-package-lock"]
    places = [f"--prefix={folder}", f"--cache={downloads}", "--global=false"]
    _npm(["install", *options, *places, f"{package}@{release}"], INSTALL_LIMIT)
    shutil.rmtree(downloads, ignore_errors=True)


def published(package: str) -> tuple[list[str], str]:
    """Every version, and the one tagged `latest`."""
    fields = ["name", "versions", "dist-tags.latest"]
    answer = json.loads(_npm(["view", package, *fields, "--json", "--fetch-retries=0"], LOOKUP_LIMIT))
    answer = answer[-1] if isinstance(answer, list) else answer
    versions = answer["versions"]
    return [versions] if isinstance(versions, str) else versions, answer["dist-tags.latest"]


def _npm(arguments: list[str], limit: int) -> str:
    command = [find_program("npm"), *arguments, "--no-update-notifier"]
    try:
        with closing(Lifeline()) as lifeline:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=limit,
                process_group=lifeline.group,
            )
    except subprocess.TimeoutExpired:
        raise TuilabError(f"`npm {arguments[0]}` did not end within {limit} s") from None
    if done.returncode == 0:
        return done.stdout
    # The code alone: npm's own text can hold a registry address with a password in it.
    found = re.search(r"^npm (?:error|ERR!) code (\w+)", done.stderr, re.MULTILINE)
    code = found[1] if found else f"status {done.returncode}"
    problem = NotPublished if code in ("ETARGET", "E404") else TuilabError
    raise problem(f"`npm {arguments[0]}` failed with {code}")
