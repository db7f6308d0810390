"""What lets a search be skipped, or run with no time limit."""

import re

import pytest

from tuilab.states.anatomy import Anatomy


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"(a+)+$", "a" * 40 + "b"),
        (r"(?:a|a)*$", "a" * 40 + "b"),
        (r"(?:a?){40}a{40}", "a" * 40),
        (r"(?=(a*)*b)", "a" * 40),
        (r"(a*)\1*b", "a" * 40),
        (r".*.*.*.*.*.*b", "a" * 100),
        (r" * * * * * * b", " " * 100),
        (r"(?m)^\s*\s*b", "\n" * 4000),
        (r"\w*_\w*_\w*_\w*_\w*_\w*-", "_" * 100),
        (r"(?i)a*Aa*Aa*Aa*Aa*Aa*-", "a" * 100),
        (r"a{100000}b", "a" * 2**20),
    ],
    ids=lambda value: value[:20],
)
def test_a_search_that_can_take_long_is_not_called_safe(pattern, text):
    assert Anatomy(pattern).safe_length() < len(text)


@pytest.mark.parametrize("pattern", [r"^ *│ [^│]*│$", r"^(?:Yes|No)\b.*\(esc\)", r"\w"])
def test_a_usual_pattern_is_safe_on_a_wide_row(pattern):
    assert Anatomy(pattern).safe_length() >= 200


@pytest.mark.parametrize(
    ("pattern", "text", "needles"),
    [
        (r"^Yes, \w+ now", "Yes, go now", [("\nYes, ",), (" now",)]),
        (r"Run|Edit", "Edit", [("Run", "Edit")]),
        (r"^^[$#]$$", "#", [("\n$\n", "\n#\n")]),
        (r"Run|\d", "1", []),
        (r"[◐◑]x?(?:yz)*(?!no)", "◐", [("◐", "◑")]),
        (r"[^a][a-c]", "xb", []),
        (r"(?i)■ limit", "■ LIMIT", [("■ ",)]),
        (r"(?i:gpt)-", "GPT-", [("-",)]),
        (r"(?i)ⓐ", "Ⓐ", []),
    ],
)
def test_the_needles_are_in_every_match(pattern, text, needles):
    assert re.search(pattern, text) and Anatomy(pattern).needles() == needles
