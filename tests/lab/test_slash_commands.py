import os
import sys

import pytest

from tuilab import Lab, Run, Say, TuilabError, UsageError
from tuilab.agents.build import own_build
from tuilab.agents.registry import adapter_for

# It lists the first command that starts with what is in the box, and Enter runs that one.
AGENT = r"""
import json, os, re, tty, urllib.request

def ask(text):
    body = json.dumps({"messages": [{"role": "user", "content": text}]}).encode()
    url = os.environ["URL"] + os.environ.get("AT", "/chat/completions")
    with urllib.request.urlopen(url, body) as answer:
        return json.load(answer)["choices"][0]["message"]["content"]

tty.setraw(0)
box = said = ""
while True:
    offered = [one for one in ("/clear", "/compact", "/quit") if box and one.startswith(box)][:1]
    rows = [said, f"> {box}", *(f"* {one}" for one in offered), "[menu]" if offered else "[ready]"]
    os.write(1, ("\x1b[?2026h\x1b[H\x1b[2J" + "\r\n".join(rows) + "\x1b[?2026l").encode())
    keys = os.read(0, 999).decode()
    if keys != "\r":
        box += keys
    elif offered == ["/quit"]:
        break
    elif offered:
        box, said = "", ask("Sum it up.") if offered == ["/compact"] else "cleared"
    elif box.startswith("/"):
        said = "no such command"
    else:
        box, said = "", ask(box)
"""
PROFILE = r"""
command = ["{{folder}}/agent"]
protocol = "chat"
release = "1.0.0"
env.URL = "{{url}}"
draft.box = '^> (?P<draft>.*)$'
rule = [
    { name = "menu", state = "dialog", kind = "menu", rows = ['^\* ', '^\[menu\]$'], option = '^(?P<marker>\*) (?P<label>.+)' },
    { name = "ready", state = "idle", rows = ['^\[ready\]$'] },
]
"""  # noqa: E501


@pytest.fixture
def lab(tmp_path):
    program = tmp_path / "agent"
    program.write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{AGENT}")
    program.chmod(0o755)
    (tmp_path / "slash.toml").write_text(PROFILE)
    with Lab(own_build(adapter_for(str(tmp_path / "slash.toml")), program)) as opened:
        yield opened


def test_commands_are_sent_through_their_menu_whether_they_ask_the_model_or_exit(lab):
    tui = lab.launch()
    tui.submit("/clear")
    assert "cleared" in tui.screen.text
    assert tui.submit("/compact", reply=Say("In short.")).asked == 1
    tui.expect_text("In short.")
    tui.submit("/quit")
    assert tui.expect_exit() == 0


def test_enter_is_not_pressed_on_another_command_than_the_one_meant(lab):
    tui = lab.launch()
    with pytest.raises(TuilabError, match="Enter would run /clear, and not /c"):
        tui.submit("/c")
    assert "cleared" not in tui.screen.text


def test_a_command_that_stays_in_the_box_is_an_error(lab):
    tui = lab.launch()
    tui.timeout = 2
    with pytest.raises(TuilabError, match="/nosuch is still in the box"):
        tui.submit("/nosuch")


def test_a_prompt_that_never_arrives_is_explained_by_what_was_not_served(lab):
    with pytest.raises(TuilabError, match=r"does not serve .*: POST /v1/elsewhere"):
        lab.launch(env={"AT": "/elsewhere"}).submit("Hello.")


def test_a_case_with_a_reply_that_was_never_given_does_not_pass(lab):
    lab.launch().submit("Hello.", reply=[Say("Hello."), Run("touch made")])
    with pytest.raises(UsageError, match="never given"):
        lab.conclude()
