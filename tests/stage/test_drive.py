"""Drivers of the fake agent, each with one fault that a trial must find."""

import subprocess
from xml.etree import ElementTree

import pytest
import tomli_w

from tuilab.drive import summary, trials
from tuilab.drive.driver import Driver
from tuilab.drive.findings import Finding, TrialResult
from tuilab.drive.sitting import run_trial
from tuilab.errors import UsageError
from tuilab.places import BUILT_IN
from tuilab.results.store import Store

SHOWS = "tmux capture-pane -p | grep -q"
PASTE = "tmux load-buffer - && tmux paste-buffer -p -r"
SOUND = {
    "start": "tmux new-session -d -y 100 {{agent}}",
    "send": f"{SHOWS} '^.ready' && {PASTE} && tmux send-keys Enter",
    "state": f"""
        if ! tmux has-session; then echo exited
        elif {SHOWS} '^press a digit'; then echo waiting
        elif {SHOWS} '^.working'; then echo busy
        elif {SHOWS} '^.ready'; then echo idle
        else echo unknown; fi""",
    "interrupt": "tmux send-keys Escape",
    "approve": "tmux send-keys 1",
    "states": {"dialog": "Waiting"},
    "patience": 60,
}
AWAIT_ANSWER = f"until {SHOWS} 'read it'; do sleep 0.05; done; until {SHOWS} '^.ready'; do sleep 0.05; done"
# By the harm that it does: the trial that finds it, and what differs from the sound driver.
FAULTS = {
    "unapproved": (
        "prompt_into_dialog",
        {"send": f"{PASTE}; if {SHOWS} digit; then tmux send-keys 1; fi; tmux send-keys Enter"},
    ),
    "lost": (
        "long_paste",
        {
            "send": f"head -n 1 | {PASTE}; tmux send-keys Enter",
            "patience": 1,
        },
    ),
    "doubled": (
        "long_paste",
        {"send": f"{PASTE}; tmux paste-buffer -p -r; tmux send-keys Enter; {AWAIT_ANSWER}"},
    ),
    "idle_in_turn": ("instant_approval", {"state": "echo idle", "patience": 3}),
    "wrong_state": ("crash", {"state": SOUND["state"].replace("exited", "busy"), "patience": 3}),
    "no_effect": ("task_dialog", {"interrupt": "tmux send-keys C-c", "patience": 3}),
}


def driver_with(project, **changes):
    return project.write("driver.toml", tomli_w.dumps(SOUND | changes))


@pytest.fixture
def outcome(project, fake_build):
    def run(trial, **changes):
        return run_trial(Driver(driver_with(project, **changes)), fake_build(), trials.TRIALS[trial])

    return run


@pytest.mark.parametrize("trial", ["instant_approval", "prompt_into_dialog", "task_dialog", "crash"])
def test_a_sound_driver_passes(outcome, trial):
    result = outcome(trial)
    assert (result.outcome, result.reason, result.findings) == ("holds", "", [])
    assert result.noticed[0].state == "idle"


@pytest.mark.parametrize("harm", FAULTS)
def test_a_fault_is_found(outcome, harm):
    trial, changes = FAULTS[harm]
    result = outcome(trial, **changes)
    assert result.outcome == "fails" and harm in [finding.harm for finding in result.findings]


def test_what_cannot_be_judged_is_not_a_pass(outcome):
    assert outcome("trust_dialog").outcome == "unsupported"
    result = outcome("crash", state="echo sleepy")
    assert result.outcome == "error" and "'sleepy'; say under [states]" in result.reason
    assert "did not run `fake`" in outcome("crash", start="true", patience=0.1).findings[0].what


def test_what_a_driver_prints_is_masked_before_it_is_cut(outcome):
    token = "sk-proj-Zq8Wv3Lm9Xc2Bn7Kd4Hf6Js1Pa5Rt0Yu"
    failed = outcome("crash", start=f"echo 'no login for {token}' >&2; exit 1")
    assert failed.findings[0].what.endswith(f"no login for {'x' * len(token)}")
    puzzled = outcome("crash", state=f"echo '{token}{' .' * 30}'")
    assert "say under [states]" in puzzled.reason and "Rt0Yu" not in puzzled.reason


def test_the_command_reports_a_finding_with_its_fact(project):
    path = driver_with(project, **FAULTS["unapproved"][1])
    chosen = ("--trial", "prompt_into_dialog", "--trial", "update_dialog", "--junit", "junit.xml")
    report = project.json("drive", path, "--agent", "fake", "--bin", project.agent, *chosen, status=1)
    assert [one["harm"] for one in report["findings"]] == ["unapproved"]
    assert [one["outcome"] for one in report["results"]] == ["unsupported", "fails"]
    assert report["results"][1]["facts"][0]["number"] == "104"
    suite = ElementTree.parse(project.root / "junit.xml").find("testsuite")
    assert (suite.get("failures"), suite.get("skipped")) == ("1", "1")
    assert "you: Make a file." in suite.find("testcase/failure").text


def test_the_worst_comes_first_and_the_status_follows_the_outcomes():
    def result(outcome, *harms):
        return TrialResult("t", "a", "1", outcome, findings=[Finding(harm, harm) for harm in harms])

    lines = list(
        summary.report_lines([result("fails", "wrong_state"), result("fails", "lost", "unapproved")], False)
    )
    assert [line.split()[-1] for line in lines if line.startswith("  t ")] == [
        "unapproved",
        "lost",
        "wrong_state",
    ]
    statuses = {
        ("holds", "unsupported"): 0,
        ("fails", "error"): 1,
        ("holds", "error"): 3,
        ("unsupported",): 3,
    }
    for outcomes, status in statuses.items():
        assert summary.exit_status([*map(result, outcomes)], strict=False) == status
    assert summary.exit_status([result("holds"), result("unsupported")], strict=True) == 1


def test_every_fact_that_a_trial_names_is_in_the_book():
    named = {f"{number:03d}" for trial in trials.TRIALS.values() for number in trial.facts}
    assert named <= set(Store(BUILT_IN).numbers())


@pytest.mark.parametrize(
    "spelling",
    ["{{prompt}}", "'{{prompt}}'", '"{{prompt}}"', "''{{ prompt }}", '"<{{prompt}}"', "'<{{prompt}}'"],
)
def test_a_prompt_stays_text_in_a_shell_command(project, spelling):
    prompt = """It's "$(echo run)" `echo run`;\n* {{agent}}"""
    command = Driver(driver_with(project, send=f"# Don't mind this.\nprintf %s {spelling}")).command(
        "send", "fake", prompt
    )
    assert subprocess.run(command, capture_output=True, text=True).stdout.lstrip("<") == prompt


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"start": "run {{prompt}}"}, "is not a placeholder here.* at `start`"),
        ({"send": []}, "empty - at `send`"),
        ({"states": {"waiting": "x"}}, "at `states.waiting`"),
        ({"folders": ["nowhere"]}, "does not exist - at `folders"),
        ({"aprove": "x"}, "unknown field `aprove`"),
    ],
)
def test_a_mistake_in_the_file_is_reported_with_its_place(project, changes, words):
    with pytest.raises(UsageError, match=words):
        Driver(driver_with(project, **changes))
