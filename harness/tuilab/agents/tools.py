"""From `Run`, `Edit` and the other portable replies to the tool calls that a profile describes."""

import posixpath
import re

from tuilab.agents.profile import AskTool, EditTool, Profile, RunTool, filled
from tuilab.errors import Unsupported, UsageError
from tuilab.model.replies import Ask, Edit, McpCall, PortableAction, Run, SubAgent
from tuilab.model.wire import Json, Request, ToolCall

_KEYS = {Run: "run", Edit: "edit", Ask: "ask", McpCall: "mcp", SubAgent: "sub_agent"}


def call_for(action: PortableAction, request: Request, profile: Profile, file_name: str) -> ToolCall:
    key, title = _KEYS[type(action)], profile.title or profile.name
    if isinstance(action, Run) and action.background and not action.sandboxed and profile.tools.background:
        key = "background"
    if not (tool := getattr(profile.tools, key)):
        raise Unsupported(f"the profile of {title} has no [tools.{key}]")
    arguments, values = tool.arguments, vars(action)
    name = filled(tool.name, values)
    is_offered = request.offers(name) if isinstance(action, McpCall) else name in request.tools
    if tool.optional and not is_offered:
        raise Unsupported(f"{title} offers no `{name}` tool here")
    if not is_offered:
        offered = ", ".join(sorted(request.tools)) or "none"
        raise UsageError(
            f"{file_name}: {title} offers no tool {name!r}, but: {offered} - at `tools.{key}.name`"
        )
    if isinstance(action, Run) and isinstance(tool, RunTool):
        arguments = arguments | _manner(action, tool, request.tools[name], title)
    if isinstance(action, Edit) and isinstance(tool, EditTool) and tool.within:
        folders = [found[1] for one in request.messages if (found := re.search(tool.within, one.text))]
        if not folders:
            raise UsageError(
                f"{file_name}: no message of the request names a folder - at `tools.edit.within`"
            )
        values = values | {"path": posixpath.join(folders[0], action.path)}
    if isinstance(action, Ask) and isinstance(tool, AskTool):
        values = values | {"options": [filled(tool.option, {"label": label}) for label in action.options]}
    return ToolCall(name, filled(arguments, values))


def _manner(run: Run, tool: RunTool, schema: Json, title: str) -> Json:
    arguments = {} if run.background else dict(tool.foreground)
    for manner in (name for name in ("background", "sandboxed") if getattr(run, name)):
        if (more := getattr(tool, manner)) is None:
            raise Unsupported(f"the profile of {title} has no `tools.run.{manner}`")
        # An agent drops an argument that it does not know in silence, so the tool's schema is asked.
        if unknown := [name for name in more if name not in schema.get("properties", more)]:
            raise Unsupported(f"this build's `{tool.name}` tool has no `{unknown[0]}` argument")
        arguments |= more
    return arguments
