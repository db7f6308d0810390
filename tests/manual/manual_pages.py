"""The README, the changelog and docs/, as GitHub reads them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@dataclass(frozen=True)
class Example:
    page: Path
    anchor: str
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}#{self.anchor}"


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def _with_anchors(page):
    """Each token, with the anchor of the heading above it."""
    anchor, seen = "", Counter()
    for token, following in pairwise([*_tokens(page), None]):
        if token.type == "heading_open":
            words = "".join(child.content for child in following.children)
            slug = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
            anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
        yield anchor, token


def anchors(page):
    return {anchor for anchor, _ in _with_anchors(page)}


def examples(*languages, pages=PAGES):
    return [
        Example(page, anchor, token.info, token.content)
        for page in pages
        for anchor, token in _with_anchors(page)
        if token.type == "fence" and token.info in languages
    ]


def example(name, language):
    (found,) = [one for one in examples(language) if str(one) == name]
    return found


def _inline(page):
    return [one for token in _tokens(page) for one in (token, *(token.children or ()))]


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    for token in _inline(page):
        yield from filter(None, map(token.attrGet, ("href", "src")))
        if token.type in ("html_block", "html_inline"):
            yield from re.findall(r'(?:href|src|srcset)="(.*?)"', token.content)
