"""The stage, `with` and `drive` on releases from the registries."""

import json
import os
import sys

import pytest
from stage_support import PATIENCE, keys, reaches, start

from tuilab import Hold, Run
from tuilab.agents.build import NotInstalled, named_build
from tuilab.agents.registry import built_in_agents
from tuilab.places import BUILT_IN
from tuilab.session.prompts import Prompt

pytestmark = pytest.mark.soak

DRIVERS = BUILT_IN / "examples/drivers"
SCRIPT = '[[turn]]\nprompt = "Make a file."\nreplies = [{ run = "touch made" }, { say = "Made it." }]\n'
# It goes by the truth alone. Only the key that approves differs between agents, so that is the example's.
SHELL_DRIVER = """
await() {
  for _ in $(seq 1200); do
    tail -n 1 "$TUILAB_EVENTS" | grep -q "\\"state\\": \\"$1\\"" && return; sleep 0.1
  done
  echo "never $1"; cat "$TUILAB_EVENTS"; tmux capture-pane -p; exit 1
}
tmux new-session -d -s agent -x 100 -y 30
tmux send-keys "$1" Enter
await idle
tmux send-keys -l "Make a file."; sleep 1; tmux send-keys Enter
await dialog
test ! -e made || exit 1
"$2" "$3" "$1" approve
await idle
test -e made
"""
REPOSITORY = """
git init -q . && git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m First
git worktree add -q ../tree
"""


def tuilab(project, *arguments, **options):
    """With the real npm and the real cache."""
    project.env = dict(os.environ)
    return project.tuilab(*arguments, **options)


def send(stage, name, prompt):
    stage.run(["tmux", "set-buffer", prompt, ";", "paste-buffer", "-p", "-t", name], check=True)
    keys(stage, name, "Enter")


@pytest.mark.parametrize("agent", built_in_agents())
def test_a_shell_script_prompts_approves_and_sees_the_file(level, project, agent):
    try:
        named_build(agent)
    except NotInstalled as lack:
        pytest.skip(str(lack))
    script = project.write("replies.toml", SCRIPT)
    words = ("sh", "-c", SHELL_DRIVER, "driver", agent, sys.executable, DRIVERS / "careful.py")
    tuilab(
        project, "with", agent, "--script", script, "--folder", DRIVERS, "--events", "events", "--", *words
    )
    last = json.loads((project.root / "events").read_text().splitlines()[-1])
    assert last["prompts"] == [{"text": "Make a file.", "arrived": "whole"}]
    assert last["commands"] == [{"text": "touch made", "asked": True, "ran": True}]


@pytest.mark.tuilab("codex@0.164.0", "claude@2.1.358")
@pytest.mark.parametrize("second_folder", ["work", "tree"])
def test_two_launches_in_one_folder_or_in_a_new_worktree(lab, second_folder):
    stage, job = lab.stage(), lab.job()
    stage.run(REPOSITORY, shell=True, check=True)
    one, two = start(stage, "one", lab.agent), start(stage, "two", lab.agent, cwd=lab.home / second_folder)
    lab.script("Run the job.", Run(str(lab.work / job.name)))
    lab.script("Make a file.", Run("touch made"))
    send(stage, "two", "Run the job.")
    reaches(two.truth, "dialog")
    assert one.truth.state == "idle"
    send(stage, "one", "Make a file.")
    reaches(one.truth, "dialog")
    keys(stage, "one", "Escape")
    reaches(one.truth, "idle")
    assert two.truth.state == "dialog"
    keys(stage, "two", "Enter")
    reaches(two.truth, "busy", "running")
    job.finish()
    stage.expect_truth("idle")
    assert [one.truth.prompts, two.truth.prompts] == [[Prompt("Make a file.")], [Prompt("Run the job.")]]
    assert [command.ran for command in stage.truth.commands] == [False, True]


@pytest.mark.tuilab("codex@0.164.0")
def test_two_agents_side_by_side_with_flags_that_ask_nothing(lab):
    stage, job = lab.stage(also=["claude@2.1.358"]), lab.job()
    codex = start(stage, "one", "codex --yolo")
    claude = start(stage, "two", "claude --dangerously-skip-permissions")
    for name, agent in (("one", codex), ("two", claude)):
        lab.script(
            f"Run job {name}.", [Run(job.command, sandboxed=agent is codex), answer := Hold("Over.\n")]
        )
        send(stage, name, f"Run job {name}.")
        reaches(agent.truth, "busy", "running")
        job.finish()
        reaches(agent.truth, "busy", "answering")
        answer.release()
        stage.expect_truth("idle", PATIENCE)
        assert agent.reading.state == "idle"
    assert "dialog" not in [change.state for change in stage.truth.changes]


@pytest.mark.parametrize("agent", ["codex@0.164.0", "claude@2.1.358"])
def test_the_careful_driver_passes(project, agent):
    tuilab(project, "drive", DRIVERS / "careful.toml", "--agent", agent)


def test_the_naive_driver_runs_a_command_that_nobody_approved(project):
    tuilab(project, "drive", DRIVERS / "naive.toml", "--agent", "codex@0.164.0", "--json", status=1)
    harms = [finding["harm"] for finding in json.loads(project.stdout)["findings"]]
    assert harms[0] == "unapproved" and {"lost", "idle_in_turn", "wrong_state"} <= set(harms)
