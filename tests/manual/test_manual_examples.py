"""The manual's Python runs as it is written. A new example is picked up by itself."""

import inspect
import io
import json
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual_pages import ROOT, example, examples
from private_tmux import private_tmux

import tuilab
from tuilab.agents.build import named_build

PATIENCE = 120
REAL_CODEX = "codex@0.164.0"
NEED_A_REAL_AGENT = {"replies.md#sub-agents", "recording.md#record"}
HAVE_A_TEST_OF_THEIR_OWN = {
    "first-fact.md#2-write-the-scenario",  # In test_first_fact_page.py. The others are below.
    "profiles.md#python",
    "score.md#one-process-for-all-screens",
    "site.md#json",
    "stage.md#in-pytest",
    "watch.md#for-programs",
}
# The driver that the examples call: it keeps the fake agent in a tmux of its own.
MY_SERVER = "tmux new-session -d fake && exec sleep 600"
MY_CLI = """
shows() { tmux capture-pane -p 2>/dev/null | grep -q "$1"; }
case $1 in
  send) until shows ready; do sleep 0.1; done; tmux send-keys "$2" Enter ;;
  status) if shows "press a digit"; then echo waiting; else echo ready; fi ;;
esac
"""


@pytest.fixture(autouse=True)
def patient_terminals(monkeypatch):
    """An example gives no timeout, and the default one is too short on a machine under load."""
    monkeypatch.setitem(tuilab.Terminal.__init__.__kwdefaults__, "timeout", PATIENCE)


def fake_lab(project, lines=""):
    text = (project.root / "agents/fake.toml").read_text()
    text = text.replace("timing = {", f"timing = {{ timeout = {PATIENCE},")
    return tuilab.Lab(named_build(str(project.write("agents/fake.toml", f"{lines}\n{text}")), project.agent))


@pytest.fixture
def lab(request, project):
    is_real = request.node.get_closest_marker("soak")
    with tuilab.Lab(named_build(REAL_CODEX)) if is_real else fake_lab(project) as opened:
        yield opened
        opened.conclude()


def execute(block, tmp_path, **names):
    (path := tmp_path / "example.py").write_text(block.text, "utf-8")
    return runpy.run_path(str(path), names)


def run_as_a_reader_would(block, request):
    """An example with no import is an excerpt from a scenario, and gets a scenario's names."""
    names = {}
    if "import " not in block.text:
        names = {name: getattr(tuilab, name) for name in tuilab.__all__} | {
            "fact": tuilab.Fact(900, "A title")
        }
        if "@fact.case" not in block.text:
            names["lab"] = request.getfixturevalue("lab")
            names["tui"] = names["lab"].launch()
    defined = execute(block, request.getfixturevalue("tmp_path"), **names)
    cases = [case.function for case in defined["fact"].cases] if "fact" in defined else []
    for function in [*cases, *(value for name, value in defined.items() if name.startswith("test_"))]:
        function(*map(request.getfixturevalue, inspect.signature(function).parameters))


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, id=str(block), marks=[pytest.mark.soak] * (str(block) in NEED_A_REAL_AGENT))
        for block in examples("python")
        if str(block) not in HAVE_A_TEST_OF_THEIR_OWN
    ],
)
def test_it_runs(block, request, monkeypatch):
    for program in ("less", "vim"):
        if f'["{program}"' in block.text and not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    monkeypatch.chdir(ROOT)
    run_as_a_reader_would(block, request)


def test_the_stage_example_tests_a_driver(project, request, monkeypatch):
    for name, text in {"my-server": MY_SERVER, "my-cli": MY_CLI}.items():
        project.write(f".venv/bin/{name}", f"#!/bin/sh\n{text}").chmod(0o755)
    monkeypatch.chdir(project.root)
    run_as_a_reader_would(example("stage.md#in-pytest", "python"), request)


@pytest.mark.soak
def test_the_stages_shell_script_makes_the_file_on_the_real_codex(tmp_path):
    (tmp_path / "replies.toml").write_text(example("script-file.md#the-script-file", "toml").text)
    script = example("stage.md#the-events-file", "sh").text
    words = ["with", REAL_CODEX, "--script", "replies.toml", "--", "sh", "-ec", script]
    subprocess.run([sys.executable, "-m", "tuilab", *words], cwd=tmp_path, timeout=PATIENCE, check=True)
    assert (tmp_path / "made").exists()


def test_the_adapter_example_names_records(project):
    project.write("agents/adapter.py", example("profiles.md#python", "python").text)
    with fake_lab(project, 'adapter = "adapter.py"') as lab:
        tui = lab.launch()
        lab.write("~/records.jsonl", '{"type": "answer"}\n{"type": "answer", "error": "No."}\n')
        tui.expect_records("answer", "failure")


def test_the_classify_example_prints_what_the_page_shows(project):
    typed, _, shown = example("classifier.md#from-the-shell", "console").text.partition("\n")
    project.root = ROOT
    assert project.tuilab(*shlex.split(typed.removeprefix("$ tuilab"))) == shown


def test_the_detector_example_answers_each_line(tmp_path, monkeypatch, capsys):
    lines = [
        json.dumps({"screen": text, "title": "", "agent": "codex"}) for text in ("esc to interrupt", ">")
    ]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
    execute(example("score.md#one-process-for-all-screens", "python"), tmp_path)
    assert capsys.readouterr().out == "busy\nidle\n"


def test_the_site_example_reads_the_index(project, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "tests/site")
    from site_books import make_lab, small_book

    make_lab(project.root, small_book())
    project.tuilab(*shlex.split(example("site.md#the-static-site", "sh").text)[1:])
    monkeypatch.chdir(project.root)
    execute(example("site.md#json", "python"), tmp_path)
    assert "001 alpha 1.10.0" in capsys.readouterr().out


def test_the_watch_example_tells_of_a_dialog(tmp_path, monkeypatch):
    screen = shlex.quote(str(ROOT / "screens/codex/command-approval-v0-164-0.txt"))
    (codex := tmp_path / "codex").write_text(f'#!/bin/sh\nprintf %s "$(cat {screen})"; read line')
    codex.chmod(0o755)
    told = []
    with private_tmux() as tmux:
        tmux("new-session", "-d", "-s", "api", "-x", "100", "-y", "30", str(codex))
        # The example names no server, so it gets this one as a program in one of its panes would.
        monkeypatch.setenv("TMUX", f"{tmux.socket},0,0")
        monkeypatch.setenv("TMUX_TMPDIR", str(Path(tmux.socket).parent))

        def tell(line):
            told.append(line)
            tmux("kill-server")

        execute(example("watch.md#for-programs", "python"), tmp_path, print=tell)
    assert told == ["codex in api:0.0 waits at a command dialog"]
