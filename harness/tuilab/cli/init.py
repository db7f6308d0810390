import json
import os
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit
lazy import subprocess
lazy from importlib.metadata import distribution

import click
lazy from jinja2 import Environment, PackageLoader, StrictUndefined

from tuilab.agents.registry import DEFAULT_AGENT, adapter_for, split_agent
from tuilab.cli import options
from tuilab.errors import UsageError
from tuilab.places import BUILT_IN, LAB_FILE
lazy from tuilab.files import write_files

_TEMPLATES = {
    LAB_FILE: "tuilab.toml.jinja",
    "scenarios/901_approval.py": "scenario.py.jinja",
    ".github/workflows/tuilab-smoke.yml": "smoke.yml.jinja",
    ".github/workflows/tuilab-daily.yml": "daily.yml.jinja",
}
_SECRET = "TUILAB_SOURCE"


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--agent",
    "agents",
    multiple=True,
    default=[DEFAULT_AGENT],
    show_default=True,
    metavar="NAME",
    help="An agent that the lab's facts run on. May be repeated.",
)
@click.option(
    "--source",
    metavar="URL",
    help="What the workflows give to `pip install` to get tuilab. By default, its public git URL.",
)
def command(folder: Path, agents: tuple[str, ...], source: str | None) -> None:
    """Make a lab: one scenario, and workflows for GitHub Actions. No file is overwritten.

    \b
    Example:
      tuilab init --agent codex
    """
    folder = folder.resolve()
    if pinned := [name for name, at, _ in map(split_agent, agents) if at]:
        raise UsageError(f"write {pinned[0]} with no release: `tuilab accept` pins one")
    adapters = {name: adapter_for(name, folder) for name in agents}
    repository = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)
    if source and urlsplit(source).password:
        raise UsageError(
            f"--source holds a password, which a workflow would publish. Use the secret {_SECRET}"
        )
    source = source or _installed_from()
    values: dict[str, Any] = {
        "agents": list(adapters),
        "published": [name for name, adapter in adapters.items() if adapter.package],
        "to_build": [name for name, adapter in adapters.items() if not adapter.package],
        "with_own_facts": [name for name in adapters if (BUILT_IN / "scenarios" / name).is_dir()],
        "source": source,
        "folder": folder.relative_to(repository).as_posix(),
    }
    # GitHub has taken the usual braces for its own expressions.
    templates = Environment(
        loader=PackageLoader("tuilab.cli"),
        variable_start_string="<<",
        variable_end_string=">>",
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    templates.filters["shell_word"] = shlex.quote
    new = {}
    for name, template in _TEMPLATES.items():
        path = folder / name
        # A second fact 901 would stop the lab from loading.
        if path.exists() or (path.suffix == ".py" and any(path.parent.rglob("901*.py"))):
            click.echo(f"kept {options.short_path(path if path.exists() else path.parent)}")
        else:
            new[path] = templates.get_template(template).render(values).encode()
    new |= _ignoring_runs(folder / ".gitignore")
    write_files(new)
    for path in new:
        click.echo(f"wrote {options.short_path(path)}")
    if repository != folder:
        click.echo(f"GitHub reads workflows only in {repository / '.github/workflows'}: move the two there.")
    if not source:
        click.echo(
            f"So that CI can install tuilab, set the repository secret {_SECRET} to its git URL, "
            "with a token in it if that is private: git+https://USER:TOKEN@HOST/PATH"
        )
    for name in adapters.keys() - values["published"]:
        click.echo(f"Write the commands that build {name} into each workflow's step `Build {name}`.")
    click.echo("Next, in the lab: tuilab run && tuilab accept")


def _installed_from() -> str:
    """pip's note of where it got tuilab, if another machine can get it there too."""
    origin = json.loads(distribution("tuilab").read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if origin.get("vcs_info", {}).get("vcs") != "git" or not _is_public(url):
        return ""
    return f"git+{url.geturl()}@{origin['vcs_info']['commit_id']}"


def _is_public(url: SplitResult) -> bool:
    """Whether git can read it with none of this user's keys, tokens or settings, as a runner must."""
    if url.scheme not in ("http", "https") or url.username:
        return False
    env = {name: value for name, value in os.environ.items() if name == "PATH" or "proxy" in name.lower()}
    env |= {"HOME": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}
    try:
        command = ["git", "ls-remote", url.geturl(), "HEAD"]
        return subprocess.run(command, env=env, cwd="/", capture_output=True, timeout=10).returncode == 0
    except OSError, subprocess.TimeoutExpired:
        return False


def _ignoring_runs(path: Path) -> dict[Path, bytes]:
    content = path.read_bytes() if path.exists() else b""
    if b".tuilab" in (line.strip(b"/") for line in content.split()):
        return {}
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    gap = newline if content and not content.endswith(b"\n") else b""
    return {path: content + gap + b".tuilab/" + newline}
