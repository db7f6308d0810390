"""Rules that are proposed from labelled frames."""

import pytest

from tuilab.agents.registry import adapter_for
from tuilab.errors import TuilabError, UsageError
from tuilab.seeing.first_rules import write_first_rules
from tuilab.seeing.labelling import Labelled, TrueState
from tuilab.terminal.screen import Screen

PROFILE = 'command = ["mine"]\nprotocol = "chat"'
BOX = "╭────╮\n│ > {}\n╰────╯\n  model: scripted"
APPROVAL = "Run {}?\n› 1. Yes\n  2. No\nesc to close"


def frames(state, *screens, kind=""):
    return [Labelled(Screen(text), TrueState(state, kind)) for text in screens]


IDLE = frames("idle", "Welcome\n" + BOX.format(""), "> hold 3\n• Done.\n" + BOX.format("run"))
BUSY = frames("busy", *(f"> hold 3\n{dot} Musing\n" + BOX.format("") for dot in "⠋⠙"))
BUSY += frames("busy", "• Done.\n⠹ Running sleep\n" + BOX.format(""))
DIALOG = frames("dialog", "> run sleep 3\n" + APPROVAL.format("sleep 3"), kind="command")


@pytest.fixture
def profile(tmp_path):
    path = tmp_path / "mine" / "agent.toml"
    path.parent.mkdir()
    path.write_text(PROFILE)
    return path


def test_the_rules_read_screens_that_the_session_never_had(profile):
    said = write_first_rules(profile, IDLE + BUSY + DIALOG, "hold 3 run sleep 3")
    assert "6 of this session's 6 frames right: 2 of 2 idle, 3 of 3 busy, 1 of 1 dialog" in said
    assert profile.read_text() == PROFILE
    read = adapter_for(str(profile)).rules.read
    assert read(Screen("⠧ Pondering\n" + BOX.format("a draft"))).state == "busy"
    idle = read(Screen("• I was Musing\n" + BOX.format("a draft\n│   of two rows")))
    assert (idle.state, idle.certain) == ("idle", False)
    dialog = read(Screen(APPROVAL.format("touch made")))
    assert dialog.kind == "command"
    assert [(one.key, one.label, one.selected) for one in dialog.options] == [
        ("1", "Yes", True),
        ("2", "No", False),
    ]
    assert read(Screen("Segmentation fault")).state == "unknown"


def test_a_profile_of_one_file_keeps_its_bytes_and_gets_the_rules_at_its_end(tmp_path):
    saved = b"\xef\xbb\xbf" + PROFILE.replace("\n", "\r\n").encode() + b"\r\n[env]\r\nA = 'b' # no newline"
    (path := tmp_path / "mine.toml").write_bytes(saved)
    with pytest.raises(UsageError, match=r"let `tuilab open .*mine.toml` propose them"):
        adapter_for(str(path))
    write_first_rules(path, IDLE + BUSY, "")
    assert path.read_bytes().startswith(saved)
    assert adapter_for(str(path)).rules.read(BUSY[0].screen).state == "busy"


def test_a_frame_that_no_rule_can_tell_is_counted_as_wrong(profile):
    like_idle = frames("busy", IDLE[1].screen.text)
    assert "5 of this session's 6 frames right" in write_first_rules(profile, IDLE + BUSY + like_idle, "")


@pytest.mark.parametrize(
    ("session", "reason"),
    [
        (IDLE + DIALOG, "never seen busy"),
        (IDLE + frames("busy", "hold on\n" + BOX.format("")), "no row tells"),
    ],
)
def test_nothing_is_written_that_would_call_a_working_agent_idle(profile, session, reason):
    with pytest.raises(TuilabError, match=reason):
        write_first_rules(profile, session, "hold on")
    assert not profile.with_name("screen.toml").exists()
