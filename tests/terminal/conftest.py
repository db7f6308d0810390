from contextlib import ExitStack
from functools import partial

import pytest
from terminal_support import python

from tuilab.terminal.terminal import Terminal


# `detached` shares all its code with `tmux`. What tells them apart is in test_terminal_kinds.py.
@pytest.fixture(scope="module", params=["tmux", "pty", pytest.param("detached", marks=pytest.mark.soak)])
def kind(request):
    return request.param


@pytest.fixture
def start_in():
    """Starts a command, or Python source given as a string, and closes it after the test."""
    with ExitStack() as terminals:

        def start_in(kind, program, **options):
            command = python(program) if isinstance(program, str) else program
            return terminals.enter_context(Terminal(command, terminal=kind, **{"timeout": 20} | options))

        yield start_in


@pytest.fixture
def start(start_in, kind):
    """The test runs on each kind of terminal."""
    return partial(start_in, kind)
