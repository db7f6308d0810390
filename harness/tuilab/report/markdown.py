"""Puts text into Markdown so that it stays text."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

lazy from markdown_it import MarkdownIt

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FENCED = r"^(?P<indent> {0,3})(?P<fence>```+|~~~+)[^`\n]*\n(?:(?:(?P=indent).*)?\n)*?(?P=indent)(?P=fence)$"
_SPAN = r"(?<![`\\])(?P<ticks>`+)(?!`)(?:.|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)"
_CODE = re.compile(f"{_FENCED}|{_SPAN}", re.MULTILINE)
_INLINE_MARK = re.compile(r"[\\`*\[\]~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)")
_BLOCK_MARK = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=>|#+(?: |$)|[-+](?: |$)|-[- ]+$))")
_ROW_BREAK = re.compile(r" *[\r\n]\s*")
_CONTROL_PICTURES = {number: 0x2400 + number for number in range(0x20)}


def printable(text: str) -> str:
    """Control characters as escapes, safe for a console, XML and Markdown."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    text = printable(text).replace("\n", "\\n") or " "
    padding = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{_fence(text, 1)}{padding}{text}{padding}{_fence(text, 1)}"


def quote(text: str) -> str:
    """Text from a screen or a keyboard on one line, with a sign in place of each control character."""
    return code(_ROW_BREAK.sub(" ⏎ ", text.replace("\xa0", " ")).strip(" ").translate(_CONTROL_PICTURES))


def codes(texts: Iterable[str]) -> str:
    return ", ".join(map(code, texts))


def block(text: str) -> str:
    return f"{_fence(text, 3)}text\n{printable(text)}\n{_fence(text, 3)}"


def outside_code(markdown: str, change: Callable[[str], str]) -> str:
    parts, position = [], 0
    for match in _CODE.finditer(markdown):
        # On one line, because a line that opens a block would end the span, and bare what is in it.
        kept = match[0] if match["fence"] else re.sub(r"\n *", " ", match[0])
        parts += [change(markdown[position : match.start()]), kept]
        position = match.end()
    return "".join([*parts, change(markdown[position:])])


def prose(markdown: str) -> str:
    """An author's Markdown, with no HTML and no stray backtick to pair with a later one."""
    return outside_code(
        _with_fences(printable(markdown)),
        lambda text: re.sub(r"(?<!\\)`", r"\\`", text.replace("<", "&lt;")),
    )


def _with_fences(markdown: str) -> str:
    """Indented code as fenced code, which stays code wherever the prose is put."""
    if "    " not in markdown and "\t" not in markdown:
        return markdown
    lines = markdown.split("\n")
    for token in reversed(MarkdownIt("commonmark", {"html": False}).parse(markdown)):
        if token.type == "code_block" and token.map and not token.level:
            lines[slice(*token.map)] = [block(token.content.removesuffix("\n"))]
    return "\n".join(lines)


def phrase(markdown: str) -> str:
    """A name or a reason on one line. Only its code spans are markup."""
    line = printable(" ".join(markdown.split()))
    line = outside_code(line, lambda text: _INLINE_MARK.sub(r"\\\g<0>", text).replace("<", "&lt;"))
    return _BLOCK_MARK.sub(r"\g<0>\\", line)


def value(observed: object) -> str:
    if isinstance(observed, bool):
        return "yes" if observed else "no"
    if observed is None or observed == []:
        return "none"
    if isinstance(observed, list):
        return ", ".join(map(value, observed))
    if isinstance(observed, str):
        return quote(observed) if observed else "nothing"
    return code(json.dumps(observed, ensure_ascii=False))


def plain(markdown: str) -> str:
    """A line of Markdown for a console, where only the backticks around code are kept."""
    (line,) = MarkdownIt("commonmark", {"html": False}).parseInline(markdown)
    tokens = line.children or []
    return printable(
        "".join(f"`{one.content}`" if one.type == "code_inline" else one.content for one in tokens)
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("\n", " ").replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def table_of_columns(columns: Mapping[str, Sequence[str]]) -> str:
    """By heading. A column with nothing in it is left out."""
    filled = {heading: column for heading, column in columns.items() if any(column)}
    return table(list(filled), zip(*filled.values(), strict=True))


def list_item(marker: str, body: str) -> str:
    return f"{marker} " + re.sub(r"\n(?=.)", "\n" + " " * (len(marker) + 1), body)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(list_item("-", item) for item in items)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def in_words(items: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def sentence(clause: str) -> str:
    return clause and clause[0].upper() + clause[1:] + "." * (not clause.endswith((".", "?", "!")))
