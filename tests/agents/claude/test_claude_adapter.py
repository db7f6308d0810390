import json
import platform

import pytest

from tuilab import Run, TuilabError, Unsupported, classify
from tuilab.agents.registry import adapter_for
from tuilab.model.wire import Request
from tuilab.scoring.corpus import read_corpus

ADAPTER = adapter_for("claude")


def unpack(node_modules, *builds):
    wrapper = node_modules / ADAPTER.package
    (wrapper / "bin").mkdir(parents=True)
    (wrapper / "package.json").write_text(json.dumps({"bin": {"claude": "bin/claude.exe"}}))
    (wrapper / "bin/claude.exe").write_text("exit 126\n")
    for build in builds:
        (node_modules / f"{ADAPTER.package}-{build}").mkdir()
        (node_modules / f"{ADAPTER.package}-{build}/claude").touch()


@pytest.mark.parametrize(("libc", "build"), [("glibc", "linux-x64"), ("", "linux-x64-musl")])
def test_the_binary_for_this_libc_runs_in_place_of_the_stub(tmp_path, monkeypatch, libc, build):
    monkeypatch.setattr(platform, "libc_ver", lambda: (libc, ""))
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    unpack(tmp_path, "linux-x64", "linux-x64-musl")
    assert ADAPTER.installed_program(tmp_path).command == (f"{tmp_path}/{ADAPTER.package}-{build}/claude",)


def test_the_stub_alone_is_no_build(tmp_path):
    unpack(tmp_path)
    with pytest.raises(TuilabError, match="no Claude Code binary"):
        ADAPTER.installed_program(tmp_path)


def test_records_are_named_by_type_and_flag_without_bookkeeping(tmp_path):
    failed = {"content": [{"type": "tool_result", "is_error": True, "content": "private"}]}
    records = [
        {"type": "user", "message": {"content": "private"}},
        {"type": "api-request-blob", "message": failed},
        {"type": "user", "message": {"content": [{"type": "tool_result", "is_error": False}]}},
        {"type": "user", "message": failed},
        {"type": "user", "message": failed, "toolDenialKind": "user-rejected", "toolDenialBeforeRun": True},
        {"type": "system", "subtype": "turn_duration"},
        {"type": "queue-operation", "operation": "enqueue", "content": "private"},
        {"type": "some private words"},
    ]
    log = tmp_path / ".claude/projects/work/session.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert ADAPTER.records(tmp_path).new_records() == [
        "user",
        "tool_result",
        "tool_result+is_error",
        "tool_result+toolDenialBeforeRun",
        "turn_duration",
        "enqueue",
        "(withheld)",
    ]


def test_a_tool_that_is_not_offered_is_unsupported():
    with pytest.raises(Unsupported, match="`Bash`"):
        ADAPTER.tool_call(Run("true"), Request("/v1/messages", {}, {}, {"Read": {}}, ()))


def test_a_digit_is_no_key_while_the_box_below_a_dialog_has_the_keyboard():
    samples = [sample for sample in read_corpus(agents=["claude"]) if "above-draft" in sample.name]
    assert samples
    for sample in samples:
        reading = classify(sample.capture(ansi=False), agent="claude")
        assert reading.options
        assert not reading.keys


def test_a_numbered_draft_is_no_dialog():
    sample = next(one for one in read_corpus(agents=["claude"]) if "answered-draft" in one.name)
    text = sample.capture(ansi=False).decode()
    assert "a draft" in text
    assert classify(text.replace("a draft", "1. Yes\n  2. No"), agent="claude").state == "idle"
