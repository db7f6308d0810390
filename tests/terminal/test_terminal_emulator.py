"""The emulator of `pty`, against tmux and against itself."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from terminal_support import python

from tuilab.terminal.emulator import Emulator
from tuilab.terminal.scanner import OutputScanner
from tuilab.terminal.terminal import Terminal

SIZE = (12, 6)
PAINTER = """
    out("ready")
    while True:
        out(b"".join(iter(key, b"\\0")))
"""
FRESH = "\x1b[?1049l\x1bc\x1b7\x1b[3J"


def seeded(examples):
    return settings(derandomize=True, deadline=None, database=None, max_examples=examples)


def csi(finals, most=7):
    numbers = st.sampled_from(["", *map(str, range(most + 1))])
    return st.builds("\x1b[{}{}".format, numbers, st.sampled_from(finals))


ascii_text = st.text("abc xyz", min_size=1, max_size=15)
styles = st.sampled_from(["", "1", "2", "4:3", "7", "22", "31", "44", "38;5;196", "48:2::1:2:3", "58;5;1"])
styles = styles.map("\x1b[{}m".format)
unseen = st.sampled_from(
    [
        *("\x1b[>1u", "\x1b[<u", "\x1b[=1;1u", "\x1b[>4;2m", "\x1b[2 q", "\x1b[?2026h\x1b[?2026l", "\x1b="),
        *("\x1bPzz\x1b\\", "\x1b^hidden\x1b\\", "\x1b]8;;a\x1b\\\x1b]8;;\x07", "\x1b]133;A\x07", "\x07"),
    ]
)
moves = (
    csi("ABCDEFGd`Z")
    | st.builds("\x1b[{};{}H".format, st.integers(0, 7), st.integers(0, 13))
    | st.sampled_from(["\r", "\n", "\r\n", "\x1bM", "\x1bD", "\x1bE", "\x1b7", "\x1b8", "\x1b[s", "\x1b[u"])
)
# tmux itself is inconsistent where a count reaches past the edge, so these start from the left.
edits = (
    csi("KJ", 2)
    | csi("XST")
    | csi("@P", 3).map("\x1b[3G{}".format)
    | csi("LM", 2).map("\x1b[r\x1b[2H{}".format)
    | st.builds("\x1b[{};{}r".format, st.integers(1, 6), st.integers(1, 7))
    | st.sampled_from(["\x1b[?1049h", "\x1b[?1049h\r\x1b[?1049l", "\x1b(0lqk\x1b(B", "\rx\x1b[3b", "\rab\b"])
)
clusters = st.sampled_from(["日", "é", "e\u0301", "🙂", "─", "\r\n\t"])
drawings = st.lists(ascii_text | styles | unseen | moves | edits, max_size=25) | st.lists(
    ascii_text | styles | clusters | st.just("\r\n"), max_size=25
)


@pytest.fixture(scope="module")
def in_tmux():
    numbers = itertools.count()
    with Terminal(python(PAINTER), size=SIZE, timeout=20) as terminal:
        terminal.expect_text("ready")

        def in_tmux(drawing):
            title = str(next(numbers))
            terminal.type(f"{FRESH}{drawing}\x1b]2;{title}\x07\0")
            return terminal.wait_for(lambda screen: screen.title == title and screen, "the drawing")

        yield in_tmux


def emulated(*pieces, size=SIZE):
    emulator = Emulator(size)
    for piece in pieces:
        emulator.feed(piece if isinstance(piece, bytes) else piece.encode())
        emulator.screen()
    return emulator


def marks(screen):
    """Before 3.4 tmux captures no colour of a cell that was only erased."""
    return [[(cell.text, cell.style) if cell.text != " " else None for cell in row] for row in screen.cells]


def check_against(in_tmux, parts):
    drawing = "".join(parts)
    ours, theirs = emulated(drawing).screen(), in_tmux(drawing)
    assert (ours.rows, ours.cursor, ours.modes) == (theirs.rows, theirs.cursor, theirs.modes)
    assert marks(ours) == marks(theirs)


@seeded(150)
@given(drawings)
def test_it_draws_what_tmux_draws(in_tmux, parts):
    check_against(in_tmux, parts)


@pytest.mark.soak
@seeded(4000)
@given(drawings)
def test_it_draws_what_tmux_draws_in_many_more_cases(in_tmux, parts):
    check_against(in_tmux, parts)


@seeded(40)
@given(st.lists(ascii_text | st.sampled_from(["日", "\r\n-"]), max_size=12))
def test_it_wraps_where_tmux_does(in_tmux, parts):
    assert emulated(*parts).screen().unwrapped == in_tmux("".join(parts)).unwrapped


@seeded(60)
@given(drawings)
def test_output_may_be_split_at_any_byte(parts):
    data = "".join([*parts, "\x1bPtmux;\x1b\x1b]9;é\x07\x1b\\\x1b]2;é\x1b\\"]).encode()
    pieces = [bytes([byte]) for byte in data]
    assert emulated(*pieces).screen() == emulated(data).screen()
    scanner = OutputScanner("token")
    for piece in pieces:
        scanner.feed(piece)
    assert scanner.modes == emulated(data).screen().modes
    assert scanner.notices.bells == parts.count("\x07")
    assert [one.body for _, one in scanner.notices.notifications()] == ["é"]


@seeded(25)
@given(drawings, st.lists(st.lists(ascii_text | styles | clusters, max_size=3), min_size=22, max_size=30))
def test_skipping_a_flood_changes_nothing(before, lines):
    pieces = [*before, *("".join(line) + "\r\n" for line in lines), "end"]
    skipped, drawn = emulated("".join(pieces)), emulated(*pieces)
    assert (skipped.screen(), skipped.history()) == (drawn.screen(), drawn.history())


def test_a_flood_is_not_drawn(monkeypatch):
    emulator, drawn = Emulator((80, 24)), []
    draw = emulator._grid.draw
    monkeypatch.setattr(emulator._grid, "draw", lambda text: drawn.append(text) or draw(text))
    emulator.feed(b"".join(b"\x1b[32m%d\x1b[m\r\n" % number for number in range(20_000)))
    assert emulator.history().split()[-9000:] == [str(number) for number in range(11_000, 20_000)]
    assert len(drawn) < 100


@seeded(100)
@given(st.lists(drawings.map("".join).map(str.encode) | st.binary() | st.tuples(*[st.integers(1, 14)] * 2)))
def test_no_output_or_size_breaks_it(steps):
    emulator = Emulator(SIZE)
    for step in steps:
        emulator.feed(step) if isinstance(step, bytes) else emulator.resize(*step)
    screen = emulator.screen(whole=False)
    assert [len(row) for row in screen.cells] == [screen.size[0]] * screen.size[1]


@pytest.mark.parametrize("cluster", ["⚠\ufe0f", "👨\u200d👩\u200d👧", "e\u0301"])
def test_a_cluster_stays_whole_across_writes(cluster):
    screen = emulated(*cluster, "x").screen()
    assert (screen.rows[0], screen.cells[0][0].text) == (f"{cluster}x", cluster)


def test_half_of_a_wide_character_is_a_space():
    assert emulated("日本語\x1b[2Gx\x1b[5Gy").screen().rows[0] == " x本y"


def test_frames_that_follow_each_other_at_once_are_each_seen_whole():
    emulator = emulated("\x1b[?2026h")
    for number in range(3):
        emulator.feed(f"\r{number} {number}\x1b[?2026l\x1b[?2026h\rhalf".encode())
        assert emulator.screen().rows[0].startswith(f"{number} {number}")


def test_a_resize_wraps_the_main_screen_anew():
    emulator = emulated("0123456789abcde\r\nlast", "\x1b[?1049h")
    emulator.resize(8, 6)
    emulator.feed(b"\x1b[?1049l!")
    assert emulator.screen().rows[:3] == ["01234567", "89abcde", "last!"]
    emulator.resize(20, 1)
    assert emulator.history() == "0123456789abcde\nlast!"


def test_a_string_without_end_takes_no_more_memory():
    emulator = emulated("\x1b]2;", *["x" * 200_000] * 8, "\x07after")
    assert (emulator.screen().title, emulator.screen().rows[0]) == ("", "after")
