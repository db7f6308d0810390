"""Patterns for private text: secrets, the home path, and the names of this machine and its user."""

import getpass
import json
import os
import re
import socket
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_EMAIL = r"[\w.+-]{1,64}(?:@|%40)[\w-]{1,63}(?:\.[\w-]{1,63})*\.[A-Za-z]{2,}"
_TOKENS = (
    r"\b(?:sk|pk|gh[pousr]|glpat|xox[abp])[-_][\w-]{12,}|\bA[KS]IA[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w.-]+",
    r"\b(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[A-Za-z0-9_-]{32,}",
    # Base64. A path with as many slashes seldom has capitals and digits too.
    r"(?<![\w/.+-])(?!/)(?=[\w/+]*\d)(?=[\w/+]*[A-Z])(?=[\w/+]*[a-z])[A-Za-z0-9/+]{40,}",
)
_LOGIN_IN_URL = r"(?<=://)[^/\s@]+(?=@)"
# Compiled at import, so that the workers, which are forked, do not each do it.
SECRETS = [re.compile(one) for one in (_LOGIN_IN_URL, _EMAIL, *_TOKENS)]
_WORD_START, _WORD_END = r"(?:(?<![^\W_])|(?<=%[0-9A-Fa-f]{2}))", r"(?![^\W_])"
_ELLIPSIS = r"(?:…|\.\.\.)"

Patterns = list[re.Pattern[str]]


def private_patterns() -> Patterns:
    home, names = own_patterns()
    return [*home, *SECRETS, *names]


def own_patterns() -> tuple[Patterns, Patterns]:
    """Those for the home path, and those for the names of the user and the host."""
    return _own_patterns(str(Path.home()), _user(), socket.gethostname())


def own_address() -> re.Pattern[str]:
    """`user@host`, as in a shell's prompt. It may look like an e-mail address."""
    return re.compile(rf"(?<![\w.+-]){re.escape(_user())}@{re.escape(socket.gethostname())}(?![\w.-])")


@cache
def _own_patterns(home: str, user: str, host: str) -> tuple[Patterns, Patterns]:
    first_label = re.match(r"[A-Za-z][^.]{2,}", host)
    names = dict.fromkeys(filter(None, [host, first_label[0] if first_label else "", user, Path(home).name]))
    # A path that was shortened keeps one end of a name.
    cut = [pattern for name in dict.fromkeys([user, Path(home).name]) for pattern in _cut_short(name)]
    words = [f"(?<!<){_WORD_START}{_spellings(name)}{_WORD_END}" for name in names]
    paths = [rf"(?<![\w-]){_spellings(home)}{_WORD_END}|{re.escape(home)}"] if home != "/" else []
    return list(map(re.compile, paths)), list(map(re.compile, [*words, *cut]))


def _spellings(text: str) -> str:
    """As a shell, a URL or JSON writes it, and as agents name a project's folder: a dash for each mark."""

    def forms(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        in_url = "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogateescape"))
        quoted = ["'\\''", "'\"'\"'"] if character == "'" else ["+"] if character == " " else []
        spelt = [f"\\{character}", json.dumps(character)[1:-1], in_url, in_url.lower(), *quoted, character]
        return f"(?:{'|'.join(map(re.escape, dict.fromkeys([*spelt, '-'])))})"

    return "".join(map(forms, text))


def _cut_short(name: str) -> Iterator[str]:
    if lengths := range(len(name) - 1, 2, -1):
        yield f"(?<=/)(?:{'|'.join(re.escape(name[:length]) for length in lengths)})(?={_ELLIPSIS})"
        yield rf"(?:(?<=…)|(?<=\.\.\.))(?:{'|'.join(re.escape(name[-length:]) for length in lengths)})(?=/)"


def _user() -> str:
    return _user_given(os.getuid(), *map(os.environ.get, ("LOGNAME", "USER", "LNAME", "USERNAME")))


@cache
def _user_given(*_: object) -> str:
    """The arguments are all that the answer depends on. The system's list of users may be slow to ask."""
    try:
        return getpass.getuser()
    except KeyError, OSError:
        return ""
