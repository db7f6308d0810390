import platform

import pytest

from tuilab import TuilabError, classify
from tuilab.agents.registry import adapter_for
from tuilab.scoring.corpus import read_corpus

ADAPTER = adapter_for("opencode")


@pytest.mark.parametrize(
    ("libc", "build"), [("glibc", "linux-x64-baseline"), ("", "linux-x64-baseline-musl")]
)
def test_the_build_fits_the_machine(tmp_path, monkeypatch, libc, build):
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(platform, "libc_ver", lambda: (libc, ""))
    for name in ("ai", "linux-x64", "linux-x64-musl", "linux-x64-baseline", "linux-x64-baseline-musl"):
        (tmp_path / f"opencode-{name}/bin").mkdir(parents=True)
        (tmp_path / f"opencode-{name}/bin/opencode").touch()
    assert ADAPTER.installed_program(tmp_path).command == (f"{tmp_path}/opencode-{build}/bin/opencode",)


def test_the_wrapper_alone_is_no_build(tmp_path):
    (tmp_path / "opencode-ai/bin").mkdir(parents=True)
    (tmp_path / "opencode-ai/bin/opencode").touch()
    (tmp_path / "opencode-ai/package.json").write_text('{"bin": "bin/opencode"}')
    with pytest.raises(TuilabError, match="no opencode binary"):
        ADAPTER.installed_program(tmp_path)


def test_the_preselected_option_shows_in_colour_and_never_without():
    dialogs = [sample for sample in read_corpus(agents=["opencode"]) if sample.label.options]
    assert dialogs
    for sample in dialogs:
        assert classify(sample.capture(ansi=True), agent="opencode").selected == sample.label.options[0]
        assert classify(sample.capture(ansi=False), agent="opencode").selected is None


def test_a_tools_end_races_only_with_an_abort():
    assert not ADAPTER.leeway(["tool.error", "step-finish"], False).racing
    assert "tool.completed" in ADAPTER.leeway(["tool.error", "assistant.MessageAbortedError"], False).racing
