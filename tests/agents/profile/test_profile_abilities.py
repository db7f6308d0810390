"""A user's profile can do what a built-in agent does."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import tuilab.agents
from tuilab import Ask, Edit, McpCall, Run, SubAgent, Unsupported, UsageError, classify
from tuilab.agents.adapter import DUMMY_KEY, Setup
from tuilab.agents.registry import adapter_for, built_in_agents
from tuilab.install.program import Program
from tuilab.model.wire import Message, Request, ToolCall
from tuilab.results.steps import Leeway
from tuilab.terminal.enclosure import Enclosure

BUILT_IN = Path(tuilab.agents.__file__).parent
HEAD = 'command = ["toy", "chat"]\nprotocol = "chat"\n'
RULE = "rule = [{ name = 'box', state = 'idle', rows = ['^>'] }]\n"
SETTINGS = """
settings = { file = ".toy/config.toml", values = { url = "{{url}}", look = { tips = false, dark = true } } }
answered.trust.values.trusted = ["{{work}}"]
answered.theme = { file = ".toy/state.json", values.seen = true, env.THEME = "dark" }
answered.tour.env.TOUR = "off"
hooks.values.hooks = [{ on = "{{event}}", run = "{{command}}" }]
default_flags = [{ flags = ["--mode", "ask"], unless = ["--yolo"], unless_setting = "approval.mode" }]
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "toy.toml").write_text(HEAD + RULE + text, "utf-8")
        return adapter_for(str(tmp_path / "toy.toml"))

    return load


@pytest.fixture
def setup(tmp_path):
    with Enclosure(isolated=True) as enclosure:
        yield Setup(Program((sys.executable,), (tmp_path,)), "1.0.0", enclosure)


def config(setup):
    return tomllib.loads((setup.enclosure.home / ".toy/config.toml").read_text())


def offering(*tools, last=""):
    return Request("/", {}, {}, {tool: {} for tool in tools}, [Message("user", last)])


def test_settings_hooks_and_answers_meet_in_the_agents_files(load, setup):
    asked = {"settings": {"look": {"tips": None}}, "hooks": {"Stop": "a", "Start": "b"}, "dialog": "theme"}
    assert load(SETTINGS).prepare(replace(setup, **asked)).env == {"TOUR": "off"}
    assert config(setup) == {
        "url": f"{setup.model_url}/v1",
        "look": {"dark": True},
        "trusted": [str(setup.work)],
        "hooks": [{"on": "Stop", "run": "a"}, {"on": "Start", "run": "b"}],
    }
    assert not (setup.enclosure.home / ".toy/state.json").exists()


def test_a_later_launch_keeps_what_the_agent_wrote_and_trusts_only_a_folder_that_it_names(load, setup):
    adapter, folder = load(SETTINGS), Path('/a "tree" {{key}}')
    adapter.prepare(setup)
    (setup.enclosure.home / ".toy/config.toml").write_text('own = 1\ntrusted = ["/earlier"]')
    adapter.prepare(replace(setup, first=False))
    for _ in range(2):
        adapter.prepare(replace(setup, first=False, folder=folder))
    assert config(setup) == {"own": 1, "trusted": ["/earlier", str(folder)]}


@pytest.mark.parametrize(
    ("flags", "settings", "added"),
    [
        (("--mode-line",), {}, ("--mode", "ask")),
        (("--mode=auto",), {}, ()),
        (("--yolo",), {}, ()),
        ((), {"approval": {"mode": "auto"}}, ()),
    ],
)
def test_default_flags_give_way_to_the_callers_choice(load, setup, flags, settings, added):
    launch = load(SETTINGS).prepare(replace(setup, flags=flags, settings=settings))
    assert launch.arguments == ("chat", *added, *flags)


def test_claude_code_is_told_that_the_dummy_key_was_approved():
    assert adapter_for("claude").profile.answered["key"].values["customApiKeyResponses"]["approved"] == [
        DUMMY_KEY[-20:]
    ]


def test_questions_and_kinds_of_command(load):
    adapter = load("""
        tools.ask = { name = "ask", arguments.q = ["{{question}}", "{{options}}"], option.text = "{{label}}" }
        [tools.run]
        name = "sh"
        arguments.commands = ["{{command}}"]
        foreground.limit = 9
        background.detach = true
        sandboxed.jail = true
    """)
    actions = [Ask("Which?", ["A", "B"]), Run("ls"), Run("ls", sandboxed=True, background=True)]
    assert [adapter.tool_call(action, offering("sh", "ask")).arguments for action in actions] == [
        {"q": ["Which?", [{"text": "A"}, {"text": "B"}]]},
        {"commands": ["ls"], "limit": 9},
        {"commands": ["ls"], "detach": True, "jail": True},
    ]


@pytest.mark.parametrize("name", sorted(set(built_in_agents()) - {"codex"}))
def test_a_sandbox_is_never_dropped_in_silence(name):
    adapter = adapter_for(name)
    with pytest.raises(Unsupported, match="sandboxed"):
        adapter.tool_call(Run("ls", sandboxed=True), offering(adapter.profile.tools.run.name))


def test_a_path_is_made_absolute_in_the_folder_that_the_request_names():
    request = offering("write_file", last="I'm currently working in the directory: /a tree\nMore.")
    calls = [adapter_for("qwen").tool_call(Edit(path, ""), request) for path in ("notes", "/other")]
    assert [call.arguments["file_path"] for call in calls] == ["/a tree/notes", "/other"]


def test_a_side_request_may_carry_tools(load):
    adapter = load('side_prompt = "^Suggest"\ntools.run = { name = "sh", arguments = {} }')
    requests = [offering("sh", last="Suggest one"), offering(last="Go"), offering("sh", last="Go. Suggest")]
    assert [adapter.is_turn(request) for request in requests] == [False, False, True]


def test_a_race_applies_only_to_its_own_steps(load):
    adapter = load(
        """races = [
            { when = ["a", "b"], any_order = true, racing = ["c"] },
            { at_exit = true, among_others = true },
        ]"""
    )
    assert adapter.leeway(["a"], False) == Leeway()
    assert adapter.leeway(["b", "a"], False) == Leeway(True, frozenset("c"))
    assert adapter.leeway([], True) == Leeway(among_others=True)


def test_records_in_the_folder_that_the_agent_runs_in(load, tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/log").write_text('{"type": "tick.tock"}\n{"type": "turn"}\n')
    adapter = load('records = [{ files = "{{work}}/log", type = ["type"], skip = ["tick.*"] }]')
    assert adapter.records(tmp_path / "home", tmp_path / "tree").new_records() == ["turn"]


@pytest.mark.parametrize(
    ("log", "prompted", "words"),
    [
        (
            'files = "lgo.jsonl", type = ["type"]',
            False,
            "matches no file, but there are records in ~/log.jsonl",
        ),
        ('files = "log.jsonl", type = ["tpye"]', True, "no record was ever read"),
        ('files = "x.json", format = "document", type = ["a.role"]', True, "no record was ever read"),
    ],
)
def test_a_log_that_is_misspelt_is_not_taken_for_a_silent_one(load, tmp_path, log, prompted, words):
    logs = load(f"records = [{{ {log} }}]").records(tmp_path)
    logs.check_followed(prompted=False)
    (tmp_path / "log.jsonl").write_text('{"type": "start"}\n')
    assert logs.new_records() == []
    with pytest.raises(UsageError, match=words):
        logs.check_followed(prompted)


@pytest.mark.parametrize(
    ("logs", "name"),
    [
        ('{ files = "sesion.log", type = ["type"], late = true }', "session.log"),
        ('{ files = "session", type = ["type"] }', "work/.agent/history"),
        ('{ files = "empty.jsonl", type = ["type"] }', "full.jsonl"),
        ('{ files = "other.jsonl", type = ["role"] }, { files = "lgo.jsonl", type = ["type"] }', "log.jsonl"),
        ('{ files = "caht.json", format = "document", type = ["all.role"], late = true }', "chat.json"),
        ('{ files = "a.bd", format = "sqlite", table = [{ name = "part", type = "kind" }] }', "a.db"),
    ],
)
def test_nor_is_it_whatever_the_file_and_with_no_prompt(load, tmp_path, logs, name):
    logs, path = load(f"records = [{logs}]").records(tmp_path), tmp_path / name
    bystanders = {"empty.jsonl": "", "other.jsonl": '{"role": "user"}', "package.json": '{"type": "module"}'}
    for other, text in (bystanders | {"notes.jsonl": "{ no JSON"}).items():
        (tmp_path / other).write_text(text + "\n")
    logs.new_records()
    logs.check_followed(prompted=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            database.executescript("CREATE TABLE part (kind); INSERT INTO part VALUES ('text')")
    else:
        path.write_text('{"type": "start", "all": [{"role": "user"}]}\n')
    with pytest.raises(UsageError, match=f"there are records in ~/{name}"):
        logs.check_followed(prompted=False)


@pytest.mark.parametrize(
    ("log", "blank", "filled"),
    [
        ('type = ["tpye"]', "", '{"type": "start"}\n'),
        ('type = ["id"]', '{"id": "4f2', '{"id": "4f2a9"}\n'),
        ('format = "document", type = ["all.rloe"]', '{"all": [ ]}', '{"all": [{"role": "user"}]}'),
        ('format = "document", type = ["lal.role"]', "", '{"all": []}'),
        ('format = "sqlite", table = [{ name = "prat", type = "kind" }]', "", "CREATE TABLE part (kind)"),
        (
            'format = "sqlite", table = [{ name = "part", type = "data.tpye" }]',
            "CREATE TABLE part (data)",
            """INSERT INTO part VALUES ('{"type": "text"}')""",
        ),
    ],
)
def test_a_misspelt_type_is_no_silence_in_a_late_log_or_with_no_prompt(load, tmp_path, log, blank, filled):
    logs = load(f'records = [{{ files = "log", late = true, {log} }}]').records(tmp_path)

    def write(text):
        if "sqlite" in log:
            with closing(sqlite3.connect(tmp_path / "log")) as database:
                database.executescript(text)
        else:
            (tmp_path / "log").write_text(text)
        logs.new_records()

    write(blank)
    logs.check_followed(prompted=True)
    write(filled)
    with pytest.raises(UsageError, match=r"log is not empty.*`records\[0\]\.t"):
        logs.check_followed(prompted=False)


@pytest.mark.parametrize("name", built_in_agents())
def test_a_copy_of_a_built_in_folder_is_a_users_agent(tmp_path, setup, name):
    shutil.copytree(BUILT_IN / name, tmp_path / "agents/mine")
    built_in, mine = adapter_for(name), adapter_for("mine", tmp_path)
    assert (mine.name, type(mine).__name__) == ("mine", type(built_in).__name__)
    assert mine.settings_files(setup) == built_in.settings_files(setup)
    assert mine.rules.volatile == built_in.rules.volatile


def test_python_overrides_a_profile_and_is_part_of_its_definition(load, tmp_path):
    source = "from tuilab.agents.adapter import Adapter\nclass Toy(Adapter):\n def mode(self, _): return {!r}"
    adapters = []
    for mode in ("one", "other"):
        (tmp_path / "toy.py").write_text(source.format(mode))
        adapters.append(load('adapter = "toy.py"'))
    assert [one.mode(None) for one in adapters] == ["one", "other"]
    assert adapters[0].definition != adapters[1].definition


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('adapter = "absent.py"', "cannot load absent.py.*`adapter`"),
        ('adapter = "empty.py"', "one subclass of Adapter"),
        ("hooks = {}", "`hooks.file`"),
        ("settings.values.a = 1", "`settings.file`"),
        ('settings.file = "a.json"\nfiles."a.json" = ""', "`files` writes this file too"),
        ('answered.trust = { file = "a.json", values."{{wrok}}" = 1 }', "{{wrok}}"),
        ('files."{{folder}}/a" = ""', "{{folder}} is not a placeholder here"),
        ("races = [{ any_order = true }]", "every step"),
        ('package = "cargo:toy"', "`package`"),
        ('machine_settings = ["etc/toy"]', r"`machine_settings\[0\]`"),
    ],
)
def test_a_mistake_is_named(load, tmp_path, text, words):
    (tmp_path / "empty.py").touch()
    with pytest.raises(UsageError, match=f"toy.toml: .*{words}"):
        load(text)


def test_a_profile_that_is_older_than_a_built_in_agent_keeps_its_name(tmp_path, monkeypatch):
    (tmp_path / "agents").mkdir()
    (tmp_path / "tuilab.toml").touch()
    for file in ("agents/copilot.toml", "agent.toml"):
        (tmp_path / file).write_text(HEAD + RULE)
    monkeypatch.chdir(tmp_path)
    assert adapter_for("copilot", tmp_path).executable == "toy"
    assert classify("> ", agent="copilot").rule == "box"
    assert adapter_for("agent.toml").name == "agent"


MODERN = """
mcp.values.servers.lab = { url = "{{url}}", timeout = 1 }
tools.mcp = { name = "lab_{{tool}}", arguments = {} }
tools.sub_agent = { name = "task", arguments = { task = "{{prompt}}" } }
tools.report = { name = "finish", arguments = { result = "{{text}}" } }
compaction = { prompt = "^Sum up", answer = "In short." }
status = { files = "state-*.json", field = "status" }
ways.interrupt = ["Escape"]
"""


def test_the_mcp_server_joins_the_settings_under_the_scenarios_own(load, setup):
    wanted = replace(setup, mcp=True, settings={"servers": {"lab": {"timeout": 9}}})
    load(SETTINGS + MODERN).prepare(wanted)
    assert config(setup)["servers"] == {"lab": {"url": f"{setup.model_url}/mcp", "timeout": 9}}
    with pytest.raises(Unsupported, match=r"no \[mcp\]"):
        load(SETTINGS).prepare(wanted)


def test_mcp_tools_sub_agents_and_summaries_are_spelt_by_the_profile(load):
    adapter, request = load(SETTINGS + MODERN), offering("lab_hang", "task", "finish", last="Sum up, please")
    assert adapter.tool_call(McpCall("hang"), request).name == "lab_hang"
    assert adapter.tool_call(SubAgent("Look."), request).arguments == {"task": "Look."}
    assert adapter.report_call("Found.", request).arguments == {"result": "Found."}
    assert adapter.report_call("Found.", offering("task")) is None
    assert [adapter.summary(one) for one in (request, offering(last="Hello"))] == ["In short.", ""]
    with pytest.raises(UsageError, match="offers no tool 'lab_form'"):
        adapter.tool_call(McpCall("form"), request)


def test_a_release_from_before_a_way_is_unsupported(load):
    adapter = load('ways = { vim.mode = "vim", since.vim = "1.10.0" }')
    assert adapter.way_to("vim", "1.10.0") == {"mode": "vim"}
    with pytest.raises(Unsupported, match=r"only since 1\.10\.0"):
        adapter.way_to("vim", "1.9.0")


@pytest.mark.parametrize(
    ("ways", "message"),
    [
        ('since.vi = "1.0.0"', r"'vi' is not one of interrupt, .* at `ways\.since`"),
        ('since.vim = "soon"', r"write a release .* at `ways\.since\.vim`"),
        ('propose = [{ cal = "Plan" }]', r"did you mean `call`\? - at `ways\.propose\[0\]`"),
    ],
)
def test_a_mistake_in_the_ways_is_told_when_the_profile_is_read(load, ways, message):
    with pytest.raises(UsageError, match=message):
        load(f"ways.{ways}")


def test_the_way_to_propose_a_plan_is_replies(load):
    (reply,) = load('ways.propose = [{ call = "Plan", arguments = { steps = 2 } }]').way_to(
        "propose", "1.0.0"
    )
    assert (reply.name, reply.arguments) == ("Plan", {"steps": 2})


@pytest.mark.parametrize(
    ("last", "is_turn"), [("Managed memory has TWO directories.", False), ("Is managed memory on?", True)]
)
def test_qwen_codes_upkeep_of_its_memory_is_no_turn(last, is_turn):
    request = replace(offering("edit", last=last), body={"tools": [{}]})
    assert adapter_for("qwen").is_turn(request) == is_turn


def test_a_way_that_is_missing_is_unsupported_and_a_misspelt_one_a_mistake(load):
    adapter = load(SETTINGS + MODERN)
    assert adapter.way_to("interrupt", "1.0.0") == ["Escape"]
    with pytest.raises(Unsupported, match=r"ways\.plan"):
        adapter.way_to("plan", "1.0.0")
    with pytest.raises(UsageError, match="interrupt, compact"):
        adapter.way_to("interupt", "1.0.0")


@pytest.mark.parametrize(
    ("text", "status"),
    [('{"status": "busy"}', "busy"), ('{"status": "my secret"}', "(withheld)"), ('{"sta', "")],
)
def test_a_status_file_gives_a_name_and_nothing_else(load, tmp_path, text, status):
    (tmp_path / "state-1.json").write_text(text)
    assert load(SETTINGS + MODERN).status(tmp_path) == status


def test_hooks_that_are_files_can_be_run(load, setup):
    adapter = load('hooks.scripts.".toy/on-{{event}}" = "#!/bin/sh\\n{{command}}\\n"')
    adapter.prepare(replace(setup, hooks={"Stop": "echo stopped"}))
    assert subprocess.check_output([setup.enclosure.home / ".toy/on-Stop"]) == b"stopped\n"
    with pytest.raises(UsageError, match="each event needs its own file"):
        load('hooks.scripts.".toy/hook" = "{{command}}"')


def test_a_background_command_may_take_another_tool_and_stand_in_a_program(load):
    adapter = load(
        """
        tools.run = { name = "sh", arguments = { line = "{{command}}" } }
        tools.background = { name = "js", arguments = { code = "start({{command|json}})" } }
        """
    )
    request = SimpleNamespace(tools={"sh": {}, "js": {}})
    assert adapter.tool_call(Run('echo "a"'), request) == ToolCall("sh", {"line": 'echo "a"'})
    started = adapter.tool_call(Run('echo "a"\n', background=True), request)
    assert started == ToolCall("js", {"code": r'start("echo \"a\"\n")'})


def test_resuming_names_the_newest_session_and_leaves_other_flags_alone(load, setup):
    adapter = load('ways = { resume = ["--id", "{{session}}"], session = "sessions/*" }')
    resumed = replace(setup, flags=(*adapter.way_to("resume", "1.0.0"), "{{url}}"))
    with pytest.raises(UsageError, match="no session to resume"):
        adapter.prepare(resumed)
    for name, written in {"b-old": 1, "a-new": 2}.items():
        (folder := setup.enclosure.home / "sessions" / name).mkdir(parents=True)
        os.utime(folder, (written, written))
    assert adapter.prepare(resumed).arguments == ("chat", "--id", "a-new", "{{url}}")
    with pytest.raises(UsageError, match=r"ways\.resume"):
        load('ways.resume = ["{{session}}"]')


def test_the_details_in_a_document_stay_with_their_own_record(load, tmp_path):
    (tmp_path / "log").write_text(
        '{"a": {"all": [{"role": "user"}, {"role": "model", "parts": [{"is": "text"}, {"is": "call"}]}]}}'
    )
    log = 'files = "log", format = "document", type = ["a.all.role"], details = ["a.all.parts.is"]'
    assert load(f"records = [{{ {log} }}]").records(tmp_path).new_records() == ["user", "model+text+call"]


def test_the_files_of_a_log_that_rotates_are_one(load, tmp_path):
    for name in ("a/1", "a/2", "b/1"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text('{"type": "turn"}\n')
    logs = load('records = [{ files = "[ab]/*", type = ["type"], rotates = true }]').records(tmp_path)
    assert logs.new_by_file() == {tmp_path / "a": ["turn", "turn"], tmp_path / "b": ["turn"]}
    assert logs.new_by_file() == {tmp_path / "a": [], tmp_path / "b": []}
