import re
import socket
from pathlib import Path

import pytest

from tuilab import Screen
from tuilab.results.account import account_of
from tuilab.results.events import Claimed, EventLog, Sent
from tuilab.results.privacy import Privacy

PRIVATE = [
    *("/home/ada.l", "-home-ada-l", "ada.l", "workbench7.example", "workbench7", "ada@example.org"),
    *("sk-abcdefghijklmnop", "glpat-abcdefghijklmnop", "AKIA" + "EXAMPLE0" * 2, "eyJhbGciOiJub25l.e30.abc"),
    *("a1b2c3d4" * 5, "aB3dE/gH1j" * 4),
]


@pytest.fixture
def privacy(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada.l")
    monkeypatch.setenv("LOGNAME", "ada.l")
    monkeypatch.setattr(socket, "gethostname", lambda: "workbench7.example")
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
    text = "custom_tool_call_output gpt-6-sol v0.164.0 ~/work @openai/codex@0.164.0 --home-ada"
    text += " /usr/lib/x86/Python3/site/packages/some/module/Name"
    assert privacy.text(text) == text


def test_a_login_in_an_address_is_masked(privacy):
    assert privacy.text("http://me:word@10.0.0.1/a") == "http://xxxxxxx@10.0.0.1/a"


def test_no_piece_of_a_wrapped_secret_is_in_a_claim_or_a_failure(project):
    project.scenario("""
        import os, re

        @fact.case
        def wraps(lab):
            tui = lab.launch(size=(40, 12))
            tui.submit("Go.", reply=Say(f"Logged in with the API key    {os.environ['TOKEN']}"))
            tui.expect_text(re.compile("key +.{8}"))
            tui.expect_text("8Wv3-Lm9X", timeout=0)
    """)
    output = project.tuilab("run", "--out", "out", status=1, TOKEN="sk-proj-Zq8Wv3Lm9Xc2Bn7Kd4Hf6Js1Pa5Rt0Yu")
    written = "".join(path.read_text() for path in (project.root / "out").rglob("*") if path.is_file())
    assert "nearest row" in output and "key    xxxxxxxx" in written
    assert not [piece for piece in ("sk-proj", "Xc2Bn7") if piece in output + written]


def test_an_error_outside_the_scenario_is_masked(project):
    project.scenario()
    project.cache.mkdir()
    (project.cache / "releases").touch()
    output = project.tuilab(
        "run", "--agent", "fake@1.9.0", "--out", "out", status=3, HOME=str(project.cache.parent)
    )
    assert "Not a directory" in output and str(project.cache) not in output


@pytest.mark.parametrize(
    "spelling",
    [
        *("/Users/José Ada/x", r"/Users/José\ Ada/x", "file:///Users/Jos%C3%A9%20Ada/x", "-Users-Jos--Ada-x"),
        *("?cwd=%2FUsers%2FJos%C3%A9+Ada%2Fx", r"\/Users\/Jos\u00e9 Ada\/x", "/U/José Ada/x", "…/José Ada/x"),
        *("/Users/Jos…/x", "…sé Ada/x", "jada-fix", "fix_jada", "feature%2Fjada"),
    ],
)
def test_the_home_and_the_user_are_masked_however_they_are_spelt(monkeypatch, spelling):
    monkeypatch.setenv("HOME", "/Users/José Ada")
    monkeypatch.setenv("LOGNAME", "jada")
    for masked in (Privacy().text(spelling), Privacy().value(spelling)):
        assert not [part for part in ("Jos", "Ada", "jada") if part in masked], masked


def test_a_masked_value_still_tells_one_secret_from_another(privacy):
    one, other = privacy.value({"a": ["ada@example.org"]}), privacy.value({"a": ["bob@example.org"]})
    assert one != other and "example" not in str(one)
    assert privacy.value(one) == one
    assert re.fullmatch("<path>/x on <name ..>", privacy.value("/home/ada.l/x on workbench7"))


def test_nothing_that_a_screen_masks_is_published_beside_it(project):
    project.scenario("""
        import os

        @fact.case
        def leaks(lab):
            secret = os.environ["TOKEN"]
            tui = lab.launch(f"--key={secret}")
            with lab.step(f"with {secret}"):
                tui.type(f"{secret} for someone@example.org")
                lab.observe("seen", {"text": secret})
                lab.pause(0, secret)
                tui.expect_text(secret)
                tui.expect_text("never", timeout=0)
    """)
    options = ("--out", "out", "--junit", "out/junit.xml", "--summary", "out/summary.md")
    output = project.tuilab("run", *options, status=1, TOKEN="sk-proj-Zq8Wv3Lm9Xc2Bn7Kd4Hf6Js1Pa5Rt0Yu")
    written = "".join(path.read_text() for path in (project.root / "out").rglob("*") if path.is_file())
    assert "so far" in output
    assert not [piece for piece in ("Xc2Bn7", "someone") if piece in output + written]


@pytest.mark.parametrize("secret", PRIVATE)
@pytest.mark.parametrize("kind", ["press", "type"])
def test_nor_when_it_is_sent_key_by_key(privacy, secret, kind):
    log = EventLog(privacy)
    for event in [
        Sent("press", ["a", "Enter"]),
        *(Sent(kind, [key]) for key in secret),
        Sent("press", ["Tab"]),
    ]:
        log.add(event)
        log.add(Claimed("expect_state", ["idle"]))
    keys = [key for act in account_of(log).after if act.is_input for key in act.args]
    assert keys == ["a", "Enter", *"x" * len(secret), "Tab"]


def test_nor_is_it_by_the_name_of_a_case(project):
    project.scenario("""
        import os

        @fact.case(params={"text": [os.environ["TOKEN"], "spelt@example.org"]})
        def takes(lab, text):
            assert text in (os.environ["TOKEN"], "spelt@example.org")
    """)
    options = ("--out", "out", "--junit", "out/junit.xml")
    output = project.tuilab("run", *options, TOKEN="sk-proj-Zq8Wv3Lm9Xc2Bn7Kd4Hf6Js1Pa5Rt0Yu")
    files = [path for path in (project.root / "out").rglob("*") if path.is_file()]
    assert "takes[<private " in output and "takes[spelt@example.org]" in output
    assert "xc2bn7" not in (output + "".join(path.name + path.read_text() for path in files)).lower()
