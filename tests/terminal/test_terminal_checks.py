"""Each check, passing and failing."""

import re
import threading
from types import SimpleNamespace

import pytest
from terminal_support import eventually

from tuilab.errors import ExpectationFailed, ProgramExited, UsageError, WaitTimedOut
from tuilab.terminal import output

STAGES = """
    out("first \\x1b[1;31mbold\\x1b[m\\r\\n▸ Ran sleep 20 (exit 1)\\r\\n>>> ")
    key()
    out(CLEAR + "second 42")
    key()
"""


@pytest.fixture
def stages(start):
    terminal = start(STAGES)
    terminal.expect_text(">>> ")
    return terminal


def test_expect_text_returns_the_match(stages):
    stages.press("x")
    assert stages.expect_text(re.compile(r"second (\d+)"))[1] == "42"


def test_a_string_is_not_a_pattern_and_its_last_space_counts(stages):
    for text in ("f.rst", "firs "):
        with pytest.raises(WaitTimedOut):
            stages.expect_text(text, timeout=0)


def test_a_timeout_names_the_text_the_nearest_row_and_the_screen(stages):
    with pytest.raises(WaitTimedOut) as failure:
        stages.expect_text("Exited (status 1) sleep 20", timeout=0.05)
    assert failure.value.summary.splitlines() == [
        'expected text "Exited (status 1) sleep 20" within 0.05 s',
        'nearest row   "▸ Ran sleep 20 (exit 1)"',
    ]
    assert "│ first bold" in str(failure.value)
    assert [entry.name for entry in failure.traceback.filter(failure)] == [
        "test_a_timeout_names_the_text_the_nearest_row_and_the_screen"
    ]


def test_an_exit_ends_a_wait_with_another_error(stages):
    stages.press("x", "x")
    with pytest.raises(ProgramExited, match=r"(?s)exited with status 0.*second 42"):
        stages.expect_text("never", timeout=600)
    stages.expect_text("second")


def test_expect_gone(stages):
    with pytest.raises(WaitTimedOut, match='"first" to go'):
        stages.expect_gone("first", timeout=0.05)
    stages.press("x")
    stages.expect_gone("first")


def test_expect_no_text_catches_text_that_comes_later(stages):
    stages.expect_no_text("second", during=0.05)
    threading.Timer(0.05, stages.press, ["x"]).start()
    with pytest.raises(ExpectationFailed, match='expected no text "second"'):
        stages.expect_no_text("second", during=20)


@pytest.mark.parametrize(
    ("ending", "cause"), [("os.abort()", "killed by SIGABRT"), ("sys.exit(3)", "exited with status 3")]
)
def test_text_is_not_absent_because_the_program_failed(start, tmp_path, ending, cause):
    terminal = start(ending, cwd=tmp_path)
    with pytest.raises(ProgramExited, match=cause):
        terminal.expect_no_text("Error", during=20)
    if "SIGABRT" in cause:
        with pytest.raises(ProgramExited, match=cause):
            terminal.expect_gone("Error")
    terminal.expect_exit()
    terminal.expect_no_text("Error")


def test_a_program_that_ends_well_may_show_no_text(start):
    start("out('fine')").expect_no_text("Error", during=20)


@pytest.mark.parametrize(
    ("drawing", "by_terminal"),
    [
        ("1234567890123456 fatal error", True),
        ("12345678901234fatal error", True),
        ("│ 1234567890 fatal │\r\n│ error            │", False),
        ("it was a fatal\r\n  error", False),
    ],
)
def test_text_is_followed_across_a_wrap(start, drawing, by_terminal):
    terminal = start(f"out({drawing!r} + '\\r\\nend'); key()", size=(20, 5))
    terminal.expect_text("end")
    with pytest.raises(ExpectationFailed, match="expected no text"):
        terminal.expect_no_text("fatal error", during=0)
    with pytest.raises(WaitTimedOut):
        terminal.expect_gone("fatal error", timeout=0)
    assert ("fatal error" in terminal.screen.unwrapped) == by_terminal
    if by_terminal:
        terminal.expect_text("fatal error")


def test_short_rows_are_not_read_as_one(start):
    terminal = start("out('fatal\\r\\nerror'); key()", size=(20, 5))
    terminal.expect_text("error")
    terminal.expect_no_text(re.compile("fatal ?error"), during=0)


def test_expect_style(stages):
    stages.expect_style("bold", bold=True, fg="red")
    with pytest.raises(WaitTimedOut, match="it has bold=False and bold=True"):
        stages.expect_style("first bold", bold=True, timeout=0)
    with pytest.raises(UsageError, match="underline"):
        stages.expect_style("bold", colour="red")


def test_expect_cursor(stages):
    stages.expect_cursor(4, 2)
    with pytest.raises(WaitTimedOut, match=re.escape("it is at (4, 2)")):
        stages.expect_cursor(0, 0, timeout=0)


def test_expect_exit_times_out_while_the_program_runs(stages):
    with pytest.raises(WaitTimedOut, match="the program to exit"):
        stages.expect_exit(timeout=0.05)
    assert stages.running
    assert stages.exit_status is None


def test_watch_never_raises_and_sees_styles(stages):
    assert stages.watch(lambda screen: screen.style_of("bold").fg, during=20) == "red"
    assert stages.watch(lambda screen: "", during=0.05) is None
    stages.press("x", "x")
    assert stages.watch(lambda screen: None, during=600) is None


def test_a_still_screen_is_not_polled(stages):
    looks = []
    stages.watch(looks.append, during=0.4)
    assert len(looks) <= 3


def test_a_change_of_only_the_title_wakes_a_wait(start):
    terminal = start("out('ready'); key(); out('\\x1b]2;50% #{pid} é\\x07'); key()")
    terminal.expect_text("ready")
    assert terminal.screen.title == ""
    threading.Timer(0.05, terminal.press, ["x"]).start()
    assert terminal.wait_for(lambda screen: screen.title, "a title", timeout=600) == "50% #{pid} é"


def test_a_wait_wakes_when_another_thread_has_read_the_output(stages, monkeypatch):
    real_poller, wakes = output._poller, []

    def poller_that_is_overtaken(*channels):
        if threading.current_thread() is not threading.main_thread():
            return real_poller(*channels)

        def poll(_):
            stages.press("x")
            assert eventually(lambda: "second" in stages.screen.text)
            wakes.append(real_poller(*channels).poll(0))
            return wakes[-1]

        return SimpleNamespace(poll=poll)

    monkeypatch.setattr(output, "_poller", poller_that_is_overtaken)
    stages.expect_text("second")
    assert wakes[0]


def test_the_last_screen_outlives_the_terminal(stages):
    stages.close()
    stages.close()
    assert stages.screen.style_of("bold").bold
    assert not stages.running
    with pytest.raises(UsageError, match="closed"):
        stages.press("x")
    with pytest.raises(ProgramExited, match="closed"):
        stages.expect_text("never")


@pytest.mark.parametrize("arguments", [("",), (b"x",), (re.compile(b"x"),), ("x", -1), ("x", float("nan"))])
def test_a_senseless_check_is_refused(stages, arguments):
    with pytest.raises(UsageError):
        stages.expect_text(*arguments)
