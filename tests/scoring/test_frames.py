import json
import random
from itertools import combinations, product

import msgspec
import pytest
from click.testing import CliRunner

from tuilab import Screen
from tuilab.agents.registry import adapter_for, built_in_agents
from tuilab.cli import main
from tuilab.scoring.frames import LabelledFrame, Recording
from tuilab.scoring.hostile import hostile_text
from tuilab.scoring.variations import Choice, Variation, pairwise, variations

IDLE = "• An answer\n\n\x1b[2m  Worked for 2s\x1b[0m\n\n› Ask Codex to do anything\n\n  a-model · ~/work\n"
STREAMING = IDLE.replace("  Worked for 2s", "")


def test_every_two_values_meet_in_few_rows():
    factors = ["abc", "abc", "abc", "xy", "xy", "xy", "z"]
    rows = pairwise(factors, random.Random(1))
    for one, other in combinations(range(len(factors)), 2):
        assert {(row[one], row[other]) for row in rows} == set(product(factors[one], factors[other]))
    assert len(rows) <= 13


@pytest.mark.parametrize("agent", built_in_agents())
def test_the_seed_alone_draws_the_sessions(agent):
    first, again, other = (variations(adapter_for(agent), ["1.0.0"], seed) for seed in (1, 1, 2))
    assert first == again != other
    assert min(one.size for one in first) == (40, 12)


def test_hostile_text_is_made_of_the_screens_and_repeats_by_its_seed():
    texts = [hostile_text([Screen(IDLE).text], random.Random(seed), 2) for seed in (*range(20), 0)]
    assert texts[0] == texts[-1] and len(set(texts)) > 10
    assert any(text.endswith("Worked for 2s\n\n") for text in texts)


def judged(folder, *frames, stopped=""):
    variation = Variation("0.164.0", "tmux", (80, 24), {}, Choice(), 7)
    recording = Recording(1, "codex", variation, list(frames), stopped)
    (folder / "frames").mkdir()
    recording.path_in(folder).write_bytes(msgspec.json.encode(recording))
    result = CliRunner().invoke(main, ["frames", str(folder), "--json"])
    return result.exit_code, json.loads(result.stdout)


def frame(text, *states, **more):
    return LabelledFrame(text, "work", "a scene", list(states), **more)


@pytest.mark.parametrize(
    ("last", "status", "counts"),
    [
        (frame(IDLE, "idle"), 0, {"frames": 100, "right": 100}),
        (frame(IDLE, "busy"), 1, {"right": 99, "certain_and_wrong": 1}),
        (frame(STREAMING, "busy"), 0, {"frames": 100, "right": 99, "certain_and_wrong": 0}),
        (frame(IDLE, "busy", "idle", changing=True), 0, {"frames": 99, "within_lag": 1}),
        (frame(IDLE, "busy", "dialog", changing=True), 1, {"certain_and_wrong": 1}),
        (frame(IDLE, "unknown"), 0, {"frames": 99}),
        (frame(IDLE, "idle", draft=True), 0, {"right": 100, "details_wrong": 1}),
    ],
)
def test_how_a_frame_counts(tmp_path, last, status, counts):
    exit_code, report = judged(tmp_path, *[frame(IDLE, "idle")] * 99, last)
    assert exit_code == status and report.items() >= counts.items()


def test_a_turn_that_only_earlier_frames_show_is_right_in_order(tmp_path):
    working = frame(STREAMING.replace("answer", "answer\nWorking \x1b[2m(1s • esc to interrupt)"), "busy")
    _, report = judged(tmp_path, working, frame(STREAMING, "busy", t=1), frame(STREAMING, "idle", t=3))
    assert (report["right"], report["right_in_order"]) == (2, 3)


def test_a_reading_that_earlier_frames_make_certain_and_wrong_fails(tmp_path):
    spinning = LabelledFrame(STREAMING, "⠋ work", "a scene", ["busy"])
    status, report = judged(tmp_path, *[spinning] * 99, frame(STREAMING, "busy"))
    assert (status, report["certain_and_wrong"]) == (1, 1)


def test_too_many_doubtful_misses_fail(tmp_path):
    assert judged(tmp_path, frame(IDLE, "idle"), frame(STREAMING, "busy"))[0] == 1


@pytest.mark.parametrize(("frames", "stopped"), [([], ""), ([frame(IDLE, "idle")], "it crashed")])
def test_a_session_that_measured_too_little_is_no_pass(tmp_path, frames, stopped):
    assert judged(tmp_path, *frames, stopped=stopped)[0] == 3


def test_a_detector_gets_the_frames_that_have_one_truth(tmp_path):
    judged(tmp_path, frame(IDLE, "idle"), frame(IDLE, "busy", "idle", changing=True), frame(IDLE, "dialog"))
    result = CliRunner().invoke(main, ["score", "echo idle", str(tmp_path), "--json"])
    report = json.loads(result.stdout)
    assert (report["screens"], report["missed"][0]["screen"]) == (2, "codex-0.164.0-00000007/2")


def test_the_truth_and_not_the_rules_labels_a_recorded_session(project, monkeypatch):
    profile = project.root / "agents/fake.toml"
    right_rules = profile.read_text()
    profile.write_text(right_rules.replace('state = "busy"', 'state = "idle"'))
    report = project.json("frames", "--agent", "fake@1.9.0", "--sessions", "1", "--out", "seen", status=1)
    assert {one["scene"] for one in report["missed"] if "read as idle" in one["problem"]} >= {
        "answering",
        "running",
    }
    assert report["certain_and_wrong"] and not report["stopped"]
    profile.write_text(right_rules)
    monkeypatch.chdir(project.root)
    again = json.loads(CliRunner().invoke(main, ["frames", "seen", "--json"]).stdout)
    assert not again["certain_and_wrong"] and again["right"] > report["right"]
