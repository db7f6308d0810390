"""The tool calls that Codex understands."""

import json
import re

from tuilab.errors import Unsupported
from tuilab.model.replies import Ask, Edit, McpCall, PortableAction, SubAgent
from tuilab.model.wire import Request, ToolCall


def call_for(action: PortableAction, request: Request) -> ToolCall:
    if isinstance(action, Ask):
        return _question(action, request)
    if isinstance(action, SubAgent):
        return _spawn(action, request)
    if isinstance(action, McpCall):
        return _mcp_call(action, request)
    if isinstance(action, Edit):
        added = "".join(f"+{line}\n" for line in action.text.splitlines())
        return _call(
            "apply_patch", f"*** Begin Patch\n*** Add File: {action.path}\n{added}*** End Patch\n", request
        )
    arguments: dict[str, object] = {
        "cmd": action.command,
        "yield_time_ms": 250 if action.background else 30_000,
    }
    if not action.sandboxed:
        arguments |= {"sandbox_permissions": "require_escalated", "justification": "The scenario needs it."}
    return _call("exec_command", arguments, request)


def _question(ask: Ask, request: Request) -> ToolCall:
    """The first tool works in Plan mode only. The second does not hold the turn up."""
    if (tool := "request_user_input") in request.tools:
        options = [{"label": label, "description": ""} for label in ask.options]
        question = {"id": "question", "header": "Question", "question": ask.question, "options": options}
    elif (tool := "request_user_input_async") in request.tools:
        question = {"title": ask.question, "options": list(ask.options)}
    else:
        raise Unsupported("this release offers no question tool")
    return ToolCall(tool, {"questions": [question]})


def _spawn(start: SubAgent, request: Request) -> ToolCall:
    if "task_name" not in request.tools.get("spawn_agent", {}).get("properties", {}):
        raise Unsupported("this release offers no `spawn_agent` tool that names its task")
    name = "_".join(re.findall("[a-z0-9]+", start.prompt.lower()))[:40] or "helper"
    return ToolCall("spawn_agent", {"task_name": name, "message": start.prompt, "fork_turns": "none"})


def _mcp_call(action: McpCall, request: Request) -> ToolCall:
    call = _call(f"mcp__lab__{action.tool}", {}, request)
    # After 30 s a script would go on in the background, and the turn without it.
    patient = f'// @exec: {{"yield_time_ms": 600000}}\n{call.arguments}'
    return ToolCall("exec", patient) if call.name == "exec" else call


def _call(tool: str, arguments: dict[str, object] | str, request: Request) -> ToolCall:
    if "exec" in request.tools:
        return ToolCall("exec", f"text(await tools.{tool}({json.dumps(arguments)}))")
    if tool in request.tools:
        return ToolCall(tool, arguments)
    raise Unsupported(f"this release offers no `{tool}` tool")
