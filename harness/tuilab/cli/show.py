import os
import sys
from pathlib import Path
lazy import webbrowser

import click

from tuilab.cli import options
from tuilab.errors import UsageError
lazy from tuilab.files import write_files, write_output
lazy from tuilab.places import cache_folder
lazy from tuilab.report import timeline
lazy from tuilab.report.markdown import printable
lazy from tuilab.report.site.pages import lone_replay
lazy from tuilab.report.svg import svg_of
lazy from tuilab.results.replay import Shot
lazy from tuilab.runner.catalog import Catalog
lazy from tuilab.runner.run_folder import last_run
lazy from tuilab.seeing.finding import replay_in, replay_of_cast, traced_results

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("show")
@click.argument("words", nargs=-1, metavar="[RUN] [FACT::CASE]")
@click.option("--agent", default="", metavar="NAME[@RELEASE]", help="Which, in a run of several.")
@click.option(
    "--against",
    type=click.Path(exists=True, path_type=Path),
    metavar="RUN",
    help="Put the same case of that run beside it.",
)
@click.option("--html", type=_FILE, help="Write the page here, and open nothing.")
@click.option("--svg", type=_FILE, help="Write the case as a moving picture here.")
@click.option(
    "--at",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Only the screen at this time, as text or with --svg.",
)
@click.option("--text", "as_text", is_flag=True, help="Print the timeline, as where there is no browser.")
def command(
    words: tuple[str, ...],
    agent: str,
    against: Path | None,
    html: Path | None,
    svg: Path | None,
    at: float | None,
    as_text: bool,
) -> None:
    """Replay what happened in a case: the screen, and the events beside it.

    RUN is a run's folder or a .cast file, and by default the last run. With no case named, the first that
    failed is shown.

    \b
    Example:
      tuilab show 037::cancel
    """
    catalog = Catalog()
    is_place = bool(words) and (len(words) > 1 or Path(words[0]).is_dir() or words[0].endswith(".cast"))
    if len(words) > 2:
        raise UsageError("show takes one run and one case; put a second run beside it with --against")
    place, selector = Path(words[0]) if is_place else last_run(catalog.root), "".join(words[is_place:])
    if place.suffix == ".cast":
        # As a failure names it: from its run's folder.
        is_in_last_run = not place.exists() and place.parts[:-1] == ("traces",)
        replays = [replay_of_cast(last_run(catalog.root) / place if is_in_last_run else place, catalog)]
    else:
        found = traced_results(place, selector, agent)
        is_pair = len(found) == 2 and not against and len({(one.fact, one.case_id) for one in found}) == 1
        replays = [replay_in(place, one, catalog) for one in (found[::-1] if is_pair else found[:1])]
        if len(found) > len(replays):
            click.echo(
                printable(f"{found[0]} is the first of {len(found)}; FACT::CASE and --agent pick another"),
                err=True,
            )
    shown = replays[-1]
    if against and against.suffix == ".cast":
        replays.insert(0, replay_of_cast(against, catalog))
    elif against:
        case = f"{shown.result.fact}::{shown.result.case_id}" if shown.result else selector
        others = traced_results(against, case, "")
        same_agent = (one for one in others if shown.result and one.agent == shown.result.agent)
        replays.insert(0, replay_in(against, next(same_agent, others[0])))

    written = {html: lone_replay(replays)} if html else {}
    if svg:
        times = (
            sorted({shot.t for shots in shown.terminals for shot in shots[1:]} or {0.0})
            if at is None
            else [at]
        )
        written[svg] = svg_of([Shot(t, shown.screen_at(t)) for t in times], shown.title).encode()
    for path, content in written.items():
        write_output(path, content)
        click.echo(f"wrote {options.short_path(path)}")
    if at is not None and not svg:
        click.echo(printable(shown.screen_at(at).text.rstrip("\n")))
    elif as_text or not (written or (_has_desktop() and _opened(lone_replay(replays)))):
        click.echo("\n\n".join(map(timeline.as_text, replays)))


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a browser in the terminal, which runs no script."""
    is_local_mac = sys.platform == "darwin" and "SSH_TTY" not in os.environ
    has_display = is_local_mac or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return bool(os.environ.get("BROWSER")) or (has_display and sys.stdout.isatty())


def _opened(page: bytes) -> bool:
    write_files({(path := cache_folder() / "replay.html"): page})
    if is_open := webbrowser.open(path.as_uri()):
        click.echo(f"opened {path}")
    return is_open
