"""Fact 037 on the real Codex."""

import shutil

from real_runs import run

from tuilab.places import BUILT_IN


def test_fact_037_holds_against_its_record(tmp_path):
    results, _ = run(tmp_path, "037")
    outcomes = {one["case"]: one["outcome"] for one in results}
    assert outcomes.pop("sandboxed") in ("holds", "unsupported")
    assert set(outcomes.values()) == {"holds"} and len(outcomes) >= 7


def test_a_false_claim_fails_at_its_step(tmp_path):
    shutil.copytree(BUILT_IN / "scenarios/codex", tmp_path / "scenarios/codex")
    (scenario,) = tmp_path.glob("scenarios/codex/037_*.py")
    scenario.write_text(scenario.read_text().replace("expect_records(*ABORT", "expect_records(*ABORT[1:]"))
    _, output = run(tmp_path, "037::cancel", status=1)
    assert f'fails at step "`1` (Cancel task)"   scenarios/codex/{scenario.name}:' in output
    assert "records added: custom_tool_call_output, token_count, message, turn_aborted" in output
