"""Kimi Code gives each plan a file with a random name, which only its request tells."""

import re
from dataclasses import replace

from tuilab.agents.adapter import Adapter
from tuilab.model.replies import Edit, PortableAction
from tuilab.model.wire import Request, ToolCall

_PLAN_FILE = re.compile(r"^Plan file: (.+\.md)$", re.MULTILINE)


class Kimi(Adapter):
    def tool_call(self, action: PortableAction, request: Request) -> ToolCall:
        """Once plan mode has named its file, `plan.md` stands for that."""
        if isinstance(action, Edit) and action.path == "plan.md":
            for message in request.messages:
                if named := _PLAN_FILE.search(message.text):
                    return super().tool_call(replace(action, path=named[1]), request)
        return super().tool_call(action, request)
