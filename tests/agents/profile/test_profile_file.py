import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tuilab import Edit, Lab, Run, Unsupported, UsageError, classify
from tuilab.agents.build import build_on_path
from tuilab.agents.profile import read_profile
from tuilab.agents.registry import adapter_for
from tuilab.model.wire import Request

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/continue.toml"
HEAD = 'command = ["toy"]\nprotocol = "chat"\n'
RULE = "\n[[rule]]\nname = 'box'\nstate = 'idle'\nrows = ['^>']\n"


@pytest.fixture
def load(tmp_path):
    def load(text, name="toy.toml"):
        (tmp_path / name).write_text(text, "utf-8")
        return adapter_for(str(tmp_path / name))

    return load


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (HEAD + "comand = []" + RULE, ["`comand`"]),
        (HEAD + "timing.timout = 3" + RULE, ["`timout`", "`timing`"]),
        (HEAD + "timing.timeout = 0" + RULE, ["`timing.timeout`"]),
        (HEAD + RULE + "stat = 'x'", ["`stat`", "`rule[0]`"]),
        (HEAD + RULE + RULE.replace("^>", "("), ["regular expression", "`rule[1].rows[0]`"]),
        (HEAD + RULE + "kinds = { task = '[' }", ["`rule[0].kinds.task`"]),
        (HEAD + RULE + "option = '(?P<lable>x)'", ["label", "`rule[0].option`"]),
        (HEAD + RULE.replace("'^>'", "{ part = 'bx' }"), ["'bx'", "`rule[0].rows[0].part`"]),
        (HEAD + "parts.a = [{ part = 'a' }]" + RULE.replace("'^>'", "{ part = 'a' }"), ["itself"]),
        (HEAD + "parts.spare = ['(']" + RULE, ["`parts.spare[0]`"]),
        (HEAD + RULE.replace("'^>'", "{ like = 'x' }"), ["up_to", "`rule[0].rows[0]`"]),
        (HEAD + RULE.replace("'^>'", ""), ["evidence", "`rule[0]`"]),
        (HEAD + "volatile = ['*']" + RULE, ["`volatile[0]`"]),
        (HEAD + "ready = '('" + RULE, ["`ready`"]),
        (HEAD + "env.URL = '{{ulr}}'" + RULE, ["{{ulr}}", "`env.URL`"]),
        (HEAD + "env.DEBUG = 1" + RULE, ["quotes", "`env.DEBUG`"]),
        (HEAD + "files.config.json = ''" + RULE, ["dots", "`files.config`"]),
        (HEAD + "files.'../x' = ''" + RULE, ["inside HOME", "`files.../x`"]),
        (HEAD + "files.'~//etc/x' = ''" + RULE, ["inside HOME"]),
        (HEAD + "records = [{ files = '/var/*', type = ['t'] }]" + RULE, ["`records[0].files`"]),
        (HEAD + "records = [{ files = 'log' }]" + RULE, ["`type`", "`records[0]`"]),
        (HEAD + "tools.run = { name = 's', arguments = { a = ['{{path}}'] } }" + RULE, ["arguments.a[0]`"]),
        (HEAD + "package = '--registry=x'" + RULE, ["`package`"]),
        (HEAD + "folders = ['nowhere']" + RULE, ["`folders[0]`"]),
        (HEAD + "name = 'Codex'" + RULE, ["built-in", "`name`"]),
        (HEAD + "name = '../x'" + RULE, ["`name`"]),
        (HEAD.replace("chat", "grpc") + RULE, ["anthropic", "`protocol`"]),
        (RULE, ["`command`"]),
        (HEAD, ["`rule`"]),
        (HEAD + "oops", ["line 3"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_mistake_names_the_file_and_the_key(load, text, parts):
    with pytest.raises(UsageError) as caught:
        load(text + "\n")
    assert [part for part in ["toy.toml: ", *parts] if part not in str(caught.value)] == []


def test_crlf_and_a_bom_read_the_same(tmp_path):
    (tmp_path / "continue.toml").write_text(EXAMPLE.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert read_profile(tmp_path / "continue.toml") == read_profile(EXAMPLE)


def test_a_lab_has_agents_of_its_own(tmp_path, monkeypatch):
    (tmp_path / "agents").mkdir()
    (tmp_path / "tuilab.toml").touch()
    (tmp_path / "agents/Toy.toml").write_text(HEAD + RULE)
    monkeypatch.chdir(tmp_path / "agents")
    assert adapter_for("TOY", tmp_path).name == "toy"
    assert classify("> ", agent="toy").state == "idle"
    with pytest.raises(UsageError, match=r"unknown agent 'tyo'.* toy"):
        adapter_for("tyo", tmp_path)


def test_a_command_goes_into_its_tool_call_as_text():
    adapter, command = adapter_for(str(EXAMPLE)), r'echo "{{text}}" \1'
    request = Request("/", {}, {}, {"Bash": {}}, ())
    assert adapter.tool_call(Run(command), request).arguments == {"command": command}
    with pytest.raises(UsageError, match=r"no tool 'Write', but: Bash - at `tools.edit.name`"):
        adapter.tool_call(Edit("a", "b"), request)


def test_what_a_profile_leaves_out_is_unsupported(load):
    adapter = load(HEAD + RULE)
    with pytest.raises(Unsupported, match=r"tools\.run"):
        adapter.tool_call(Run("ls"), Request("/", {}, {}, {}, ()))
    with pytest.raises(Unsupported, match=r"dialogs\.approve"):
        _ = adapter.approve_label


def test_each_format_of_records(load, tmp_path):
    logs = """records = [
      { files = "logs/*.jsonl", type = ["event.type", "type"], skip = ["tick"] },
      { files = "~/chat.json", format = "document", type = ["history.role"] },
      { files = "log.db", format = "sqlite", table = [{ name = "call", type = "kind", outcomes = ["end"] }] },
    ]"""
    records = load(HEAD + logs + RULE).records(tmp_path)
    assert records.new_records() == []
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/[1].jsonl").write_text('{"type":"tick"}\n{"type":"x","event":{"type":"start"}}\n')
    (tmp_path / "chat.json").write_text(json.dumps({"history": [{"role": "user"}]}))
    with closing(sqlite3.connect(tmp_path / "log.db")) as database:
        database.executescript("CREATE TABLE call (kind, [end]); INSERT INTO call VALUES ('shell', 'ok')")
    assert records.new_records() == ["start", "user", "shell", "shell.ok"]
    (tmp_path / "chat.json").write_text('{"history": [{"ro')
    assert records.new_records() == []
    (tmp_path / "chat.json").write_text(json.dumps({"history": [{"role": "user"}, {"role": "assistant"}]}))
    assert records.new_records() == ["assistant"]


def test_a_script_beside_its_profile_runs_a_turn(load, tmp_path):
    (tmp_path / "agent.py").write_bytes((ROOT / "tests/fake_agent/agent.py").read_bytes())
    rest = (ROOT / "tests/fake_agent/fake.toml").read_text().splitlines()
    adapter = load(
        f"""command = [{json.dumps(sys.executable)}, "{{{{folder}}}}/agent.py"]
        release = "1.9.0"
        files.".toy/config.json" = '{{"base": {{"url": "{{{{ url }}}}"}}}}'
        """
        + "\n".join(line for line in rest if not line.startswith(("command =", "package =")))
    )
    with Lab(build_on_path(adapter)) as lab:
        tui = lab.launch()
        tui.submit("Make a file.", reply=Run("touch made"))
        tui.approve()
        tui.expect_file("made")
        tui.expect_records("prompt", "call", "result", "answer")
        written = json.loads((lab.home / ".toy/config.json").read_text())
        assert written == {"base": {"url": f"http://127.0.0.1:{lab.session.enclosure.port}/v1"}}


def test_the_manual_shows_the_example_as_it_is():
    example = EXAMPLE.read_text("utf-8").partition("\n")[2]
    assert f"```toml\n{example}```" in (ROOT / "docs/profiles.md").read_text("utf-8")
