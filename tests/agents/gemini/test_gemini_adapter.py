import json

import pytest

from tuilab import Ask, Unsupported, classify
from tuilab.agents.registry import adapter_for
from tuilab.model.wire import Request
from tuilab.scoring.corpus import read_corpus

ADAPTER = adapter_for("gemini")


def test_records_are_named_by_type_and_status_without_bookkeeping(tmp_path):
    records = [
        {"sessionId": "private"},
        {"type": "user", "content": [{"text": "private"}]},
        {"$set": {"messages": [{"type": "user"}]}},
        {"type": "gemini", "toolCalls": [{"status": "success"}, {"status": "cancelled"}]},
        {"type": "user", "content": [{"functionResponse": {"name": "private"}}]},
        {"$rewindTo": "private"},
    ]
    log = tmp_path / ".gemini/tmp/work/chats/session-1.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    names = ADAPTER.records(tmp_path).new_records()
    assert names == ["user", "gemini+success+cancelled", "functionResponse", "$rewindTo"]


def test_a_tool_that_is_not_offered_is_unsupported():
    with pytest.raises(Unsupported, match="`ask_user`"):
        ADAPTER.tool_call(Ask("Which?", ["One"]), Request("/", {}, {}, {"read_file": {}}, ()))


def test_a_sent_prompt_is_not_taken_for_the_box():
    sample = next(one for one in read_corpus(agents=["gemini"]) if "/command-" in f"/{one.name}")
    before_the_dialog, frame, _ = sample.capture(ansi=False).decode().partition("╭")
    assert frame
    assert classify(before_the_dialog, agent="gemini").state == "unknown"
