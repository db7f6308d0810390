"""The tool calls that Gemini CLI understands."""

from tuilab.errors import Unsupported
from tuilab.model.replies import Ask, Edit, Run
from tuilab.model.wire import Request, ToolCall


def call_for(action: Run | Edit | Ask, request: Request) -> ToolCall:
    match action:
        case Run(command, background=background):
            call = ToolCall("run_shell_command", {"command": command, "is_background": background})
        case Edit(path, text):
            call = ToolCall("write_file", {"file_path": path, "content": text})
        case Ask(question, labels):
            options = [{"label": label, "description": f"Answer {label}."} for label in labels]
            asked = {"question": question, "header": "Question", "type": "choice", "options": options}
            call = ToolCall("ask_user", {"questions": [asked]})
    if call.name not in request.tools:
        raise Unsupported(f"Gemini CLI offers no `{call.name}` tool here")
    return call
