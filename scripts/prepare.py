"""Installs what a make target needs and this machine lacks: `prepare.py VENV TARGET`.

It runs on the machine's own Python, which may be too old for tuilab, and uses the standard library alone.
"""

from __future__ import annotations

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
LOCK = ROOT / "requirements.lock"
CHROMIUM_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


class Needs(NamedTuple):
    extras: str = ""
    programs: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    """The tests that use these are skipped without them."""
    every_agent: bool = False


TARGETS = {
    "site": Needs(),
    "run": Needs(programs=("tmux", "npm")),
    "lint": Needs("[dev]"),
    "bench": Needs("[dev]", ("tmux", "npm")),
    "edges": Needs(programs=("npm", "git")),
    "facts": Needs(programs=("tmux", "npm"), every_agent=True),
    "picture": Needs("[dev]", ("chromium",)),
    "test": Needs("[dev]", ("tmux", "npm", "git"), ("less", "vim", "htop", "chromium", "actionlint")),
}
TARGETS["soak"] = TARGETS["test"]._replace(every_agent=True)
NODE, PYTHON = 26, "3.15"
# By what is needed: the package, and those of its programs that are linked into the venv.
CONDA_FORGE = {
    "npm": (f"nodejs={NODE}", ("node", "npm")),
    "python": (f"python={PYTHON}", ()),
    **{name: (name, (name,)) for name in ("tmux", "git", "actionlint")},
}


class Manager(NamedTuple):
    install: str
    packages: dict[str, str]
    """Where a package is not named after its program. "" means that there is none."""
    refresh: str = ""
    needs_root: bool = True
    applications: tuple[str, ...] = ()
    """These would appear on the person's desktop and update themselves, so they are only suggested."""


MANAGERS = {
    "apt-get": Manager(
        "env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends",
        {"actionlint": "", "chromium": "chromium fonts-dejavu-core fonts-inter"},
        refresh="apt-get update -qq",
    ),
    "dnf": Manager("dnf install -y", {"actionlint": "", "vim": "vim-enhanced"}),
    "pacman": Manager("pacman -S --needed --noconfirm", {}),
    "apk": Manager("apk add", {}),
    "brew": Manager(
        "brew install",
        {"npm": "node", "chromium": "google-chrome"},
        needs_root=False,
        applications=("chromium",),
    ),
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        return subprocess.run(command, stdout=output, stderr=output).returncode == 0
    except OSError:
        return False


def find(program: str) -> str | None:
    return next(filter(None, map(shutil.which, CHROMIUM_NAMES if program == "chromium" else [program])), None)


def install(programs: list[str]) -> str:
    """Tries the machine's package manager. Gives the command for a person to run if that did not work."""
    manager = next((manager for name, manager in MANAGERS.items() if shutil.which(name)), None)
    packages = " ".join(manager.packages.get(one, one) for one in programs).strip() if manager else ""
    if not (manager and packages):
        return f"install {' and '.join(programs)}, and put it on PATH"
    sudo = "sudo " * (manager.needs_root and os.geteuid() != 0)
    commands = [sudo + command for command in (manager.refresh, f"{manager.install} {packages}") if command]
    # With no terminal, sudo must not wait for a password.
    may_install = not sudo or sys.stdin.isatty() or succeeds("sudo", "-n", "true", quiet=True)
    if may_install and not set(programs) & set(manager.applications):
        for command in commands:
            say(command)
            succeeds(*shlex.split(command))
    return " && ".join(commands)


def install_from_conda_forge(name: str, venv: Path) -> bool:
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if not conda or name not in CONDA_FORGE:
        return False
    (package, programs), prefix = CONDA_FORGE[name], venv / "programs" / name
    say(f"Installing {package} from conda-forge in {prefix}")
    if not succeeds(
        conda, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", package
    ):
        return False
    (venv / "bin").mkdir(parents=True, exist_ok=True)
    for program in programs:
        (venv / "bin" / program).unlink(missing_ok=True)
        (venv / "bin" / program).symlink_to(prefix / "bin" / program)
    return True


def prepare_node(venv: Path) -> None:
    """One that the person has named is theirs to choose, and tuilab tells them if it does not fit."""
    has_node = succeeds(
        "node", "-e", f"process.exit(+(parseInt(process.versions.node) < {NODE}))", quiet=True
    )
    if not (os.environ.get("TUILAB_NODE") or has_node or install_from_conda_forge("npm", venv)):
        advice = "Put it on PATH, or micromamba, mamba or conda, with which make fetches it."
        say(f"The book is measured on Node.js {NODE}, and some agents will not run on an older one. {advice}")


def prepare_programs(needs: Needs, venv: Path) -> None:
    if missing := [program for program in needs.programs if not find(program)]:
        advice = install(missing)
        if missing := [one for one in missing if not (find(one) or install_from_conda_forge(one, venv))]:
            sys.exit(f"Missing: {', '.join(missing)}. Do this, then run make again:\n  {advice}")
    for program in (program for program in needs.optional if not find(program)):
        advice = install([program])
        if not (find(program) or install_from_conda_forge(program, venv)):
            say(f"The tests that need {program} will be skipped. To run them:\n  {advice}")


def is_recent(python: str | Path) -> bool:
    check = f"import sys; sys.exit(sys.version_info < ({PYTHON.replace('.', ', ')}))"
    return succeeds(python, "-c", check, quiet=True)


def recent_python(venv: Path) -> str:
    for python in (sys.executable, f"python{PYTHON}"):
        if is_recent(python):
            return python
    if install_from_conda_forge("python", venv):
        return str(venv / "programs" / "python" / "bin" / "python")
    sys.exit(f"tuilab needs Python {PYTHON} or newer. Install it, then: make PYTHON=/path/to/python3 TARGET")


def create(venv: Path) -> None:
    python = recent_python(venv)
    # venv would leave the links to an earlier Python in place.
    for link in () if is_recent(venv / "bin" / "python") else venv.glob("bin/python*"):
        link.unlink()
    # Debian and Ubuntu keep this part of Python in a package of its own.
    advice = "" if succeeds(python, "-c", "import ensurepip", quiet=True) else install(["python3-venv"])
    if not succeeds(python, "-m", "venv", venv):
        sys.exit(f"Could not make {venv}." + f" Do this, then run make again:\n  {advice}" * bool(advice))


def prepare_packages(extras: str, venv: Path) -> None:
    # The path is part of it, because a venv that was moved or copied still points at the old checkout.
    inputs = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes()
    wanted, stamp = hashlib.sha256(inputs).hexdigest(), venv / "prepared"
    python = venv / "bin" / "python"
    if python.exists() and stamp.exists() and stamp.read_text() in (wanted + extras, f"{wanted}[dev]"):
        return
    if not (is_recent(python) and succeeds(python, "-c", "import pip", quiet=True)):
        create(venv)
    say(f"Installing tuilab{extras} in {venv}")
    options = ["--quiet", "--disable-pip-version-check", "--constraint", str(LOCK)]
    if not succeeds(python, "-m", "pip", "install", *options, "--editable", f"{ROOT}{extras}"):
        sys.exit("pip could not install the packages in requirements.lock.")
    stamp.write_text(wanted + extras)


def main(venv: Path, needs: Needs) -> None:
    os.environ["PATH"] = f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}"
    prepare_packages(needs.extras, venv)
    if needs.every_agent:
        prepare_node(venv)
    prepare_programs(needs, venv)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), TARGETS[sys.argv[2]])
