"""`watch` on a private tmux server. Scripts that bear an agent's name show its committed screens."""

import json
import os
import queue
import shlex
import signal
import sys
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner
from private_tmux import private_tmux

import tuilab
from tuilab.agents.registry import all_profiles
from tuilab.cli import main
from tuilab.places import BUILT_IN
from tuilab.session.waiting import look_until
from tuilab.watching.programs import Agent
from tuilab.watching.server import WatchedServer

# Each line that is typed names a screen to show.
PLAYER = """#!/bin/sh
stty -echo; name=$1; title=work
echo $$ > {folder}/pid
while [ "$name" != quit ]; do
  printf '\\033[H\\033[2J\\033]2;%s\\007%s' "$title" "$(cat {screens}/$name.ansi)"
  read name title || break
done
stty echo
"""
IDLE, STREAMING, APPROVAL = (f"{name}-v0-164-0" for name in ("answered", "streaming", "command-approval"))


@pytest.fixture
def tmux():
    with private_tmux() as call:
        call("new-session", "-d", "-s", "shell", "-x", "100", "-y", "30", "sh")
        yield call


@pytest.fixture
def codex(tmp_path):
    program = tmp_path / "codex"
    program.write_text(PLAYER.format(folder=tmp_path, screens=BUILT_IN / "screens/codex"))
    program.chmod(0o755)
    return str(program)


def start(tmux, command, name="work"):
    return tmux(
        "new-session", "-dP", "-F", "#{pane_id}", "-s", name, "-x", "100", "-y", "30", command
    ).strip()


class Watching:
    def __init__(self, tmux, **options):
        self.seen, self._readings = [], queue.Queue()
        readings = tuilab.watch(socket=tmux.socket, **options)
        threading.Thread(
            target=lambda: [*map(self._readings.put, readings), self._readings.put(None)], daemon=True
        ).start()

    def next(self):
        """A starved player may be seen before it has drawn."""
        while (reading := self._readings.get(timeout=60)) and reading.state == "unknown":
            pass
        return reading and (reading.pane, reading.agent, reading.with_certainty)


def test_each_change_is_told_once_and_nothing_is_touched(tmux, codex):
    for hook in ("client-attached", "pane-focus-in", "window-resized"):
        tmux("set-hook", "-g", hook, "set -g @touched yes")
    pane = start(tmux, f"{codex} {IDLE}")

    def settings():
        return [
            tmux(*words.split())
            for words in ("show -g", "show -s", "show-hooks -g", "list-buffers", "list-clients")
        ]

    before = settings()
    watching = Watching(tmux)
    assert watching.next() == (pane, "codex", "idle")
    for line, state in [
        (f"{STREAMING} work", "busy (not certain)"),
        (f"{STREAMING} ⠋ work", "busy"),
        (f"{APPROVAL} work", "command dialog"),
        # The title has now been seen to move, so its rest counts.
        (f"{STREAMING} work", "idle"),
    ]:
        tmux("send-keys", "-t", pane, line, "Enter")
        assert watching.next() == (pane, "codex", state)
    assert settings() == before


def test_a_turn_that_the_screen_no_longer_shows_ends_when_the_screen_is_still(tmux, codex, monkeypatch):
    # Longer than a pane counts as having just printed.
    monkeypatch.setattr("tuilab.states.pane_reader.STILL", 2.5)
    pane = start(tmux, f"{codex} long-turn-v0-154-0")
    watching = Watching(tmux)
    assert watching.next() == (pane, "codex", "busy (not certain)")
    tmux("send-keys", "-t", pane, "streaming-v0-154-0 work", "Enter")
    assert watching.next() == (pane, "codex", "idle (not certain)")


@pytest.mark.parametrize("counts_bytes", [True, False])
def test_panes_come_and_go_and_the_server_ends(tmux, codex, monkeypatch, counts_bytes):
    if not counts_bytes:
        monkeypatch.setattr(WatchedServer, "bytes_read", lambda _: None)
    watching = Watching(tmux)
    first = start(tmux, f"{codex} {IDLE}")
    assert watching.next() == (first, "codex", "idle")
    second = start(tmux, f"{codex} {APPROVAL}", "other")
    assert watching.next() == (second, "codex", "command dialog")
    tmux("kill-pane", "-t", first)
    assert watching.next() == (first, "codex", "exited")
    tmux("kill-server")
    assert [watching.next(), watching.next()] == [(second, "codex", "exited"), None]


def test_an_agent_under_a_shell_exits_and_starts_again(tmux, codex, tmp_path):
    watching = Watching(tmux)
    for _ in range(2):
        tmux("send-keys", "-t", "%0", f"{codex} {IDLE}; sleep 0", "Enter")
        assert watching.next() == ("%0", "codex", "idle")
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        assert watching.next() == ("%0", "codex", "exited")
    classified = ["classify", "--agent", "codex", "--socket", tmux.socket, "--target", "%0"]
    assert look_until(lambda: CliRunner().invoke(main, classified).stdout == "%0: exited\n", 30)


def test_a_silent_death_is_seen_though_the_box_stays(tmux, codex, tmp_path):
    pane = start(tmux, f"exec 2>/dev/null; {codex} {IDLE}; sleep 600")
    watching = Watching(tmux, agent="codex")
    assert watching.next() == (pane, "codex", "idle")
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert watching.next() == (pane, "codex", "exited")


def watch_command(tmux, *arguments):
    return CliRunner().invoke(main, ["watch", "--socket", tmux.socket, *arguments])


def test_an_agent_that_no_process_shows_must_be_named(tmux, codex, tmp_path):
    Path(codex).rename(tmp_path / "ssh")
    pane = start(tmux, f"{tmp_path}/ssh {APPROVAL}")
    named = watch_command(tmux, "--agent", "codex", "--until", "dialog", "--json", "--timeout", "60")
    (line,) = map(json.loads, named.stdout.splitlines())
    expected = {"pane": pane, "target": "work:0.0", "agent": "codex", "state": "dialog", "kind": "command"}
    assert named.exit_code == 0 and line.items() >= (expected | {"certain": True}).items()
    unnamed = watch_command(tmux, "--until", "dialog", "--timeout", "0.2")
    assert (unnamed.exit_code, unnamed.stdout) == (1, "") and "give --agent" in unnamed.stderr


def test_until_idle_waits_for_every_agent_to_be_certainly_idle(tmux, codex):
    start(tmux, f"{codex} {IDLE}")
    doubtful = start(tmux, f"{codex} streaming-v0-150-0", "other")
    assert look_until(lambda: all("›" in tmux("capture-pane", "-pt", one) for one in ("work", "other")), 30)
    assert watch_command(tmux, "--until", "idle", "--uncertain", "--timeout", "60").exit_code == 0
    assert watch_command(tmux, "--until", "idle", "--target", "work", "--timeout", "60").exit_code == 0
    waited = watch_command(tmux, "--until", "idle", "--timeout", "0.5")
    assert waited.exit_code == 1 and "idle did not come" in waited.stderr
    tmux("set", "-g", "remain-on-exit", "on", ";", "send-keys", "-t", doubtful, "quit", "Enter")
    ended = watch_command(tmux, "--until", "idle", "--target", doubtful, "--agent", "codex")
    assert ended.exit_code == 1 and f"{doubtful} is exited" in ended.stderr


def test_a_terminal_gets_a_table(tmux, codex):
    start(tmux, f"{codex} {APPROVAL}", "[b]work")
    table = start(
        tmux, shlex.join([sys.executable, "-m", "tuilab", "watch", "--socket", tmux.socket]), "table"
    )
    assert look_until(lambda: "command dialog" in tmux("capture-pane", "-pt", table), 60)
    heading, row = tmux("capture-pane", "-pt", table).strip().splitlines()[-2:]
    assert heading.split()[:2] == ["Since", "Pane"] and "[b]work:0.0" in row


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--target", "nowhere"], "cannot read the pane"), (["--agent", "codx"], "unknown agent")],
)
def test_wrong_usage_of_watch(tmux, arguments, message):
    result = watch_command(tmux, *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_no_server_is_an_error_and_none_is_started(tmp_path):
    with pytest.raises(tuilab.UsageError, match="cannot read tmux"):
        tuilab.watch(socket=tmp_path / "s")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "agent"),
    [
        ("claude --resume", "claude"),
        ("/opt/bin/claude.exe", "claude"),
        ("node /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js", "claude"),
        ("node --max-old-space-size=8000 -r hook.js /usr/bin/gemini", "gemini"),
        ("/bin/sh /home/me/bin/codex", "codex"),
        ("/venv/lib/python3.12/site-packages/vibe/_bin/vibe-rs", "vibe"),
        ("man claude", None),
        ("vim codex.py", None),
        ("bash -lc claude", None),
        ("python -m tuilab watch --agent codex", None),
        ("less /usr/lib/node_modules/@openai/codex/README.md", None),
    ],
)
def test_the_profiles_tell_an_agent_from_its_command_line(command, agent):
    agents = map(Agent.of, all_profiles(None).values())
    assert next((one.name for one in agents if one.is_run_by(command.split())), None) == agent


def test_an_agent_of_the_users_lab_is_found(tmux, codex, tmp_path, monkeypatch):
    (tmp_path / "tuilab.toml").touch()
    (tmp_path / "agents").mkdir()
    rule = "[[rule]]\nname = 'any'\nstate = 'busy'"
    (tmp_path / "agents/mine.toml").write_text(f"command = ['sh', '{{{{folder}}}}/helper.sh']\n{rule}")
    Path(codex).rename(tmp_path / "helper.sh")
    monkeypatch.chdir(tmp_path)
    pane = start(tmux, f"sh {tmp_path}/helper.sh {IDLE}")
    assert Watching(tmux).next() == (pane, "mine", "busy")
