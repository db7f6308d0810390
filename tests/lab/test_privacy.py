import socket
from pathlib import Path

import pytest

from tuilab import Screen
from tuilab.lab.privacy import Privacy

PRIVATE = ["/home/ada.l", "ada.l", "workbench7", "ada@example.org", "sk-abcdefghijklmnop", "a1b2c3d4" * 5]


@pytest.fixture
def privacy(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada.l")
    monkeypatch.setenv("LOGNAME", "ada.l")
    monkeypatch.setattr(socket, "gethostname", lambda: "workbench7")
    return Privacy([Path("/tmp/case")], [r"\d+s"])


@pytest.mark.parametrize("secret", PRIVATE)
def test_private_text_is_masked_at_the_same_width(privacy, secret):
    capture = privacy.capture(Screen(f"a \x1b[31m{secret}\x1b[m b", title=secret, size=(80, 1)))
    assert capture.screen.text == f"a {'x' * len(secret)} b"
    assert capture.title == privacy.text(secret) == "x" * len(secret)


@pytest.mark.parametrize("secret", PRIVATE)
def test_also_where_it_wraps(privacy, secret):
    line = f"{' ' * 17}{secret}"
    rows = [line[start : start + 20] for start in range(0, len(line), 20)]
    masked = privacy.capture(Screen("\n".join(rows), size=(20, len(rows)))).screen.text
    assert "".join(masked.split()) == "x" * len(secret)


def test_ordinary_text_stays(privacy):
    text = "custom_tool_call_output gpt-6-sol v0.164.0 ~/work @openai/codex@0.164.0"
    assert privacy.text(text) == text
