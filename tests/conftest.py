import signal

import pytest

pytest.register_assert_rewrite("fake_agent.fixtures")

from fake_agent.fixtures import project  # noqa: E402
from terminal.terminal_support import level_works  # noqa: E402

from tuilab.terminal.enclosure import Level  # noqa: E402

__all__ = ["project"]

# Under `nohup` or `&` these are ignored, and would stay so in the processes that the tests signal.
for ending in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(ending) == signal.SIG_IGN:
        signal.signal(ending, lambda *_: None)


@pytest.fixture(params=list(Level))
def level(request, monkeypatch):
    if not level_works(request.param):
        pytest.skip(f"this machine has no {request.param} level")
    monkeypatch.setenv("TUILAB_CONTAINMENT", request.param)
    return request.param
