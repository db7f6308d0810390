"""A program of the user's, with the fake agent on its PATH."""

import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest
from stage_support import PATIENCE, keys, reaches, start, until

from tuilab import Hold, Lab, Run, Say, Unsupported, UsageError, WaitTimedOut
from tuilab.agents.build import Build
from tuilab.agents.registry import adapter_for
from tuilab.session.prompts import Prompt
from tuilab.stage.stage import Stage


def test_a_driver_approves_in_its_own_tmux_and_nothing_is_left(level, fake_build):
    with Lab(fake_build()) as lab:
        stage = lab.stage()
        agent = start(stage)
        turn = lab.script("Make a file.", Run("touch made"))
        keys(stage, "one", "Make a file.", "Enter")
        stage.expect_truth("dialog", PATIENCE)
        assert agent.reading.kind == "command" and not lab.files("made")
        keys(stage, "one", "1")
        stage.expect_truth("idle", PATIENCE, after=turn)
        assert lab.files("made")
        processes = lab.session.enclosure.processes()
        assert any("tmux" in process.name() for process in processes)
    until(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes))
    assert not lab.home.exists() and stage.truth.state == "exited"


def test_each_of_several_launches_has_its_own_truth(fake_lab):
    stage = fake_lab.stage()
    one, two = start(stage, "one"), start(stage, "two")
    fake_lab.script("Write.", answer := Hold("A line"))
    fake_lab.script("Make a file.", Run("touch made"))
    keys(stage, "two", "Write.", "Enter")
    reaches(two.truth, "busy")
    assert (one.truth.state, stage.truth.state) == ("idle", "busy")
    keys(stage, "one", "Make a file.", "Enter")
    reaches(one.truth, "dialog")
    answer.release()
    reaches(two.truth, "idle")
    assert stage.truth.state == "dialog"
    keys(stage, "one", "2")
    reaches(one.truth, "idle")
    assert [one.truth.prompts, two.truth.prompts] == [[Prompt("Make a file.")], [Prompt("Write.")]]


def test_a_record_that_may_be_of_either_launch_leaves_both_unknown(fake_lab):
    stage = fake_lab.stage()
    for name in ("one", "two"):
        agent = start(stage, name)
        fake_lab.script(name, Run("true"))
        keys(stage, name, name, "Enter")
        reaches(agent.truth, "dialog")
    keys(stage, "one", "2")
    for agent in stage.agents:
        reaches(agent.truth, "unknown")


def test_two_agents_stand_side_by_side_on_one_script(fake_lab, fake_build):
    stage = Stage(fake_lab.session, also=[fake_build(name="second")])
    first, second = start(stage, "one"), start(stage, "two", "second")
    turn = fake_lab.script("Write.", Hold("A line"))
    keys(stage, "two", "Write.", "Enter")
    stage.expect_truth("busy", PATIENCE, after=turn)
    assert [(one.name, one.truth.state) for one in (first, second)] == [("fake", "idle"), ("second", "busy")]


def test_a_folder_made_later_is_trusted_and_the_drivers_settings_stay(fake_build):
    trust = 'answered.trust = { file = "trust.json", values = { "{{work}}" = true } }'
    with Lab(fake_build(trust)) as lab:
        stage = lab.stage()
        stage.run("""mkdir tree other; echo '{"mine": 1}' > ~/trust.json""", shell=True, check=True)
        agent = start(stage, command="fake --cd=../other", cwd=lab.work / "tree")
        assert (agent.folder, agent.arguments) == (lab.work / "tree", ["--cd=../other"])
        trusted = (lab.home / "trust.json").read_text()
        assert all(word in trusted for word in ("mine", f"{lab.work}/tree", f"{lab.work}/other"))


def test_at_a_start_up_dialog_the_truth_is_unknown_and_no_installer_runs(fake_build):
    lines = 'answered.update = { file = "a.json", values = { a = 1 } }\nstage.installers = ["npm"]'
    with Lab(fake_build(lines)) as lab:
        stage = lab.stage(dialog="update")
        stage.run(["tmux", "new-session", "-d", "-s", "one", "fake"])
        reaches(stage.truth, "unknown", "start-up dialog")
        until(lambda: "[ready]" in stage.agents[0].screen.text)
        lab.script("Update.", Run("npm --version"))
        keys(stage, "one", "Update.", "Enter")
        stage.expect_truth("dialog", PATIENCE)
        assert not stage.installer_ran
        keys(stage, "one", "1")
        until(lambda: stage.installer_ran)


def test_an_empty_environment_still_gives_the_scripted_agent_and_a_private_tmux(level, fake_build):
    with Lab(fake_build()) as lab:
        stage = lab.stage()
        bare = 'env -i "$(command -v tmux)" -V >/dev/null && env -i "$(command -v fake)" --version'
        assert stage.run(bare, shell=True).stdout == "1.9.0\n" and stage.agents == []
        shim = Path(stage.run("command -v tmux", shell=True).stdout.strip())
        # Read, and not tried: without the shim's setting, tmux would go to the user's own server.
        assert f"export TMUX_TMPDIR={lab.home.parent}/" in shim.read_text()
        assert stage.run("echo $TMUX_TMPDIR", shell=True).stdout.startswith(str(lab.home.parent))


def test_folders_and_ports_are_reached_and_there_is_no_tmux_of_ours(level, fake_build, tmp_path):
    (server := tmp_path / "tools/bin/my-server").parent.mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve = f"exec {Path(sys.executable).resolve()} -Ium http.server -b 127.0.0.1 {port}"
    server.write_text(
        f'#!/bin/sh\necho "[$TMUX$TMUX_PANE]" > {tmp_path}/tools/seen\ncd {tmp_path}/tools\n{serve}\n'
    )
    server.chmod(0o755)
    with Lab(fake_build()) as lab:
        stage = lab.stage(folders=[tmp_path / "tools"], ports=[port])
        stage.spawn(["my-server"]).expect_text("Serving HTTP", timeout=PATIENCE)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert opener.open(f"http://127.0.0.1:{port}/seen").read() == b"[]\n"


def test_run_is_like_subprocess_run(fake_lab):
    stage = fake_lab.stage(env={"ONE": "1"})
    done = stage.run(["sh", "-c", "cat; echo $ONE$TWO >&2; sleep 600 & exit 3"], input="é", env={"TWO": "2"})
    assert (done.returncode, done.stdout, done.stderr) == (3, "é", "12\n")
    with pytest.raises(subprocess.CalledProcessError):
        stage.run(["false"], check=True)
    with pytest.raises(subprocess.TimeoutExpired):
        stage.run(["sleep", "600"], timeout=0.05)
    with pytest.raises(UsageError, match="no such program"):
        stage.run(["no-such-program"])


def test_an_agent_that_is_not_on_the_stage_does_not_start(fake_lab):
    stage = fake_lab.stage()
    shim = Path(stage.run("command -v gemini", shell=True).stdout.strip())
    assert shim.is_relative_to(fake_lab.home.parent)
    done = stage.run([shim])
    assert done.returncode == 127 and "gemini is not on this stage" in done.stderr


def test_a_failure_shows_the_truth_and_the_panes_of_any_server(fake_lab):
    stage = fake_lab.stage()
    stage.run("tmux -S /tmp/$(basename $(dirname $HOME)).sock new-session -d -s mine fake", shell=True)
    stage.expect_truth("idle", PATIENCE)
    with pytest.raises(WaitTimedOut) as raised:
        stage.expect_truth("idle", 0, after=fake_lab.script("Never sent.", Say("A")))
    for words in (
        "it is idle (ready)",
        "'Never sent.' has not reached",
        "mine:0.0, which reads as idle",
        "[ready]",
    ):
        assert words in str(raised.value)


def test_wrong_use_is_named(fake_lab):
    with pytest.raises(UsageError, match="does not exist"):
        fake_lab.stage(folders=["no-such-folder"])
    with pytest.raises(Unsupported, match="no trust dialog"):
        fake_lab.stage(dialog="trust")
    stage = fake_lab.stage()
    with pytest.raises(UsageError, match="is not a state"):
        stage.expect_truth("waiting")
    with pytest.raises(UsageError, match="one stage"):
        fake_lab.stage()


def test_an_agent_that_an_interpreter_runs_does_not_take_its_place(project):
    python = Path(sys.executable).resolve()
    text = (project.root / "agents/fake.toml").read_text().replace('package = "fake-agent"', "")
    command = f'command = ["{python}", "{project.agent}"]\nfolders = ["{project.agent}"]'
    adapter = adapter_for(str(project.write("mine.toml", text.replace('command = ["fake"]', command))))
    with Lab(Build(adapter, "1.9.0", "mine", adapter.own_program(python))) as lab:
        stage = lab.stage()
        assert stage.run(["mine", "--version"]).stdout == "1.9.0\n"
        assert not stage.run(f"command -v {python.name}", shell=True).stdout.startswith(str(lab.home.parent))
