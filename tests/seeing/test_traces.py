import json
from pathlib import Path

import pyte
import pytest

from tuilab.results import events, film, trace
from tuilab.results.privacy import Privacy
from tuilab.terminal import tape as tapes
from tuilab.terminal.screen import Screen

TOKEN = "sk-abcdefghij0123456789"


def played(cast):
    """The text of each frame, as a player that knows nothing of tuilab shows it."""
    header, *lines = map(json.loads, cast.splitlines())
    assert header["version"] == 2
    screen = pyte.Screen(header["width"], header["height"])
    stream, frames = pyte.Stream(screen), []
    for _, code, data in lines:
        if code == "r":
            screen.resize(*map(int, reversed(data.split("x"))))
        else:
            stream.feed(data)
            frames.append("\n".join(row.rstrip() for row in screen.display).rstrip())
    return frames


@pytest.fixture
def traced(monkeypatch):
    """The trace of output that comes in these pieces, `gap` seconds apart."""

    def make(*pieces, size=(40, 5), gap=0.1, failure="", log=None):
        log, tape = log or events.EventLog(Privacy()), tapes.Tape(size)
        times = (log.started + gap * index for index in range(len(pieces)))
        with monkeypatch.context() as patch:
            patch.setattr(tapes, "time", type("Clock", (), {"monotonic": lambda: next(times)}))
            for piece in pieces:
                tape.write(piece.encode())
        return trace.trace_of("A test", log, [tape], events.Ended("fails" if failure else "holds", failure))

    return make


def test_a_frame_that_is_half_drawn_is_in_no_cast(traced):
    made = traced("old", "\x1b[?2026h\x1b[H\x1b[2Jhalf", " and half\x1b[?2026l")
    assert played(made.casts[0]) == ["old", "half and half"]


def test_a_message_that_was_read_together_with_its_wipe_has_a_frame(traced):
    assert played(traced("\x1b[?1049hpanic!\x1b[?1049lbye").casts[0])[-2:] == ["panic!", "bye"]


@pytest.mark.parametrize(
    "pieces",
    [
        [f"key {TOKEN}"],
        ["key sk-abc\x1b[31mdefghij\x1b[m0123456789"],
        ["." * 29 + f" {TOKEN}"],
        ["key ", *TOKEN],
        [f"\x1b]2;{TOKEN}\x07"],
        [f"\x1b]8;;https://example.com/{TOKEN}\x07link\x1b]8;;\x07"],
        [f"{TOKEN}\r\n" + "\r\n" * 20],
    ],
    ids=["plain", "coloured", "wrapped", "typed", "title", "link", "scrollback"],
)
def test_no_part_of_a_secret_is_in_a_trace(traced, pieces):
    made = traced(*pieces, failure="It failed")
    written = made.casts[0] + made.events
    assert "sk-" not in written and "0123" not in written
    assert "xxxxxxxxxx" in written or "link" in written


def test_a_frame_is_masked_as_a_saved_screen_is(traced):
    rows = [f"at {Path.home()}/a", "│ " + "." * 27 + " someone@ │", "│ example.com and more", "日本 " + TOKEN]
    saved = Privacy().screen(Screen("\n".join(rows), size=(40, 5))).text
    assert "example" not in saved
    assert played(traced("\r\n".join(rows)).casts[0])[-1] == saved


def test_a_flood_is_cut_in_the_middle_and_says_so(traced):
    line = "\x1b[31m" + "flood " * 6 + "%d\x1b[m\r\n"
    flood = ["".join(line % (block * 1000 + row) for row in range(1000)) for block in range(200)]
    made = traced("the start\r\n", *flood, "the end", failure="It failed")
    frames = played(made.casts[0])
    assert frames[0] == "the start" and frames[-1].endswith("the end")
    assert len(made.casts[0] + made.events) < 200_000
    assert "bytes of output" in made.events


def test_of_too_many_frames_the_last_are_kept(traced, monkeypatch):
    monkeypatch.setattr(film, "MOST_FRAMES", 20)
    frames = played(traced(*(f"\r{count}" for count in range(500))).casts[0])
    assert len(frames) == 20 and frames[-3:] == ["497", "498", "499"]


def test_a_flood_of_events_is_bounded(traced):
    log = events.EventLog(Privacy())
    for _ in range(trace.MOST_EVENTS + 10):
        log.add(events.Recorded("line"))
    log.add(events.Observed("large", "a " * trace.LONGEST_EVENT))
    lines = traced("text", log=log).events.splitlines()
    assert len(lines) == trace.MOST_EVENTS + 2
    assert [json.loads(line)["what"] for line in lines if "LeftOut" in line] == [
        "11 events",
        "one event, Observed",
    ]


def test_cases_that_a_file_system_would_confuse_get_their_own_names():
    names = {trace.cast_name(one) for one in ("a[C-c]", "a[c-c]", "a[c c]", "a-c-c", "../a-c-c")}
    assert len(names) == 5 and {str(Path(name).parent) for name in names} == {"traces"}


CRASH = """
@fact.case()
def crash(lab):
    '''It crashes.'''
    tui = lab.launch()
    with lab.step("A key"):
        tui.type("abc")
        tui.expect_text("> abc", echo=True)
        tui.resize(60, 20)
        tui.expect_text("never", timeout=0)

@fact.case()
def fine(lab):
    '''It starts.'''
    lab.launch().expect_state("idle")
"""


def test_each_case_leaves_a_trace_that_reports_name_and_the_book_lacks(project):
    project.scenario(CRASH)
    reports = ("--out", "out", "--junit", "junit.xml", "--summary", "summary.md")
    results = project.results("900", "--agent", "fake@1.0.0", *reports, status=1)

    name = "traces/900-crash-fake-1.0.0.cast"
    assert results["crash"]["trace"] == name
    for report in ("junit.xml", "summary.md"):
        assert f"trace: {name}" in (project.root / report).read_text()
    cast = project.root / "out" / name
    assert any("> abc" in frame for frame in played(cast.read_text()))
    logged = [json.loads(line) for line in trace.events_of(cast).read_text().splitlines()]
    assert {"StepBegan", "Sent", "Claimed", "TruthChanged", "StateSeen"} <= {one["event"] for one in logged}
    assert not any(one.get("state") == "exited" for one in logged)
    assert logged[-1]["summary"].startswith('expected text "never"')
    assert played((project.root / "out" / results["fine"]["trace"]).read_text())

    project.tuilab("accept", "out", "--differs", "It lacks the word")
    assert project.record() and not any(b"trace" in content for content in project.record().values())
    project.tuilab("run", "900::fine", "--agent", "fake@1.0.0", "--out", "out")
    assert not cast.exists()
