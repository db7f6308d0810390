import dataclasses
from pathlib import Path
from typing import get_args

import pytest

from tuilab.errors import UsageError
from tuilab.model import replies
from tuilab.model.replies import Ask, Call, CutShort, Edit, HttpError, McpCall, Parallel, Run, Say, SubAgent
from tuilab.model.reply_tables import REPLY_CLASSES
from tuilab.session.script_file import ScriptFile

SPELLINGS = {
    '{ say = "Hi.", reasoning = "Hm.", delay = 0.5 }': Say("Hi.", reasoning="Hm.", delay=0.5),
    '{ hold = "Hi.", seconds = 5 }': replies.Hold("Hi.", seconds=5),
    '{ cut_short = "Hi" }': CutShort("Hi"),
    '{ run = "ls", background = true }': Run("ls", background=True),
    '{ edit = "a.txt", text = "A" }': Edit("a.txt", "A"),
    '{ ask = "Which?", options = ["A", "B"] }': Ask("Which?", ["A", "B"]),
    '{ call = "grep", arguments = { say = "x" } }': Call("grep", {"say": "x"}),
    '{ mcp_call = "hang" }': McpCall("hang"),
    '{ sub_agent = "Look.", replies = [{ run = "ls" }] }': SubAgent("Look.", [Run("ls")]),
    '{ parallel = [{ run = "a" }, { run = "b" }], delay = 1 }': Parallel(Run("a"), Run("b"), delay=1),
    '{ http_error = 429, headers = { retry-after = "1" } }': HttpError(429, {"retry-after": "1"}),
    '{ http_error = "usage_limit" }': HttpError("usage_limit"),
    '{ repeat = { run = "ls" } }': replies.Repeat(Run("ls")),
}


class Recorder(list):
    def script(self, prompt, given):
        self.append((prompt, given))

    def unprompted(self, given):
        self.append((None, given))


def bound(tmp_path, text):
    (path := tmp_path / "replies.toml").write_bytes(text.encode())
    with ScriptFile(path).playing(turns := Recorder()):
        return turns


def one_turn(reply):
    return f'[[turn]]\nprompt = "Go."\nreplies = [{reply}]\n'


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_gives_the_reply_that_python_would(tmp_path, spelling):
    ((_, (reply,)),) = bound(tmp_path, one_turn(spelling))
    assert repr(reply) == repr(SPELLINGS[spelling])


def test_no_reply_and_no_field_is_missing_from_the_file_or_its_page():
    assert set(map(type, SPELLINGS.values())) == set(get_args(replies.Reply))
    page = (Path(__file__).parents[2] / "docs/script-file.md").read_text()
    for key, kind in REPLY_CLASSES.items():
        _, *others = sorted(dataclasses.fields(kind), key=lambda one: one.kw_only)
        assert [name for name in (key, *(one.name for one in others)) if f"`{name}`" not in page] == []
        assert not REPLY_CLASSES.keys() & {one.name for one in others}


def test_a_repeat_can_count(tmp_path):
    ((_, (repeat,)),) = bound(tmp_path, one_turn('{ repeat = { run = "touch {{count}}" } }'))
    assert [repeat.nth(1), repeat.nth(2)] == [Run("touch 1"), Run("touch 2")]


def test_each_time_has_replies_of_its_own(tmp_path):
    first, second = bound(tmp_path, one_turn('{ hold = "A" }') + "times = 2")
    assert first[0] == second[0] == "Go." and first[1][0] is not second[1][0]


def test_a_file_from_windows_and_a_turn_with_no_prompt(tmp_path):
    text = '\ufeff[[turn]]\r\nunprompted = true\r\n\r\nreplies = { say = "é" }\r\n'
    assert bound(tmp_path, text) == [(None, [Say("é")])]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ('{ Say = "A" }', "did you mean `say`? - at `turn[1].replies[0]`"),
        ('{ say = "A", run = "b" }', "`say` and `run` are two replies"),
        ('{ hold = "A", second = 5 }', "did you mean `seconds`"),
        ('{ hold = "A", seconds = "5" }', "seconds must be a number of seconds, not '5'"),
        ('{ hold = "A", until = 5 }', "at `turn[1].replies[0].until`"),
        ('{ edit = "a" }', "`edit` also needs `text`"),
        ('"Done."', "a reply is a table"),
        ("{ parallel = [{ run = 1 }] }", "at `turn[1].replies[0].parallel[0]`"),
        ('{ repeat = { say = "A" } }, { say = "B" }', "must be the last"),
        ('{ repeat = { rn = "{{count}}" } }', "did you mean `run`"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, reply, words):
    with pytest.raises(UsageError, match=r"replies\.toml, in the turn at line 4: ") as raised:
        bound(tmp_path, one_turn('{ say = "A" }') + one_turn(reply))
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[[turn]]\nreplies = []", "either a `prompt` or `unprompted = true`"),
        ('[[turn]]\nprompt = " "\nreplies = []', "must not be blank"),
        ('[[turns]]\nprompt = "A"', "unknown field `turns`"),
        ("[[turn]]\nprompt = ", "line 2|end of document"),
    ],
)
def test_a_wrong_turn_is_refused(tmp_path, text, words):
    with pytest.raises(UsageError, match=words):
        bound(tmp_path, text)
