import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuilab.agents import records
from tuilab.agents.records import MALFORMED, OVERSIZED, WITHHELD, JsonLines, Record


def follower(folder):
    return JsonLines(folder, "**/*.jsonl", lambda line: line.type("payload.type", "type"))


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["message", "turn_aborted"]), st.text())), st.data())
def test_a_log_cut_at_any_bytes_gives_each_record_once(tmp_path_factory, lines, data):
    folder = tmp_path_factory.mktemp("log")
    log = "".join(
        json.dumps({"text": text, "type": name}, ensure_ascii=False) + "\n" for name, text in lines
    ).encode()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(log)))))
    source, names = follower(folder), []
    for start, end in zip([0, *cuts], [*cuts, len(log)], strict=True):
        append(folder / "a.jsonl", log[start:end])
        names += source.new_records()
    assert names == [name for name, _ in lines]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (b'{"type": "event_msg", "payload": {"type": "token_count"}}', "token_count"),
        (b'{"type": "turn_context", "payload": {"type": null}}\r', "turn_context"),
        (rb'{"type": "cut", "text": "half an emoji \ud83d"}', "cut"),
        (b'{"type": "the secret is MARKER"}', WITHHELD),
        (b'{"type": "sk-proj-4f9a1c77MARKER"}', WITHHELD),
        (b'{"type": "/home/someone/MARKER"}', WITHHELD),
        (b'{"type": {"text": "MARKER"}}', WITHHELD),
        (b'{"type": "a", "text": "MARKER', MALFORMED),
        (b'["MARKER"]', MALFORMED),
        (b'{"type": "\xff\xfeMARKER"}', MALFORMED),
        (b'{"payload": ' + b"[" * 100_000, MALFORMED),
    ],
)
def test_only_what_looks_like_a_type_comes_out(tmp_path, line, name):
    append(tmp_path / "a.jsonl", line + b"\n\n")
    assert follower(tmp_path).new_records() == [name]


def test_a_50_mb_record_is_named_and_one_past_the_limit_is_skipped(tmp_path, monkeypatch):
    append(tmp_path / "a.jsonl", b'{"text": "' + b"M" * 50_000_000 + b'", "type": "big"}\n{"type": "next"}\n')
    assert follower(tmp_path).new_records() == ["big", "next"]
    monkeypatch.setattr(records, "LONGEST_RECORD", 2**22)
    assert follower(tmp_path).new_records() == [OVERSIZED, "next"]


def test_a_linked_session_counts_once(tmp_path):
    (tmp_path / "one").mkdir()
    (tmp_path / "latest").symlink_to("one")
    append(tmp_path / "one/a.jsonl", b'{"type": "a"}\n')
    assert JsonLines(tmp_path, "*/a.jsonl", lambda line: line.type("type")).new_records() == ["a"]


def test_a_path_goes_through_lists():
    record = Record(b'{"content": [{"type": "text"}, "x", {"type": "call", "failed": true, "ran": false}]}')
    assert record.types("content.type") == ["text", "call"]
    assert [record.has(f"content.{key}") for key in ("failed", "ran", "other")] == [True, False, False]
