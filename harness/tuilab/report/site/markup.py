"""The documents' own Markdown as HTML, so that the two cannot disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from tuilab.report.markdown import plain
from tuilab.report.site.addresses import slug

# No HTML, so that text stays text, and no images, so that a page asks nothing of the network.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
# A reader comes for the findings, which follow this section.
_FOLDED = "Measured"


@dataclass
class Article:
    html: Markup
    sections: dict[str, str]
    """Their names, by anchor."""


@lru_cache(maxsize=16384)
def inline(markdown: str) -> Markup:
    return Markup(_PARSER.renderInline(markdown))


def fragment(markdown: str, links: Mapping[str, str]) -> Markup:
    return _rendered(_parsed(markdown, links))


def article(markdown: str, links: Mapping[str, str], quotes: Mapping[str, Markup]) -> Article:
    """A document without its title. `links` redirects addresses, and `quotes` replaces blocks of code."""
    tokens = _parsed(markdown, links)[3:]
    sections: dict[str, str] = {}
    shown: list[Token] = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag == "h2":
            name = tokens[index + 1].content
            token.attrs["id"] = anchor = slug("-".join(name.lower().split()))
            shown += [_html("</details>")] * (list(sections.values())[-1:] == [_FOLDED])
            shown += [_html('<details class="folded"><summary>')] * (name == _FOLDED)
            sections[anchor] = name
        if token.type == "table_open":
            shown += [_html('<div class="scroll">'), token]
        elif token.type == "table_close":
            shown += [token, _html("</div>")]
        elif token.type == "heading_close" and token.tag == "h2" and tokens[index - 1].content == _FOLDED:
            shown += [token, _html("</summary>")]
        elif token.type == "fence" and (quote := quotes.get(token.content.strip("\n"))):
            shown.append(_html(quote))
        else:
            shown.append(token)
    return Article(_rendered(shown), sections)


def _parsed(markdown: str, links: Mapping[str, str]) -> list[Token]:
    tokens = _PARSER.parse(markdown)
    headings: list[str] = []
    for token, following in pairwise(tokens):
        for link in (child for child in token.children or () if child.type == "link_open"):
            link.attrs["href"] = links.get(unquote(str(link.attrs["href"])), link.attrs["href"])
        # A narrow window stacks a row's entries, and then each needs its column's heading.
        if token.type == "table_open":
            headings = []
        elif token.type == "th_open":
            headings.append(_heading(following.content))
        elif token.type == "td_open":
            token.attrs["data-heading"] = headings[0]
            headings.append(headings.pop(0))
    return tokens


@lru_cache(maxsize=1024)
def _heading(markdown: str) -> str:
    return plain(markdown).replace("`", "")


def _rendered(tokens: Sequence[Token]) -> Markup:
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _html(content: str) -> Token:
    return Token("html_block", "", 0, content=str(content))
