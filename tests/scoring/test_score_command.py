import json
import os
import shlex
import subprocess
import sys

import msgspec
import psutil
import pytest
from click.testing import CliRunner

from tuilab.cli import main
from tuilab.session.waiting import look_until
from tuilab.states.label import Label

NASTY_TITLE = "$(touch pwned); {} {agent} 'x"


def add_screen(run, name, state, text, title="", agent="toy"):
    folder = run / "screens" / agent
    folder.mkdir(parents=True, exist_ok=True)
    label = Label(1, agent, "1.0.0", state, "command" * (state == "dialog"), [], title, (80, 24), [])
    (folder / f"{name}.json").write_bytes(msgspec.json.encode(label))
    (folder / f"{name}.txt").write_text(text, "utf-8")
    (folder / f"{name}.ansi").write_text(f"\x1b[1m{text}", "utf-8")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_screen(tmp_path, "a", "idle", "Ready\n")
    add_screen(tmp_path, "b", "busy", "busy\n")
    add_screen(tmp_path, "c", "dialog", "dialog\n", NASTY_TITLE)
    return tmp_path


def score(run, detector, *options):
    return CliRunner().invoke(main, ["score", detector, str(run), *options])


def shell(script):
    return f"sh -c {shlex.quote(script)} sh {{}} {{title}} {{agent}}"


def missed(result):
    return [(one["screen"], one["answer"]) for one in json.loads(result.stdout)["missed"]]


@pytest.mark.parametrize("detector", ["cat {}", "cat"])
def test_a_right_detector_passes(run, detector):
    result = score(run, detector, "--map", "ready=idle", "--min", "100")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "3 of 3 right (100.0%)")


def test_a_dialog_called_idle_fails_and_is_listed_first(run):
    result = score(run, "echo idle")
    assert result.exit_code == 1
    assert result.stdout.index("toy/c: command dialog, called idle") < result.stdout.index("toy/b: busy")
    assert [row.split() for row in result.stdout.splitlines()[1:4]] == [
        ["idle", "1", ".", "."],
        ["busy", "1", ".", "."],
        ["dialog", "1", ".", "."],
    ]


@pytest.mark.parametrize(("least", "status"), [("66", 0), ("67%", 1), ("0.6", 0), ("0.7", 1), ("nan", 2)])
def test_the_least_score(run, least, status):
    assert score(run, "cat {}", "--min", least).exit_code == status


def test_a_crash_is_wrong_whatever_it_printed(run):
    assert {called for _, called in missed(score(run, shell("cat; exit 3"), "--json"))} == {"(crash)"}


def test_a_flood_and_a_hang_are_wrong_and_leave_no_process(run):
    script = "case $(cat) in Ready|busy) yes busy;; *) sleep 60 & echo $! > pid; wait;; esac"
    result = score(run, shell(script), "--timeout", "2", "--json", "--jobs", "3")
    assert missed(result) == [("toy/c", "(time-out)"), ("toy/a", "(time-out)"), ("toy/b", "(time-out)")]
    assert look_until(lambda: is_gone(run / "pid"), 10)


def is_gone(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


# What `setsid` and GNU `timeout` do, which not every system has.
LEAVER = f"{sys.executable} -c 'import os, sys; os.setsid(); os.execvp(\"sh\", sys.argv[1:])'"


def test_a_detector_may_start_a_session_of_its_own(run):
    assert json.loads(score(run, f"{LEAVER} sh -c cat", "--json").stdout)["right"]


@pytest.mark.parametrize("wrapper", ["", LEAVER], ids=["in its group", "in a session of its own"])
def test_sigkill_leaves_no_detector(run, wrapper):
    detector = shell(f"{wrapper} sh -c 'echo $$ > new; mv new pid; exec sleep 100' & wait")
    command = [sys.executable, "-m", "tuilab", "score", detector, run, "--jobs", "1", "--timeout", "99"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(run)}) as scoring:
        assert look_until((run / "pid").exists, 60)
        scoring.kill()
    assert look_until(lambda: is_gone(run / "pid"), 30)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["false"], "no screen was right"),
        (["false", "--min", "0"], "no screen was right"),
        (["echo busy"], "every screen was called busy"),
        (["cat"], "no state for 1 of"),
    ],
)
def test_a_detector_that_detects_nothing_fails(run, arguments, reason):
    result = score(run, *arguments)
    assert result.exit_code == 1 and reason in result.stderr


def test_arguments_stay_text_and_the_file_gives_nothing_away(run):
    script = 'printf "%s|%s|%s|%s\\n" "$(ls "${1%/*}")" "$(head -c 1 "$1")" "$2" "$3" >> seen; echo busy'
    score(run, shell(script), "--ansi", "--jobs", "1")
    assert (run / "seen").read_text().splitlines()[1:] == [
        "screen.ansi|\x1b||toy",
        f"screen.ansi|\x1b|{NASTY_TITLE}|toy",
    ]
    assert not (run / "pwned").exists()


def test_a_screen_that_only_its_title_shows_busy_is_scored_apart(run):
    add_screen(run, "streaming", "busy", "• An answer\n\n›\n\n  a-model · ~/work\n", "⠋ work", "codex")
    blind = json.loads(score(run, "echo idle", "--json").stdout)
    assert (blind["screens"], [one["screen"] for one in blind["apart"]]) == (3, ["codex/streaming"])
    assert missed(score(run, shell("echo idle"), "--json", "--agent", "codex")) == [
        ("codex/streaming", "idle")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no-such-detector {}"], "not a program"),
        ([""], "not a program"),
        (["cat 'x"], "cannot split"),
        (["cat {} | head"], "no shell"),
        (["cat", "--map", "ready=done"], "WORD=STATE"),
        (["cat", "--map", "a=idle,a=busy"], "both idle and busy"),
        (["cat", "--agent", "toy@2.0.0"], "no screens of toy@2.0.0"),
    ],
)
def test_wrong_usage(run, arguments, message):
    result = score(run, *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_folder_with_no_screens_is_no_pass(tmp_path):
    result = score(tmp_path, "cat")
    assert result.exit_code == 2 and "no labelled screens" in result.stderr


def test_a_label_of_a_newer_format_is_refused(run):
    label = run / "screens/toy/a.json"
    label.write_text(label.read_text().replace('"format":1', '"format":99'))
    refused = score(run, "cat {}")
    assert refused.exit_code == 2 and "upgrade tuilab" in refused.output


STREAMING = """
import json, os, sys
for line in sys.stdin:
    asked = json.loads(line)
    print(os.getpid(), asked["agent"], asked["title"], file=open("seen", "a"))
    word = asked["screen"].split()[0]
    if word in sys.argv:
        sys.exit("no good")
    print(word, flush=True)
"""


def streaming(*failing_on):
    return shlex.join([sys.executable, "-c", STREAMING, *failing_on])


def test_a_stream_detector_is_one_process_and_takes_a_large_screen(run):
    add_screen(run, "d", "busy", "busy " + "x" * 200_000)
    assert score(run, streaming(), "--stream", "--map", "ready=idle", "--min", "100").exit_code == 0
    seen = (run / "seen").read_text().splitlines()
    assert len({line.split()[0] for line in seen}) == 1 and seen[2].endswith(f"toy {NASTY_TITLE}")


def test_a_stream_detector_that_crashes_misses_that_screen_alone(run):
    result = score(run, streaming("busy"), "--stream", "--map", "ready=idle", "--json")
    assert (result.exit_code, missed(result)) == (1, [("toy/b", "(crash)")])
    assert "status 1: no good" in result.stdout


def test_a_stream_detector_that_never_answers_is_given_up(run):
    result = score(run, "sleep 100", "--stream", "--timeout", "0.1")
    assert result.exit_code == 2 and "flush" in result.stderr
