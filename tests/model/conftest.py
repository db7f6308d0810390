import socket

import pytest

from tuilab.errors import Unsupported
from tuilab.model.replies import Run, SubAgent
from tuilab.model.server import ScriptedModel
from tuilab.model.wire import ToolCall


class ShellDialect:
    """An agent whose only tool is `shell`."""

    def __init__(self):
        self.requests = []

    def is_turn(self, request):
        self.requests.append(request)
        return "shell" in request.tools

    def side_answer(self, request):
        return "A title"

    def summary(self, request):
        return "A summary" if "Sum it up" in request.messages[-1].text else ""

    def report_call(self, text, request):
        return ToolCall("report", {"result": text}) if "report" in request.tools else None

    def tool_call(self, action, request):
        if isinstance(action, SubAgent):
            return ToolCall("shell", {"delegate": action.prompt})
        if not isinstance(action, Run):
            raise Unsupported("this agent only runs commands")
        return ToolCall("shell", {"command": action.command})


@pytest.fixture
def dialect():
    return ShellDialect()


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


@pytest.fixture
def port(listener):
    return listener.getsockname()[1]


@pytest.fixture
def model(listener, dialect):
    with ScriptedModel(listener, dialect) as scripted:
        yield scripted
