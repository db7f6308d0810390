"""The tool calls that Claude Code understands."""

from tuilab.errors import Unsupported
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall


def call_for(action: Run | Edit | Ask, request: Request) -> ToolCall:
    match action:
        case Run(command, background=background):
            call = ToolCall(
                "Bash", {"command": command} | ({"run_in_background": True} if background else {})
            )
        case Edit(path, text):
            call = ToolCall("Write", {"file_path": path, "content": text})
        case Ask(question, labels):
            options = [{"label": label, "description": f"Answer {label}."} for label in labels]
            asked = {"question": question, "header": "Question", "options": options, "multiSelect": False}
            call = ToolCall("AskUserQuestion", {"questions": [asked]})
    if call.name not in request.tools:
        raise Unsupported(f"Claude Code offers no `{call.name}` tool here")
    return call
