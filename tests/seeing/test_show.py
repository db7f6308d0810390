import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from picture import chromium
from playwright.sync_api import expect
from prepare import find

from tuilab.cli.show import command
from tuilab.errors import UsageError

FLASH = "panic: </script><img src=x onerror=alert(1)>"
CAST = [
    {"version": 2, "width": 60, "height": 4, "title": "A crash"},
    [0.5, "o", "ready"],
    [2.0, "o", f"\x1b[2J\x1b[H\x1b[31m{FLASH}\x1b[m"],
    [2.1, "o", "\x1b[2J\x1b[Hgone"],
]
EVENTS = [
    {"event": "StepBegan", "t": 1.0, "name": "A key"},
    {"event": "Sent", "t": 1.1, "kind": "press", "args": ["C-c"]},
    {"event": "OfALaterTuilab", "t": 1.2},
    {"event": "Ended", "t": 3.0, "outcome": "fails", "summary": "it was killed"},
]


@pytest.fixture
def show(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in (("a.cast", CAST), ("a.events.jsonl", EVENTS)):
        (tmp_path / name).write_text("\ufeff" + "\r\n".join(map(json.dumps, lines)) + "\r\n\r\n", "utf-8")
    return lambda *words: (
        CliRunner().invoke(command, words, catch_exceptions=False, env={"BROWSER": ""}).output
    )


def test_the_timeline_has_a_message_that_showed_for_a_moment(show):
    assert [line.split(None, 2) for line in show("a.cast").splitlines()[1:7]] == [
        ["0.500", "screen", "ready"],
        ["1.000", "step", "A key"],
        ["1.100", "input", "press 'C-c'"],
        ["2.000", "screen", FLASH],
        ["2.100", "screen", "gone"],
        ["3.000", "failure", "it was killed"],
    ]
    assert show("a.cast", "--at", "2.05") == f"{FLASH}\n"


def test_a_screen_and_a_case_as_svg(show, tmp_path):
    def texts(*words):
        show("a.cast", "--svg", "a.svg", *words)
        return [one.text for one in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")]

    assert texts("--at", "2") == [FLASH]
    assert texts() == ["ready", FLASH, "gone"]


@pytest.mark.parametrize("content", [b"", b"\xff", b'{"version": 2, "width": 99999, "height": 1}'])
def test_a_damaged_cast_is_named(show, tmp_path, content):
    (tmp_path / "a.cast").write_bytes(content)
    with pytest.raises(UsageError, match=r"a\.cast is damaged"):
        show("a.cast")


@pytest.mark.skipif(not find("chromium"), reason="there is no Chromium on PATH")
def test_the_page_works_from_disk_by_keyboard(show, tmp_path):
    show("a.cast", "--html", "a.html")
    address, complaints = (tmp_path / "a.html").as_uri(), []
    with chromium() as browser:
        page = browser.new_context(offline=True).new_page()
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda one: one.url == address or complaints.append(one.url))
        page.goto(address)
        for keys, text in (
            ([], "gone"),
            (["ArrowLeft"], FLASH),
            (["["], "ready"),
            (["]"], "gone"),
            ("/pan", FLASH),
        ):
            for key in keys:
                page.keyboard.press(key)
            assert page.locator(".film pre").inner_text().strip() == text
        page.locator("[type=search]").blur()
        page.keyboard.press("Space")
        expect(page.locator("output")).to_have_text("3.00 of 3.00 s", timeout=60_000)
    assert complaints == []


@pytest.mark.soak
def test_baselines_both_sides_of_a_change_and_the_site(project):
    project.scenario()
    project.tuilab("run", "900", "--agent", "fake@1.9.0")
    project.tuilab("accept")
    project.tuilab("render", "--html", "site")
    (replay,) = (project.root / "site/replays").iterdir()
    assert replay.name in next((project.root / "site/facts").glob("900*.html")).read_text()

    assert "replay it: tuilab show 900::interrupt" in project.tuilab(
        "run", "900", "--agent", "fake@1.0.0", status=1
    )
    project.tuilab("show", "900::interrupt", "--html", "one.html")
    assert "Baseline, 1.9.0" in (project.root / "one.html").read_text()
    assert "no result of 900::other" in project.tuilab("show", "900::other", status=2)

    project.tuilab("diff", "fake@1.9.0", "fake@1.0.0", "--html", "diff.html", status=1)
    project.tuilab(
        "bisect", "900", "--from", "1.4.0", "--to", "1.5.0", "--trials", "1", "--html", "bisect.html"
    )
    for name, releases in (("diff.html", ("1.9.0", "1.0.0")), ("bisect.html", ("1.4.0", "1.5.0"))):
        assert all(f"Fake agent {release}" in (project.root / name).read_text() for release in releases)
