"""Screen: text, cells, styles and masks, on their own and on each terminal."""

import itertools
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from terminal_support import python

from tuilab.errors import ExpectationFailed, UsageError
from tuilab.terminal.cells import Style
from tuilab.terminal.screen import Screen
from tuilab.terminal.terminal import Terminal

PAINTER = """
    out("ready")
    while True:
        drawing = b"".join(iter(key, b"\\0"))
        out(b"\\x1b[m" + CLEAR.encode() + drawing)
"""


@pytest.fixture(scope="module")
def paint(kind):
    """Has the terminal draw a string, and gives the screen."""
    numbers = itertools.count()
    with Terminal(python(PAINTER), size=(100, 4), timeout=20, terminal=kind) as terminal:
        terminal.expect_text("ready")

        def paint(drawing):
            title = str(next(numbers))
            terminal.type(f"{drawing}\x1b]2;{title}\x07\0")
            return terminal.wait_for(lambda screen: screen.title == title and screen, "the drawing")

        yield paint


STYLES = {
    "0": {},
    "1": {"bold": True},
    "2": {"faint": True},
    "1;2": {"bold": True, "faint": True},
    "1;2;22": {},
    "3": {"italic": True},
    "4": {"underline": True},
    "4:3": {"underline": True},
    "4:2;58;2;1;3;7": {"underline": True},
    "4;58;5;1": {"underline": True},
    "5": {"blink": True},
    "7": {"reverse": True},
    "8": {"hidden": True},
    "9": {"strike": True},
    "53": {"overline": True},
    "33;44": {"fg": "yellow", "bg": "blue"},
    "93;105": {"fg": "brightyellow", "bg": "brightmagenta"},
    "38;5;196": {"fg": "#ff0000"},
    "38:2::1:2:3": {"fg": "#010203"},
    "48;2;0;0;0;1": {"bg": "#000000", "bold": True},
}


@pytest.mark.parametrize("sgr", STYLES)
def test_a_style_is_read_from_a_terminal_and_from_a_file(paint, sgr):
    drawing = f"a\x1b[{sgr}mb\x1b[mc"
    for screen in (paint(drawing), Screen(drawing)):
        assert screen.rows[0] == "abc"
        assert [cell.style for cell in screen.cells[0][:3]] == [Style(), Style(**STYLES[sgr]), Style()]


words = st.lists(st.sampled_from([*"ab[m;%\\ é日─", "e\u0301", "🙂"]), min_size=1, max_size=4).map("".join)


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(
    st.lists(st.lists(st.tuples(words, st.sampled_from(list(STYLES))), max_size=6), min_size=1, max_size=4)
)
def test_screen_agrees_with_the_terminal_on_random_styled_text(paint, rows):
    screen = paint("\r\n".join("".join(f"\x1b[0;{sgr}m{word}" for word, sgr in row) + "$" for row in rows))
    for row, spans, text in zip(rows, screen.spans(), screen.rows, strict=False):
        assert text == "".join(word for word, _ in row) + "$"
        found = [(character, style) for run, style in spans for character in run]
        assert found[:-1] == [(character, Style(**STYLES[sgr])) for word, sgr in row for character in word]
    column, row = screen.cursor
    assert screen.cells[row][column - 1].text == "$"
    assert {len(cells) for cells in screen.cells} == {100}


@pytest.mark.parametrize("cluster", ["⚠\ufe0f", "👨\u200d👩\u200d👧", "e\u0301", "日"])
def test_a_cluster_is_one_cell_and_the_text_after_it_stays(paint, cluster):
    screen = paint(f"{cluster} \x1b[1mafter")
    assert screen.rows[0].replace("\u200d", "") == f"{cluster} after".replace("\u200d", "")
    assert screen.style_of("after").bold
    assert Screen(f"{cluster}x").cells[0][0].text == cluster


def test_line_drawing_is_mapped_across_styles_and_rows(paint):
    assert paint("\x1b(0lq\x1b[31mqk\r\nmqqj\x1b(B lqk").rows[:2] == ["┌──┐", "└──┘ lqk"]


def test_a_wait_for_text_sees_lines_and_not_their_letters(start):
    start("out('\\x1b(0lqk\\x1b(B'); key()").expect_text("┌─┐")


def test_tabs_and_links_are_plain_text(paint):
    drawing = "日\tb \x1b]8;;http://127.0.0.1/\x1b\\link\x1b]8;;\x1b\\"
    assert paint(drawing).rows[0] == Screen(drawing).text == "日      b link"


def test_a_tab_ends_at_the_next_stop_or_the_last_column(paint):
    assert paint("a" * 97 + "\tb").rows[0] == "a" * 97 + "  b"
    assert paint("\x1b[4G\x1bH\ra\tb\tc").rows[0] == "a  b    c"
    paint("\x1b[4G\x1b[g")
    assert Screen("\t" * 100_000 + "a").text == " " * 800_000 + "a"


def test_a_title_keeps_its_backslashes(start):
    terminal = start(r"out('\x1b]2;C:\\a\\\\b\x07'); key()")
    assert terminal.wait_for(lambda screen: screen.title, "a title") == r"C:\a\\b"


def test_spaces_that_end_a_row_are_kept_if_they_can_be_seen(paint):
    spans = paint("a   \r\n\x1b[41m    \r\n  ").spans()
    assert spans[:3] == [[("a", Style())], [("    ", Style(bg="red"))], [("  ", Style(bg="red"))]]


@pytest.mark.parametrize("wrapping", ["{}", "\x1bPtmux;{}\x1b\\"])
def test_a_cell_knows_its_link(paint, wrapping):
    def link(address):
        sequence = f"\x1b]8;id=1;{address}\x07"
        return wrapping.format(sequence if wrapping == "{}" else "\x1b" + sequence)

    screen = paint(f"docs {link('http://127.0.0.1/a;b')}日\x1b[1mocs{link('')} docs")
    assert [cell.link for cell in screen.cells[0][:15]] == [""] * 5 + ["http://127.0.0.1/a;b"] * 5 + [""] * 5
    assert screen.cells[0][7].style.bold


def test_places_and_styles_follow_a_wrap(paint):
    screen = paint("日" * 49 + "\x1b[1ma bc")
    assert screen.wraps == (0,)
    assert screen.places("a bc") == [[(98, 0), (0, 1), (1, 1)]]
    assert screen.style_of("a bc").bold


def test_a_file_with_crlf_or_a_bom_reads_the_same():
    assert Screen("\ufeffa \r\n\r\n\x1b[1mb\r\n").rows == Screen("a\n\nb").rows == ["a", "", "b"]


def test_a_style_carries_over_to_the_next_row():
    assert Screen("a\x1b[2mb\nc\x1b[0md").spans()[1] == [("c", Style(faint=True)), ("d", Style())]


def test_the_style_of_text_that_is_not_shown_is_a_failure():
    with pytest.raises(ExpectationFailed, match="'b'"):
        Screen("a").style_of("b")


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"\x1b[];:m0\x0e\x0f\n\r\t a日\u200d\x07", "\x1b[", "38", "2", "5", "999"])))
def test_no_capture_is_too_broken_to_read(parts):
    screen = Screen("".join(parts))
    assert len(screen.cells) == len(screen.rows)
    assert "\x1b" not in screen.text
    assert "a" not in screen.masked(["a"]).text


def test_a_screen_is_a_value():
    screen = Screen("a", "title", (3, 1), (1, 0))
    assert {pickle.loads(pickle.dumps(screen))} == {screen} != {Screen("a")}
    with pytest.raises(AttributeError):
        screen.title = "other"


def test_reading_text_imports_nothing_heavy():
    source = "import sys; from tuilab.terminal.screen import Screen; Screen('a').text; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert not {"psutil", "pyte", "subprocess", "dataclasses", "wcwidth"} & set(loaded)


def test_a_mask_keeps_width_and_colours():
    screen = Screen("id \x1b[31m日1\x1b[32m2\x1b[m end\n", title="id 7").masked([r"id (\S+)"])
    assert screen.ansi == "id \x1b[31mxxx\x1b[32mx\x1b[m end\n"
    assert screen.title == "id x"


@pytest.mark.parametrize(
    ("pattern", "shown", "masked"),
    [
        (r"sk-\w{9}", "key: sk-ab\ncdefghi ok", "key: xxxxx\nxxxxxxx ok"),
        (r"sk-\w+", "key: sk-ab\ncdefghijkl\nm ok", "key: xxxxx\nxxxxxxxxxx\nx ok"),
        (r"sk-\w{6}", "│ a sk-a │\n│ bcdef  │", "│ a xxxx │\n│ xxxxx  │"),
        (r"two words", "it has two\nwords", "it has xxx\nxxxxx"),
        (r"sk-\w+", "sk-a\nnext", "xxxx\nnext"),
        (r"(?m)^\d+$", "1234567890\n12", "xxxxxxxxxx\nxx"),
        (r"a(b)?", "a ab", "a ax"),
    ],
)
def test_a_mask_follows_a_wrap_and_nothing_else(pattern, shown, masked):
    assert Screen(shown, size=(10, 3)).masked([pattern]).text == masked


def test_a_masked_screen_keeps_no_link_address():
    assert Screen("\x1b]8;;file:///home/me\x1b\\a\x1b]8;;\x1b\\").masked(["me"]).ansi == "a"


@pytest.mark.parametrize(("patterns", "fill"), [(["a"], "日"), (["a"], ""), (["("], "x"), ("abc", "x")])
def test_a_senseless_mask_is_refused(patterns, fill):
    with pytest.raises(UsageError):
        Screen("a").masked(patterns, fill)
