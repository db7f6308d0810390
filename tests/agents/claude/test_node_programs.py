import json
import shutil
from pathlib import Path

import pytest

from tuilab import TuilabError
from tuilab.agents.build import own_build
from tuilab.agents.claude.adapter import ADAPTER
from tuilab.install import node


@pytest.fixture(autouse=True)
def forget_node():
    node.node_binary.cache_clear()
    yield
    node.node_binary.cache_clear()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def package(tmp_path, listed):
    write(tmp_path / "tool/package.json", json.dumps({"bin": listed}))
    return write(tmp_path / "tool/main.js", "")


@pytest.mark.parametrize("listed", ["main.js", {"other": "main.js"}, {"a": "a.js", "tool": "./main.js"}])
def test_the_manifest_names_the_program(tmp_path, listed):
    program = package(tmp_path, listed)
    assert node.manifest_path(tmp_path, "tool", "tool") == program


@pytest.mark.parametrize(
    ("listed", "words"),
    [(None, "it has: none"), ({"a": "a.js", "b": "b.js"}, "it has: a, b"), ("built.js", "install script")],
)
def test_a_manifest_that_leads_nowhere_is_named(tmp_path, listed, words):
    package(tmp_path, listed)
    with pytest.raises(TuilabError, match=words):
        node.manifest_path(tmp_path, "tool", "tool")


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
        node.node_binary()


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_script_runs_enclosed_on_a_node_behind_a_shim(tmp_path, monkeypatch):
    real = Path(shutil.which("node")).resolve()
    # The enclosure has a /tmp of its own, so nothing here is in sight unless the program lists it.
    managed = write(tmp_path / "versions/20/bin/node", f'#!/bin/sh\nMANAGED=1.2.3 exec "{real}" "$@"\n')
    shim = write(tmp_path / "shims/node", f'#!/bin/sh\necho "{managed}"\n')
    monkeypatch.setenv("PATH", str(shim.parent), prepend=":")
    write(tmp_path / "node_modules/sibling/index.js", "module.exports = process.env.MANAGED")
    script = write(tmp_path / "node_modules/tool/bin/cli.js", "console.log(require('sibling'))")
    assert own_build(ADAPTER, script).release == "1.2.3"
