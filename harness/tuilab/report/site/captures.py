"""A captured screen as HTML, in its own colours."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache

from markupsafe import Markup, escape

from tuilab.report.alignment import aligned
from tuilab.report.markdown import printable
from tuilab.results.steps import Capture, LabelledScreen
from tuilab.terminal.cells import PLAIN, Span, Style
from tuilab.terminal.widths import clusters

_ATTRIBUTES = ("bold", "faint", "italic", "underline", "strike", "overline", "hidden")
_COLOUR = re.compile(r"(#[0-9a-f]{6})|(bright)?(black|red|green|yellow|blue|magenta|cyan|white)")
# A browser takes any other character from a font of another width, which would shift the row.
_IN_EVERY_MONOSPACE_FONT = re.compile(r"[ -~·•…─│═║█▀▄]*")


def screen_html(capture: Capture, rows: slice = slice(None), marked: Container[int] = ()) -> Markup:
    """The empty rows at the bottom are left out."""
    lines = list(enumerate(_rows_html(capture.ansi, capture.size)))[rows]
    while lines and not lines[-1][1]:
        lines.pop()
    body = "\n".join(f"<mark>{line}</mark>" if number in marked else line for number, line in lines)
    # A browser drops one newline after <pre>.
    return Markup(f'<div class="screen"><pre style="--columns:{capture.size[0]:d}">\n{body}</pre></div>')


@lru_cache(maxsize=4096)
def _rows_html(ansi: str, size: tuple[int, int]) -> list[str]:
    return [row_html(row) for row in Capture(ansi, size).screen.spans()]


def rows_not_in(capture: Capture, other: Capture | None) -> set[int]:
    """The rows that set it apart."""
    if other is None:
        return set()
    pairs = aligned(capture.screen.text, other.screen.text, capture.volatile + other.volatile)
    rows = capture.screen.rows
    return {pair.left for pair in pairs if pair.differs and pair.left is not None and rows[pair.left]}


def quotes(screens: Iterable[LabelledScreen]) -> dict[str, Markup]:
    """The excerpts that a document quotes, in colour."""
    return {
        screen.excerpt: screen_html(screen.capture, rows)
        for screen in screens
        if screen.excerpt and (rows := _rows_of_excerpt(screen.capture, screen.excerpt))
    }


def _rows_of_excerpt(capture: Capture, excerpt: str) -> slice | None:
    wanted = [row.strip() for row in excerpt.split("\n") if row.strip()]
    filled = [(number, row.strip()) for number, row in enumerate(capture.screen.rows) if row.strip()]
    found = filled[-len(wanted) :]
    return slice(found[0][0], None) if wanted and [row for _, row in found] == wanted else None


def row_html(spans: list[Span]) -> str:
    html = "".join([_span(text, style) for text, style in spans])
    return html.rstrip(" ")


@lru_cache(maxsize=16384)
def _span(text: str, style: Style) -> str:
    text = printable(text)
    html = str(escape(text)) if _IN_EVERY_MONOSPACE_FONT.fullmatch(text) else _in_cells(text)
    shows_blanks = style.bg != "default" or style.reverse or style.underline
    if style == PLAIN or not (text.strip() or shows_blanks):
        return html
    colours = [_css_colour(style.fg), _css_colour(style.bg)]
    if style.reverse:
        colours = [colours[1] or "var(--screen)", colours[0] or "var(--screen-text)"]
    css = ";".join(f"{name}:{one}" for name, one in zip(("--ink", "background"), colours, strict=True) if one)
    classes = " ".join(name for name in _ATTRIBUTES if getattr(style, name))
    attributes = f' class="{classes}"' * bool(classes) + f' style="{css}"' * bool(css)
    return f"<span{attributes}>{html}</span>"


def _in_cells(text: str) -> str:
    return "".join(
        str(escape(cluster))
        if _IN_EVERY_MONOSPACE_FONT.fullmatch(cluster)
        else f'<i class="w{width}">{escape(cluster)}</i>'
        for cluster, width in clusters(text)
    )


def _css_colour(colour: str) -> str:
    known = _COLOUR.fullmatch(colour)
    return "" if not known else known[1] or f"var(--{colour})"
