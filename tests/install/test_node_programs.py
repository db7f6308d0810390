import json
import shutil
from pathlib import Path

import pytest

from tuilab import TuilabError
from tuilab.agents.build import own_build
from tuilab.agents.registry import adapter_for
from tuilab.install import node
from tuilab.install.npm import Npm

ADAPTER = adapter_for("claude")


@pytest.fixture(autouse=True)
def forget_node(monkeypatch):
    monkeypatch.delenv(node.SETTING, raising=False)
    node.chosen_node.cache_clear()
    yield
    node.chosen_node.cache_clear()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def package(tmp_path, listed):
    write(tmp_path / "tool/package.json", json.dumps({"bin": listed}))
    return write(tmp_path / "tool/main", "")


@pytest.mark.parametrize("listed", ["main", {"other": "main"}, {"a": "a.js", "tool": "./main"}])
def test_the_manifest_names_the_program(tmp_path, listed):
    program = package(tmp_path, listed)
    assert Npm("tool").program(tmp_path, "tool").command == (str(program),)


@pytest.mark.parametrize(
    ("listed", "words"),
    [(None, "it has: none"), ({"a": "a.js", "b": "b.js"}, "it has: a, b"), ("built.js", "install script")],
)
def test_a_manifest_that_leads_nowhere_is_named(tmp_path, listed, words):
    package(tmp_path, listed)
    with pytest.raises(TuilabError, match=words):
        Npm("tool").program(tmp_path, "tool")


def test_a_binary_needs_no_node(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    binary = write(tmp_path / "tool", "\x7fELF node")
    assert node.program_at(binary).command == (str(binary),)
    with pytest.raises(TuilabError, match="node is not on PATH"):
        node.program_at(write(tmp_path / "script", "#!/usr/bin/env -S node --no-warnings\n"))


def test_a_node_that_does_not_run_is_named(tmp_path, monkeypatch):
    write(tmp_path / "node", "#!/bin/sh\nexit 126\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TuilabError, match="status 126"):
        node.chosen_node()


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_script_runs_enclosed_on_a_node_behind_a_shim(tmp_path, monkeypatch):
    real = Path(shutil.which("node")).resolve()
    # The enclosure has a /tmp of its own, so nothing here is in sight unless the program lists it.
    managed = write(tmp_path / "versions/20/bin/node", f'#!/bin/sh\nMANAGED=1.2.3 exec "{real}" "$@"\n')
    shim = write(tmp_path / "shims/node", f'#!/bin/sh\necho "v20.0.0 {managed}"\n')
    monkeypatch.setenv("PATH", str(shim.parent), prepend=":")
    write(tmp_path / "node_modules/sibling/index.js", "module.exports = process.env.MANAGED")
    script = write(tmp_path / "node_modules/tool/bin/cli.js", "console.log(require('sibling'))")
    assert own_build(ADAPTER, script).release == "1.2.3"


@pytest.mark.parametrize(
    ("wanted", "fits"),
    [(">=18", True), (">= 20.0.0", False), ("^16 || ^18.17", True), ("^18.20 || >=20", False), ("*", True)],
)
def test_a_script_is_refused_on_a_node_that_its_engines_rule_out(tmp_path, monkeypatch, wanted, fits):
    named = write(tmp_path / "old/node", '#!/bin/sh\necho "v18.19.0 $0"\n')
    monkeypatch.setenv(node.SETTING, str(named))
    manifest = {"name": "tool", "version": "2.0.0", "engines": {"node": wanted}}
    write(tmp_path / "tool/package.json", json.dumps(manifest))
    write(tmp_path / "tool/dist/package.json", '{"type": "module"}')
    script = write(tmp_path / "tool/dist/main.js", "")
    if fits:
        assert node.program_at(script).command == (str(named.resolve()), str(script))
    else:
        with pytest.raises(TuilabError, match=r"tool 2.0.0 needs Node.js .*18\.19\.0.*TUILAB_NODE="):
            node.program_at(script)


def test_a_named_node_that_is_not_there_is_not_replaced_by_another(monkeypatch):
    monkeypatch.setenv(node.SETTING, "/nowhere/node")
    with pytest.raises(TuilabError, match="TUILAB_NODE is '/nowhere/node'"):
        node.chosen_node()


def test_a_full_stop_is_no_part_of_a_release(tmp_path):
    program = write(tmp_path / "tool", "#!/bin/sh\necho 'Tool 1.0.102.'\n")
    assert own_build(ADAPTER, program).release == "1.0.102"
