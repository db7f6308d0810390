"""The mouse, the keys and the modes on programs that were not written for these tests."""

import re
import shutil
import sys

import pytest

TEXTUAL_APP = """
from textual.app import App
from textual.containers import VerticalScroll
from textual.widgets import Button, Label

class Demo(App):
    BINDINGS = [("ctrl+i", "say('got ctrl+i')"), ("shift+enter", "say('got shift+enter')")]
    AUTO_FOCUS = None

    def compose(self):
        yield Label("waiting", id="said")
        yield Button("Copy it")
        yield VerticalScroll(*(Label(f"entry {number}.") for number in range(60)))

    def action_say(self, text):
        self.query_one("#said").update(text)

    def on_button_pressed(self):
        self.copy_to_clipboard("from Textual")
        self.bell()

    def on_app_blur(self):
        self.action_say("out of focus")

Demo().run()
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@needs("htop")
def test_htop_takes_clicks(start):
    htop = start(["htop"], size=(100, 50))
    htop.expect_modes(alternate=True, mouse=True, cursor_visible=False)
    htop.click("Help")
    htop.expect_text("Press any key to return")
    htop.press("Space")
    htop.expect_text(re.compile(r"PID\W+USER"))
    htop.press("q")
    htop.expect_restored()


@needs("vim")
def test_vim_takes_a_click_the_wheel_and_a_drag(start, tmp_path):
    (tmp_path / "notes").write_text("".join(f"line {number} alpha beta\n" for number in range(100)))
    vim = start(["vim", "--clean", "-c", "set mouse=a ttymouse=sgr scrolloff=0", "notes"], cwd=tmp_path)
    vim.expect_modes(alternate=True, mouse=True, paste=True)
    vim.click("line 12")
    vim.expect_cursor(3, 12)
    vim.drag((0, 3), (6, 3))
    vim.expect_text("-- VISUAL --")
    vim.press("d")
    vim.expect_text(re.compile("(?m)^alpha beta$"))
    vim.scroll(5)
    vim.expect_text(re.compile(r"\Aline 15 "))
    vim.type(":q!\r")
    vim.expect_restored()


@needs("vim")
def test_a_killed_vim_leaves_the_terminal_changed(start):
    vim = start(["vim", "--clean"])
    vim.expect_text("VIM - Vi IMproved")
    vim.signal("KILL")
    vim.expect_exit()
    assert {"alternate", "echo"} <= set(vim.left_changed)


def test_a_textual_app(start, kind):
    pytest.importorskip("textual")
    app = start([sys.executable, "-c", TEXTUAL_APP], timeout=60)
    app.expect_text("entry 0.")
    if kind == "pty":
        app.press("C-i")
        app.expect_text("got ctrl+i")
    if kind != "detached":
        app.press("S-Enter")
        app.expect_text("got shift+enter")
    app.click("Copy it")
    app.expect_clipboard("from Textual")
    app.expect_bell()
    app.scroll(3, "entry 5.")
    app.expect_gone("entry 0.")
    app.focus(False)
    app.expect_text("out of focus")
    app.press("C-q")
    app.expect_restored()
