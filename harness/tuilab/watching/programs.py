"""Tells which agent a pane runs, by comparing its processes with the agents' profiles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path, PurePath
from typing import NamedTuple

import psutil

from tuilab.agents.profile import read_profile
from tuilab.sandbox.names import command_line

_SHELL = re.compile(r"-?(?:ba|da|z|k|mk|a|c|tc|fi)?sh|-?nu")
_INTERPRETER = re.compile(rf"node(?:js)?|bun|deno|python[\d.]*|ruby|perl|{_SHELL.pattern}")
_CODE_FOLLOWS = re.compile(r"-[a-z]*c|-e|--eval")
_TAKES_A_VALUE = ("-r", "--require", "--import", "--loader", "-X", "-W")
_SUFFIX = re.compile(r"\.(?:[cm]?[jt]s|py|sh|exe)$")


class Agent(NamedTuple):
    name: str
    profile: Path
    programs: frozenset[str]
    """In lower case. A program that renames its process takes its title."""
    package: str

    @classmethod
    def of(cls, path: Path) -> Agent:
        profile = read_profile(path)
        programs = {
            _stem(_program(profile.command)) if profile.command else profile.name,
            profile.title.lower(),
            *map(_stem, profile.runs_as),
        }
        return cls(profile.name, path, frozenset(programs - {""}), profile.package)

    def is_run_by(self, words: Sequence[str]) -> bool:
        program = _program(words)
        return _stem(program) in self.programs or bool(
            self.package and f"/node_modules/{self.package}/" in program
        )


class Processes:
    """The machine's processes at one moment. They are listed only if someone asks."""

    @cached_property
    def _children(self) -> Mapping[int, list[psutil.Process]]:
        children = defaultdict(list)
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                children[process.ppid()].append(process)
        return children

    def agent_under(
        self, root: psutil.Process, agents: Sequence[Agent]
    ) -> tuple[Agent, psutil.Process] | None:
        """The outermost one that is awake, since an agent may run another as a command."""
        found = (
            (agent, process)
            for process in self._family(root)
            if is_awake(process)
            for words in [command_line(process)]
            for agent in agents
            if agent.is_run_by(words)
        )
        return next(found, None)

    def is_bare_shell(self, root: psutil.Process) -> bool:
        """An interactive shell that runs nothing."""
        name, *flags = command_line(root) or [""]
        interactive = all(flag.startswith("-") and not _CODE_FOLLOWS.fullmatch(flag) for flag in flags)
        return (
            bool(_SHELL.fullmatch(PurePath(name).name)) and interactive and not self._children.get(root.pid)
        )

    def _family(self, root: psutil.Process) -> Iterator[psutil.Process]:
        generation = [root]
        while generation:
            yield from generation
            generation = [child for one in generation for child in self._children.get(one.pid, ())]


def is_awake(process: psutil.Process) -> bool:
    """Neither ended nor suspended."""
    with suppress(psutil.Error):
        return process.is_running() and process.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
    return False


def _program(words: Sequence[str]) -> str:
    """Of an interpreter, its script. The argument of any other program, as in `man NAME`, is not run."""
    if not words or not _INTERPRETER.fullmatch(PurePath(words[0]).name.lower()):
        return words[0] if words else ""
    for before, word in pairwise(words):
        if _CODE_FOLLOWS.fullmatch(word):
            break
        if not word.startswith("-") and before not in _TAKES_A_VALUE and word != "run":
            return word
    return ""


def _stem(program: str) -> str:
    return _SUFFIX.sub("", PurePath(program.strip()).name.lower())
