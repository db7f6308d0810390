"""The `terminal` fixture on programs that are not agents."""

import re
import shutil
import sys

import pytest


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("".join(f"line {number}\n" for number in range(1, 101)))
    return path


@needs("less")
def test_less_finds_and_highlights(terminal, notes, screen_snapshot):
    less = terminal(["less", "notes.txt"], cwd=notes.parent, size=(40, 6), timeout=30)
    less.expect_text("notes.txt")
    less.type("/line 70\r")
    less.expect_style("line 70", reverse=True)
    less.expect_cursor(1, 5)
    screen_snapshot(less, styles=True)
    less.press("q")
    assert less.expect_exit() == 0


@needs("vim")
def test_vim_edits_and_saves(terminal, notes):
    vim = terminal(["vim", "--clean", notes], timeout=30)
    vim.expect_text("line 1")
    vim.press("j", "A")
    vim.expect_style("-- INSERT --", bold=True)
    vim.type(" and more")
    vim.expect_cursor(15, 1)
    vim.press("Escape")
    vim.expect_gone("-- INSERT --")
    vim.type(":wq\r")
    assert vim.expect_exit() == 0
    assert notes.read_text().splitlines()[1] == "line 2 and more"


@needs("htop")
def test_htop_opens_its_help(terminal):
    htop = terminal(["htop"], size=(100, 50), timeout=30)
    htop.expect_style("Quit", fg="black", bg="cyan")
    htop.press("F1")
    htop.expect_text("Press any key to return")
    htop.press("Space")
    htop.expect_text(re.compile(r"PID\W+USER"))
    htop.press("F10")
    assert htop.expect_exit() == 0


def test_a_python_repl_survives_an_interrupt(terminal):
    python = terminal([sys.executable, "-q"], timeout=30)
    python.expect_text(">>> ")
    python.type("import time; print(6 * 7); time.sleep(60)\r")
    python.expect_text(re.compile(r"(?m)^42$"))
    python.press("C-c")
    python.expect_text("KeyboardInterrupt\n>>>")
    python.type("raise SystemExit(3)\r")
    assert python.expect_exit() == 3
