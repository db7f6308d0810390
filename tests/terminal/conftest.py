from contextlib import ExitStack

import pytest
from terminal_support import python

from tuilab.terminal.terminal import Terminal


@pytest.fixture
def start():
    """Starts a command, or Python source given as a string, and closes it after the test."""
    with ExitStack() as terminals:

        def start(program, **options):
            command = python(program) if isinstance(program, str) else program
            return terminals.enter_context(Terminal(command, **{"timeout": 20} | options))

        yield start
