import json
import os
import sys
from pathlib import Path

import click

lazy from tuilab.report.markdown import printable
lazy from tuilab.scoring import summary
lazy from tuilab.scoring.corpus import read_corpus
lazy from tuilab.scoring.detector import Detector, StreamDetector, word_map
lazy from tuilab.scoring.score import score


def _percent(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise click.BadParameter(f"write a share such as 95, 95% or 0.95, not {text!r}")
    return round(number * 100, 9) if number <= 1 and "%" not in text else number


@click.command("score")
@click.argument("detector")
@click.argument("run", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--agent", "agents", multiple=True, metavar="NAME[@RELEASE]", help="Only this agent's screens.")
@click.option("--ansi", is_flag=True, help="Give screens with their colours, as `capture-pane -e` does.")
@click.option("--stream", is_flag=True, help="Start it once: a line of JSON in, a line with a word out.")
@click.option("--map", "pairs", multiple=True, metavar="WORD=STATE", help="Translate a word that it prints.")
@click.option("--min", "least", callback=_percent, metavar="PERCENT", help="Exit 1 under this.")
@click.option(
    "--timeout", type=click.FloatRange(0, 3600, min_open=True), default=10.0, help="Seconds for each screen."
)
@click.option("--jobs", type=click.IntRange(1, 256), help="Screens at once. By default, one for each core.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    detector: str,
    run: Path | None,
    agents: tuple[str, ...],
    ansi: bool,
    stream: bool,
    pairs: tuple[str, ...],
    least: float | None,
    timeout: float,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Test your own state detector on labelled screens.

    DETECTOR is a command that prints one word: idle, busy, dialog, exited or unknown. In its arguments {}
    is a file with the screen, {title} the pane's title and {agent} the agent's name. No shell runs it.
    The screen is on its standard input too. RUN is the folder of a run, of a lab or of `frames`, in place
    of the built-in screens.

    Exit status: 1 if a dialog is called idle, if no screen is right or all get one answer, or if the score
    is under --min. With no --min, also if any screen gets no state.

    \b
    Example:
      tuilab score './my-detector {}' --agent claude --map ready=idle --min 95
    """
    program = (StreamDetector if stream else Detector)(detector, word_map(pairs), ansi=ansi, timeout=timeout)
    result = score(program, read_corpus(run, agents), 1 if stream else jobs or min(os.cpu_count() or 1, 8))
    click.echo(
        json.dumps(summary.as_json(result)) if as_json else printable("\n".join(summary.as_text(result)))
    )
    if failure := result.failure(least):
        click.echo(f"tuilab: {failure}", err=True)
        sys.exit(1)
