import shutil
from collections import Counter
from pathlib import Path

import pytest
from real_runs import contents, run

MARKER = "zebraquartz"
KEYS = ["OPENAI_API_KEY", "CODEX_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GITHUB_TOKEN", "MARKER"]
# Their downloads and starts are too slow for every run of the tests.
OTHERS = [pytest.param(name, marks=pytest.mark.soak) for name in ("claude", "gemini", "opencode", "corbits")]


@pytest.mark.parametrize("agent", ["codex", *OTHERS])
def test_a_marker_in_records_requests_hooks_and_environment_stays_in(tmp_path, agent):
    scenario = shutil.copy(Path(__file__).with_name("planted_markers.py"), tmp_path)
    reports = ("--junit", "out/junit.xml", "--summary", "out/summary.md")
    results, output = run(tmp_path, scenario, *reports, agent=agent, status=1, **dict.fromkeys(KEYS, MARKER))

    assert [result["outcome"] for result in results] == ["fails", "error"], output
    assert "RuntimeError" in results[1]["failure"]["summary"]
    for result in results:
        hooks = ["hook-input"] if agent in ("codex", "claude", "gemini") else []
        assert result["observed"]["has the marker"] == [*hooks, "records", "requests"]
        real, planted = (Counter(step["records"]) for step in result["steps"])
        assert real and real + Counter(["(withheld)", "(malformed)"]) <= planted
        trace = tmp_path / "out" / result["trace"]
        assert '"o"' in trace.read_text() and "Recorded" in trace.with_suffix(".events.jsonl").read_text()
    written = b"".join(contents(tmp_path / "out").values()).decode()
    assert MARKER not in output + written
    assert str(Path.home()) + "/" not in written and "/tmp/" not in written
