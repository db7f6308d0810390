import socket

import pytest

from tuilab import ExpectationFailed, Terminal, UsageError
from tuilab.pytest_plugin.snapshots import ScreenSnapshot

TIMER = [r"took (\d+) ms"]


@pytest.fixture
def check(request, terminal, tmp_path, monkeypatch):
    """Shows the text in a terminal, and takes this test's snapshot of it."""
    monkeypatch.setattr(request.node, "path", tmp_path / "test_it.py")

    def check(text, update=False, **options):
        shown = terminal(["printf", text], timeout=30)
        shown.expect_exit()
        ScreenSnapshot(request.node, update)(shown, **options)

    return check


def saved(tmp_path):
    (path,) = tmp_path.glob("__screens__/test_it/*")
    return path


def test_a_missing_snapshot_fails_and_writes_nothing(check, tmp_path):
    with pytest.raises(ExpectationFailed, match="--tuilab-update saves it"):
        check("hello")
    assert list(tmp_path.iterdir()) == []


def test_a_masked_value_may_change_its_width(check, tmp_path):
    check("took 7 ms\nready", update=True, mask=TIMER)
    assert saved(tmp_path).read_text() == "took ▒ ms\nready\n"
    check("took 1234 ms\nready", mask=TIMER)
    with pytest.raises(ExpectationFailed, match=r"-ready\n\+busy"):
        check("took 7 ms\nbusy", mask=TIMER)


def test_styles_count_only_when_asked_for(check):
    red, green = "\033[31mword", "\033[32mword"
    check(red, update=True, name="plain")
    check(green, name="plain")
    check(red, update=True, styles=True)
    check(red, styles=True)
    with pytest.raises(ExpectationFailed, match=r"\+row 0: 'word' fg=green"):
        check(green, styles=True)


def test_a_file_saved_on_windows_matches(check, tmp_path):
    check("one\ntwo", update=True)
    saved(tmp_path).write_bytes(b"\xef\xbb\xbfone \r\ntwo\r\n\r\n")
    check("one\ntwo")
    saved(tmp_path).write_text("one\ntwo\n", "utf-16")
    with pytest.raises(UsageError, match="save it as UTF-8"):
        check("one\ntwo")


def test_a_name_cannot_leave_the_folder(check, tmp_path):
    check("one", update=True, name="../../up")
    assert saved(tmp_path).read_text() == "one\n"


def test_the_update_flag_reaches_the_fixture(project, run_pytest):
    project.write(
        "test_it.py",
        "def test_it(terminal, screen_snapshot):\n"
        "    cat = terminal(['cat'], timeout=30)\n"
        "    for word in ('one', 'two'):\n"
        "        cat.type(word)\n"
        "        cat.expect_text(word)\n"
        "        screen_snapshot(cat)\n",
    )
    run_pytest("--tuilab-update")
    files = {path.name: path.read_text() for path in project.root.glob("__screens__/test_it/*")}
    assert files == {"test_it.txt": "one\n", "test_it.2.txt": "onetwo\n"}
    run_pytest()


@pytest.fixture
def become(monkeypatch):
    def become(user, host):
        monkeypatch.setenv("LOGNAME", user)
        monkeypatch.setenv("HOME", f"/home/{user}")
        monkeypatch.setattr(socket, "gethostname", lambda: host)

    return become


def test_private_text_is_not_saved_and_may_differ_by_machine(check, tmp_path, become):
    become("ada", "mill.example.org")
    check("ada@mill.example.org /home/ada/src\nas ada@example.org now", update=True)
    rows = [f"☻☻☻@{'☻' * 16} {'⌂' * 9}/src", f"as {'¤' * 15} now", "── ¤ is cfe0 ──"]
    assert saved(tmp_path).read_text().splitlines() == rows
    become("grace", "navy")
    check("grace@navy /home/grace/src\nas ada@example.org now")
    with pytest.raises(ExpectationFailed, match=r"\+as ¤+ then") as failure:
        check("grace@navy /home/grace/src\nas ada@example.org then")
    assert "ada@" not in str(failure.value)


SUM = "5e" * 20


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ada@example.org", "grace@example.com"),
        ("ada@example.org", "ada@example.com"),
        ("ada@example.org", "ada"),
        ("ada@example.org", "nobody-at-all"),
        ("ada", "ada@example.org"),
        ("ada", "/home/ada"),
        ("/home/ada", SUM),
        (SUM, "FAILED"),
        (SUM, f"{SUM[:-1]}f"),
        (SUM * 3, f"{SUM * 2}{SUM[:-1]}f"),
        (f"{SUM} ada@example.org", f"ada@example.org {SUM}"),
    ],
)
def test_other_private_text_does_not_pass(check, become, first, second):
    become("ada", "mill")
    check(f"got {first}.", update=True)
    check(f"got {first}.")
    with pytest.raises(ExpectationFailed, match="expected the screen"):
        check(f"got {second}.")


def test_a_file_with_one_sign_for_all_private_text_still_matches(check, tmp_path, become):
    become("ada", "mill")
    check("", update=True)
    saved(tmp_path).write_text("¤¤¤¤@¤¤ ¤¤¤¤¤/src as ¤¤¤¤¤¤¤¤¤¤\n")
    check("ada@mill /home/ada/src as ada@example.org")
    with pytest.raises(ExpectationFailed, match="as nobody"):
        check("ada@mill /home/ada/src as nobody")


def test_a_word_that_is_private_only_here_matches_itself(check, become):
    become("ada", "mill")
    check("builder of mill", update=True)
    become("builder", "navy")
    check("builder of navy")


def test_a_bar_of_coloured_spaces_is_compared(check):
    long, short = (f"\033[44m{' ' * width}" for width in (40, 6))
    check(long, update=True, styles=True)
    with pytest.raises(ExpectationFailed, match=r"\+row 0: ' {6}' bg=blue"):
        check(short, styles=True)


def test_a_file_that_was_saved_without_such_spaces_still_matches(check, tmp_path):
    check("", update=True)
    saved(tmp_path).write_text("word\n── styles ──\nrow 0: 'word' bg=blue\n")
    check("\033[44mword    ", styles=True)
    with pytest.raises(ExpectationFailed, match="bg=red"):
        check("\033[41mword    ", styles=True)


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_terminal_masks_the_screen_of_a_failure(terminal, by_hand):
    with (Terminal if by_hand else terminal)(["echo", "as ada@example.org"], timeout=30) as shown:
        shown.expect_exit()
        for fail in (shown.expect_text, shown.type, shown.screen.style_of):
            with pytest.raises(ExpectationFailed, match="as xxx") as failure:
                fail("never")
            assert "ada@" not in str(failure.value)
        assert "ada@example.org" in shown.screen.text
