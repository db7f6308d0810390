import json
import signal
import subprocess
import sys

import pytest

SCRIPT = """
[[turn]]
prompt = "Make a file."
replies = [{ run = "touch made" }, { hold = "Made it.", until = "go" }]
"""
DRIVER = """
await() { until tail -n 1 "$TUILAB_EVENTS" | grep -q "\\"state\\": \\"$1\\""; do sleep 0.05; done; }
tmux new-session -d fake
await idle
tmux send-keys "Make a file." Enter
await dialog
test -e made && exit 1
tmux send-keys 1
until tmux capture-pane -p | grep -q "Made it."; do sleep 0.05; done
await busy
touch go
await idle
"""


def test_a_shell_script_drives_the_agent_in_the_callers_folder(project):
    project.write("replies.toml", SCRIPT)
    project.write("go", "An earlier run left this.")
    options = ("--script", "replies.toml", "--events", "out/events.jsonl")
    project.tuilab("with", "fake@1.9.0", *options, "--", "sh", "-c", DRIVER)
    lines = [json.loads(line) for line in (project.root / "out/events.jsonl").read_text().splitlines()]
    assert (project.root / "made").exists()
    assert [line["state"] for line in lines] == [
        "unknown",
        "idle",
        "busy",
        "dialog",
        "busy",
        "idle",
        "exited",
    ]
    assert [line["t"] for line in lines] == sorted(line["t"] for line in lines)
    assert lines[-1]["prompts"] == [{"text": "Make a file.", "arrived": "whole"}]
    assert lines[-1]["commands"] == [{"text": "touch made", "asked": True, "ran": True}]


def test_streams_and_the_status_pass_through_and_secrets_do_not(project):
    shell = 'cat; echo "[$A_SECRET][$WANTED][$GIVEN]" >&2; exit 7'
    options = ("--bin", project.agent, "--env", "WANTED", "--env", "GIVEN=a=b")
    done = subprocess.run(
        [sys.executable, "-m", "tuilab", "with", "fake", *options, "--", "sh", "-c", shell],
        input=b"\xff\x00in",
        capture_output=True,
        cwd=project.root,
        env=project.env | {"A_SECRET": "1", "WANTED": "2"},
    )
    assert (done.returncode, done.stdout, done.stderr) == (7, b"\xff\x00in", b"[][2][a=b]\n")


@pytest.mark.parametrize(
    ("number", "shell", "status"),
    [
        (signal.SIGINT, "trap 'exit 5' INT; echo up; while :; do sleep 0.05; done", 5),
        (signal.SIGTERM, "echo up; exec sleep 600", 128 + signal.SIGTERM),
    ],
)
def test_a_signal_reaches_the_command(project, number, shell, status):
    with project.start("with", "fake", "--bin", project.agent, "--", "sh", "-c", shell) as process:
        assert process.stdout.readline() == "up\n"
        process.send_signal(number)
        assert process.wait(120) == status


def test_a_mistake_stops_it_before_anything_runs_or_is_overwritten(project):
    script = project.write("replies.toml", SCRIPT.replace("run =", "rn ="))
    command = ("with", "fake@1.9.0", "--script", script)
    assert "line 2: " in project.tuilab(*command, "--", "touch", "ran", status=2)
    assert "would overwrite" in project.tuilab(*command, "--events", script, "--", "touch", "ran", status=2)
    assert not (project.root / "ran").exists() and "rn =" in script.read_text()


def test_the_events_mask_a_scripts_private_text(project):
    project.write("replies.toml", SCRIPT.replace("touch made", "touch made # ada@example.org"))
    project.tuilab(
        "with", "fake@1.9.0", "--script", "replies.toml", "--events", "events", "--", "sh", "-c", DRIVER
    )
    events = (project.root / "events").read_text()
    assert "touch made # <private cfe0>" in events
    assert "ada@" not in events
