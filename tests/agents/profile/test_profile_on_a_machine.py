"""What a profile does about the machine that it runs on."""

import re

import pytest

from tuilab import TuilabError
from tuilab.agents.build import check_machine
from tuilab.terminal.enclosure import chosen_level

READS = """
@fact.case
def reads(lab):
    lab.launch().expect_state("idle")
    lab.observe("seen", lab.session.enclosure.spawn(["cat", {file!r}]).wait() == 0)
"""


def add_to_profile(project, text, old="", new=""):
    profile = project.root / "agents/fake.toml"
    profile.write_text(f"{text}\n{profile.read_text().replace(old, new)}")


@pytest.mark.parametrize("level", ["namespaces", "portable"])
def test_an_administrators_settings_are_hidden_or_else_named(project, tmp_path, monkeypatch, level):
    if level == "namespaces" and chosen_level() != level:
        pytest.skip("needs namespaces")
    (tmp_path / "etc/fake").mkdir(parents=True)
    (file := tmp_path / "etc/fake/managed.toml").write_text("approve = 'all'")
    add_to_profile(project, f"folders = ['{tmp_path}/etc']\nmachine_settings = ['{file.parent}', '/absent']")
    project.scenario(READS.format(file=str(file)))
    result = project.results("--agent", "fake@1.9.0", TUILAB_CONTAINMENT=level)["reads"]
    named = [name.rpartition("/etc/")[2] for name in result["launches"][0].get("machine_settings", [])]
    monkeypatch.setenv("TUILAB_CACHE", str(project.cache))
    monkeypatch.setenv("TUILAB_CONTAINMENT", level)
    if level == "namespaces":
        assert (result["observed"], named) == ({"seen": False}, [])
        assert f"nothing in {file.parent} reaches it" in check_machine("fake", project.root)
    else:
        assert (result["observed"], named) == ({"seen": True}, ["fake/managed.toml"])
        with pytest.raises(TuilabError, match=re.escape(f"it reads {file}")):
            check_machine("fake", project.root)


def test_a_misspelt_glob_cannot_make_silence_hold(project):
    add_to_profile(project, "", "records.jsonl", "recrods.jsonl")
    project.scenario("""
        @fact.case
        def silent(lab):
            tui = lab.launch()
            tui.submit("Go on.", reply=Say("Done."))
            tui.expect_text("Done.")
            tui.expect_no_records()
    """)
    assert "`records[0].files` matches no file" in project.tuilab("run", "--agent", "fake@1.9.0", status=3)


def test_one_missing_release_in_a_list_is_refused_before_any_install(project):
    project.scenario()
    assert "no release 1.99.0" in project.tuilab("run", "--agent", "fake@1.0.0,1.99.0", status=2)
    assert project.installs() == []


def test_a_release_unpacks_itself_once(project):
    project.agent.write_text('#!/bin/sh\n[ "$1" = unpack ] && echo "$HOME" > "$TO/by"\ncat "$TO/by"\n')
    add_to_profile(project, "unpack = ['unpack']", "env = { ", 'env = { TO = "{{unpacked}}", ')
    project.scenario("""
        @fact.case(params={"trial": [1, 2]})
        def finds_it(lab, trial):
            tui = lab.launch(wait=False)
            tui.expect_exit(status=0)
            lab.observe("by", (lab.session.program.unpacked / "by").stat().st_mtime_ns)
    """)
    one, other = project.json("run", "--agent", "fake@1.9.0")["results"]
    assert one["observed"] == other["observed"]
