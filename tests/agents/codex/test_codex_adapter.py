import json
import platform
from pathlib import Path

import pytest
from codex_support import BUILD, run_offline

from tuilab import UsageError
from tuilab.agents.build import own_build
from tuilab.agents.registry import adapter_for
from tuilab.install.cache import CachedRelease

ADAPTER = adapter_for("codex")


def make(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize("holder", ["codex/node_modules/@openai/codex-native", "codex-native", "codex"])
def test_npms_wrapper_stands_for_the_native_program(tmp_path, holder):
    package = tmp_path / holder / "vendor/some-target"
    make(package / "codex-package.json", json.dumps({"target": "some-target"}))
    binary = make(package / "bin/codex")
    program = ADAPTER.own_program(make(tmp_path / "codex/bin/codex.js"))
    assert (program.command, program.folders, program.target) == ((str(binary),), (package,), "some-target")


def test_a_wrapper_with_no_native_program_is_refused(tmp_path):
    with pytest.raises(UsageError, match="is a wrapper"):
        ADAPTER.own_program(make(tmp_path / "codex/bin/codex.js"))


@pytest.mark.parametrize(
    ("system", "machine", "target"),
    [("Linux", "x86_64", "x86_64-unknown-linux-musl"), ("Darwin", "arm64", "aarch64-apple-darwin")],
)
def test_a_package_that_holds_every_platform_gives_this_ones(tmp_path, monkeypatch, system, machine, target):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    vendor = tmp_path / "@openai/codex/vendor"
    for processor in ("aarch64", "x86_64"):
        for rest in ("apple-darwin", "unknown-linux-musl"):
            make(vendor / f"{processor}-{rest}/codex/codex")
    assert ADAPTER.installed_program(tmp_path).command == (str(vendor / target / "codex/codex"),)


def test_bin_takes_the_link_that_npm_puts_on_path():
    with BUILD.program() as program:
        build = own_build(ADAPTER, CachedRelease("codex", BUILD.release).folder / "node_modules/.bin/codex")
        assert (build.release, build.own) == (BUILD.release, program)


def test_without_namespaces_a_case_removes_its_own_daemon_files_only(tmp_path):
    seen = run_offline(
        """
        def files(lab):
            socket = (lab.home / ".codex/app-server-control/app-server-control.sock").readlink()
            return sorted(map(str, socket.parent.glob(f"{socket.name}*")))

        def existing():
            return [path for path in mine + others if os.path.lexists(path)]

        with Lab(BUILD) as other:
            other.launch()
            with Lab(BUILD) as lab:
                lab.launch()
                mine, others = files(lab), files(other)
                # A daemon that stops in good order removes the link to its socket, and leaves its lock.
                lab.launch("app-server", "daemon", "stop", wait=False).expect_exit(timeout=60)
            between = existing()
        print(json.dumps({"mine": mine, "others": others, "between": between, "after": existing()}))
        """,
        tmp_path,
        TUILAB_CONTAINMENT="subreaper",
    )
    assert len(seen["mine"]) == 2
    assert (seen["between"], seen["after"]) == (seen["others"], [])


def test_the_daemon_starts_no_updater_and_leaves_the_release_alone(tmp_path):
    def stamps():
        with BUILD.program() as program:
            return {path: path.stat().st_mtime_ns for path in Path(program.folders[0]).rglob("*")}

    before = stamps()
    commands = run_offline(
        """
        with Lab(BUILD) as lab:
            lab.launch()
            lab.launch("app-server", "daemon", "update", wait=False).expect_exit(timeout=60)
            print(json.dumps([" ".join(one.cmdline()[1:]) for one in lab.session.enclosure.processes()]))
        """,
        tmp_path,
        TUILAB_CONTAINMENT="subreaper",
    )
    assert any("--managed-daemon" in command for command in commands)
    assert not any("update" in command for command in commands)
    assert stamps() == before
