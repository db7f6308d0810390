"""What the manual names is there: pages, headings, source files, commands, options and keys of files."""

import re
import shlex
import tomllib
from collections import Counter
from itertools import groupby
from urllib.parse import unquote, urlsplit

import click
import pytest
import tomli_w
from manual_pages import PAGES, ROOT, anchors, code_spans, examples, links

from tuilab.agents.profile import read_profile, read_rules, rule_source
from tuilab.agents.registry import adapter_for, built_in_agents, profile_of
from tuilab.agents.settings import merged
from tuilab.cli import main
from tuilab.drive.driver import Driver
from tuilab.scoring.variations import LAYOUTS_FILE, variations
from tuilab.session.script_file import ScriptFile


def each_page(pages=PAGES):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each_page()
def test_each_link_leads_somewhere(page):
    def is_broken(address):
        target = page.parent / unquote(address.path) if address.path else page
        return not target.exists() or (address.fragment and address.fragment not in anchors(target))

    assert [one.geturl() for one in map(urlsplit, links(page)) if not one.scheme and is_broken(one)] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / urlsplit(link).path for link in links(ROOT / "README.md")}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_the_architecture_names_every_package_and_only_files_that_exist():
    source, named = ROOT / "harness/tuilab", code_spans(ROOT / "docs/architecture.md")
    assert [one.parent.name for one in source.glob("*/__init__.py") if one.parent.name not in named] == []
    files = [name for name in named if re.fullmatch(r"[a-z_/]+\.py", name)]
    assert files and [name for name in files if not (source / name).exists()] == []


def test_no_two_classes_share_a_name():
    sources = (path.read_text("utf-8") for path in ROOT.glob("harness/tuilab/**/*.py"))
    names = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert names and [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("agent", built_in_agents())
def test_the_page_of_agents_has_each_ones_dialogs_and_hooks(agent):
    profile = read_profile(path := profile_of(agent, None))
    rules = rule_source(path, profile).rule
    kinds = {kind for rule in rules for kind in (rule.kind, *rule.kinds, *rule.kinds_within)} - {"", "other"}
    text = (ROOT / "docs/agents.md").read_text("utf-8")
    *_, dialogs, hooks = re.findall(rf"(?m)^\| `{agent}` \|(.*)", text)
    assert set(re.findall("`(.*?)`", dialogs)) == kinds
    assert set(re.findall("`(.*?)`", hooks)) == set(profile.hooks.events if profile.hooks else ())


def simple_commands(script):
    """The words of each command in some lines of shell, without the variables that are set before it."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        for is_operator, command in groupby(words, lambda word: word and not word.strip("();<>|&")):
            command = list(command)
            while command and re.match(r"\w+=", command[0]):
                del command[0]
            if command and not is_operator:
                yield command


def typed_commands(page):
    for block in examples("sh", "console", pages=[page]):
        typed = (
            "\n".join(re.findall(r"(?m)^\$ (.*)", block.text)) if block.language == "console" else block.text
        )
        yield from simple_commands(typed)


def subcommand(name):
    command = main.get_command(click.Context(main), name)
    assert command, f"tuilab has no command {name}"
    return command


@each_page()
def test_each_command_line_parses(page, monkeypatch):
    # The files that an example names are the reader's own.
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: value)
    for program, *words in typed_commands(page):
        if program == "tuilab":
            subcommand(words[0]).make_context(words[0], words[1:])


@each_page()
def test_each_command_and_option_in_the_prose_exists(page, pytestconfig):
    """Such a mention may have placeholders, or lack its arguments, so only its names can be checked."""
    for span in code_spans(page):
        if mention := re.match(r"tuilab ([a-z]+)(.*?)( -- |$)", span):
            known = {name for option in subcommand(mention[1]).params for name in option.opts}
            assert set(re.findall(r"--[a-z-]+", mention[2])) <= known | {"--help"}, span
    for option in re.findall(r"--tuilab-[a-z]+", page.read_text("utf-8")):
        pytestconfig.getoption(option)


@each_page(sorted({one.page for one in examples("toml")}))
def test_each_toml_example_loads(page, tmp_path):
    """A piece of a profile adds to the pieces before it on its page."""
    path, profile = tmp_path / "example.toml", {}
    for block in examples("toml", pages=[page]):
        path.write_text(block.text, "utf-8")
        if "turn" in (keys := tomllib.loads(block.text)):
            ScriptFile(path)
        elif "send" in keys:
            Driver(path)
        elif "vary" in keys:
            path.rename(path.with_name(LAYOUTS_FILE))
            path.write_bytes((ROOT / "tests/fake_agent/fake.toml").read_bytes())
            sessions = variations(adapter_for(str(path)), ["1.9.0"], seed=0)
            assert {name for one in sessions for name in one.chosen} >= keys["vary"].keys()
        else:
            path.write_text(tomli_w.dumps(profile := merged(profile, keys)), "utf-8")
            read_rules(path, read_profile(path))
