"""A screen, or a whole trace, as one SVG picture with no script, which a bug tracker will show."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate, pairwise

from tuilab.report.markdown import printable
from tuilab.report.site.replays import static
from tuilab.results.replay import Shot
from tuilab.terminal.cells import Span, spans_of
from tuilab.terminal.widths import clusters

_CELL, _LINE, _MARGIN = 8.4, 17, 12
_FONT = "14px ui-monospace,Menlo,'Cascadia Mono','DejaVu Sans Mono',Consolas,monospace"
_STYLE = f"svg{{font:{_FONT}}}text{{font-variant-ligatures:none;white-space:pre}}"
# Seconds: no frame stays longer, and the last stays just so long.
_LONGEST_STAY = 2.0
_LOOKS = {
    "bold": 'font-weight="700"',
    "faint": 'opacity=".62"',
    "italic": 'font-style="italic"',
    "underline": 'text-decoration="underline"',
}


def svg_of(shots: Sequence[Shot], title: str) -> str:
    """Several shots play in a loop. Where nothing may move, the last one shows."""
    colours = dict(re.findall(r"--([\w-]+): (#\w+)", static("screen.css")))
    columns, lines = (max((shot.screen.size or (1, 1))[side] for shot in shots) for side in (0, 1))
    width, height = round(columns * _CELL) + 2 * _MARGIN, lines * _LINE + 2 * _MARGIN
    size = f'width="{width}" height="{height}"'
    rows: dict[str, int] = {}
    frames = []
    for index, shot in enumerate(shots, 1 - len(shots)):
        filled = [(number, row) for number, row in enumerate(shot.screen.ansi.split("\n")) if row]
        uses = (f'<use href="#r{rows.setdefault(row, len(rows))}" y="{y * _LINE}"/>' for y, row in filled)
        frames.append(f'<g transform="translate({_MARGIN} {_MARGIN + index * height})">{"".join(uses)}</g>')
    drawn = (
        f'<g id="r{number}">{"".join(_row(spans_of(row)[0], colours))}</g>' for row, number in rows.items()
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" role="img">',
            f"<title>{escape(printable(title))}</title>",
            f"<style>{_STYLE}{_motion(shots, height)}</style>",
            f'<rect {size} rx="8" fill="{colours["screen"]}"/>',
            f"<defs>{''.join(drawn)}</defs>",
            f'<svg {size}><g id="film">{"".join(frames)}</g></svg>',
            "</svg>\n",
        ]
    )


def _motion(shots: Sequence[Shot], height: int) -> str:
    if len(shots) == 1:
        return ""
    starts = list(accumulate((min(b.t - a.t, _LONGEST_STAY) for a, b in pairwise(shots)), initial=0.0))
    total = starts[-1] + _LONGEST_STAY
    keys = "".join(
        f"{100 * start / total:.4f}%{{transform:translateY({(len(shots) - index) * height}px)}}"
        for index, start in enumerate(starts, 1)
    )
    playing = f"#film{{animation:film {total:.3f}s step-end infinite}}"
    return f"@keyframes film{{{keys}}}@media (prefers-reduced-motion:no-preference){{{playing}}}"


def _row(spans: list[Span], colours: dict[str, str]) -> Iterator[str]:
    column = 0
    for text, style in spans:
        ink = colours.get(style.fg, style.fg) if style.fg != "default" else colours["screen-text"]
        ground = colours.get(style.bg, style.bg) if style.bg != "default" else colours["screen"]
        if style.reverse:
            ink, ground = ground, ink
        cells = list(clusters(printable(text)))
        if ground != colours["screen"]:
            across = sum(width for _, width in cells) * _CELL
            yield f'<rect x="{column * _CELL:.1f}" width="{across:.1f}" height="{_LINE}" fill="{ground}"/>'
        looks = "".join(f" {look}" for name, look in _LOOKS.items() if getattr(style, name))
        # Each run is pinned to its cells, since the reader's font may have other widths.
        for run, width in _runs(cells):
            if run.strip() and not style.hidden:
                place = f'x="{column * _CELL:.1f}" y="{_LINE - 4}" textLength="{width * _CELL:.1f}"'
                yield f'<text {place} fill="{ink}"{looks}>{escape(run)}</text>'
            column += width


def _runs(cells: list[tuple[str, int]]) -> list[tuple[str, int]]:
    runs: list[tuple[str, int]] = []
    for cluster, width in cells:
        if runs and (runs[-1][0][-1] == cluster or (runs[-1][0] + cluster).isascii()):
            runs[-1] = (runs[-1][0] + cluster, runs[-1][1] + width)
        else:
            runs.append((cluster, width))
    return runs
