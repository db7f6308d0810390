"""A half-drawn synchronized frame is never seen."""

import re

import pytest
from terminal_support import eventually

from tuilab.errors import WaitTimedOut

FLOOD = 'out("0123456789 flood\\r\\n" * 400_000)'


def test_an_open_frame_shows_the_screen_before_it(start, tmp_path):
    terminal = start(
        "out('old'); key(); out(BEGIN + CLEAR + 'half'); open('drawn', 'w');"
        "key(); out(' whole' + END); key()",
        cwd=tmp_path,
    )
    terminal.expect_text("old")
    terminal.press("x")
    assert eventually((tmp_path / "drawn").exists)
    with pytest.raises(WaitTimedOut, match=r"(?s)not ended its synchronized frame.*│ old"):
        terminal.expect_text("half", timeout=0.2)
    terminal.press("x")
    terminal.expect_text("half whole")


def test_text_is_not_absent_for_being_in_a_frame_that_never_ends(start, tmp_path):
    terminal = start("out(BEGIN + 'Error\\x1b[5n'); os.read(0, 9); open('drawn', 'w'); key()", cwd=tmp_path)
    assert eventually((tmp_path / "drawn").exists)
    terminal.timeout = 0.05
    for check in (terminal.expect_no_text, terminal.expect_gone):
        with pytest.raises(WaitTimedOut, match="not ended its synchronized frame"):
            check("Error", 0.05)


def test_no_look_at_an_animation_is_torn(start):
    terminal = start("""
        for number in range(300):
            if number % 30 == 1:
                key()
            out(BEGIN + f"\\x1b[H{number}")
            time.sleep(number % 4 * 0.0002)
            out(f" {number}" + END)
            time.sleep(number % 3 * 0.0005)
        key()
    """)
    seen = []

    def look_until(text):
        terminal.wait_for(lambda screen: seen.append(screen.text.split()) or text in screen.text, text)

    look_until("0 0")
    for last in (*range(30, 300, 30), 299):
        terminal.press("x")
        look_until(f"{last} {last}")
    assert [words for words in seen if words and words != [words[0]] * 2] == []


def test_a_frame_that_begins_during_a_capture_is_not_torn(start):
    terminal = start("""
        out("done 0.")
        for number in range(1, 201):
            key()
            out("\\x1b[H\\x1b[2Kbusy")
            until = time.perf_counter() + number % 40 * 1e-5
            while time.perf_counter() < until:
                pass
            out(BEGIN + "\\x1b[Hhalf")
            time.sleep(0.0005)
            out(f"\\x1b[Hdone {number}." + END)
        key()
    """)
    for number in range(201):
        assert terminal.expect_text(re.compile(rf"half|done {number}\."))[0] != "half"
        terminal.press("x")


@pytest.mark.parametrize("attended", [True, False])
def test_a_first_frame_that_follows_a_flood_is_not_torn(start, kind, tmp_path, attended):
    if kind == "pty" and not attended:
        pytest.skip("nothing buffers a flood there")
    terminal = start(
        f"out('ready'); key(); {FLOOD}; out(BEGIN + 'half\\x1b[5n'); os.read(0, 9); open('drawn', 'w');"
        "key(); out(' whole' + END); key()",
        cwd=tmp_path,
    )
    terminal.expect_text("ready")
    terminal.press("x")
    if attended:
        while not (tmp_path / "drawn").exists():
            assert not terminal.watch(lambda screen: "half" in screen.text, during=0.05)
    else:
        # Nobody reads, so the frame's beginning is still in tmux, behind the flood, when the look comes.
        with terminal._window.output._lock:
            assert eventually((tmp_path / "drawn").exists)
    assert not terminal.watch(lambda screen: "half" in screen.text, during=0.05)
    terminal.press("x")
    terminal.expect_text("half whole")


def test_a_program_that_dies_in_a_frame_still_shows_its_last_words(start):
    terminal = start("out(BEGIN + 'crashed'); sys.exit(1)")
    assert terminal.expect_exit() == 1
    assert "crashed" in terminal.screen.text
