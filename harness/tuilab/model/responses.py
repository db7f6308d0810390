"""OpenAI's Responses protocol."""

import json
from collections.abc import Iterator

from tuilab.model.openai_errors import openai_error
from tuilab.model.wire import (
    TOKENS,
    Answer,
    Json,
    Message,
    Request,
    Stream,
    WireProtocol,
    named_events,
    texts,
)

_DEFAULT_NAMESPACE = "functions"
_USAGE = {
    "input_tokens": TOKENS,
    "input_tokens_details": {"cached_tokens": 0},
    "output_tokens": TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 2 * TOKENS,
}
# For each kind of call: the field that holds its input, and the name of the events that stream it.
_CALL_INPUT = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


class Responses(WireProtocol):
    def serves(self, path: str) -> bool:
        return path.endswith("/responses")

    def tools(self, body: Json) -> dict[str, Json]:
        return {name: tool.get("parameters") or {} for _, name, tool in _offered(body)}

    def messages(self, body: Json) -> Iterator[Message]:
        for item in _input(body):
            kind = item.get("type", "message")
            if kind.endswith("_output"):
                output = item.get("output")
                text = "\n".join(texts(output)) if isinstance(output, str | list) else ""
                yield Message("tool", text, item.get("call_id"))
            elif kind.endswith("_call") or item.get("role") == "assistant":
                yield Message("assistant")
            elif item.get("role") == "user":
                yield from (Message("user", text) for text in texts(item.get("content")))

    def stream(self, answer: Answer, request: Request) -> Stream:
        response = self.whole(answer, request)
        begun: Json = response | {"status": "in_progress", "output": [], "usage": None}
        events: list[Json] = [{"type": "response.created", "response": begun}]
        for index, item in enumerate(response["output"]):
            events += [event | {"output_index": index} for event in _item_events(item)]
        events.append({"type": "response.completed", "response": response})
        events = [event | {"sequence_number": number} for number, event in enumerate(events)]
        cut = next(index for index, event in enumerate(events) if event["type"].endswith(".done"))
        return Stream(named_events(*events[:cut]), named_events(*events[cut:]))

    def whole(self, answer: Answer, request: Request) -> Json:
        return {
            "id": f"resp_{answer.id}",
            "object": "response",
            "created_at": 0,
            "status": "completed",
            "model": request.body.get("model"),
            "output": list(_calls(answer, request)) or [_text(answer)],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": _USAGE,
        }

    def error(self, status: int, message: str) -> Json:
        return openai_error(status, message)


def _input(body: Json) -> list[Json]:
    items = body.get("input") or []
    return [{"role": "user", "content": items}] if isinstance(items, str) else items


def _offered(body: Json) -> Iterator[tuple[str, str, Json]]:
    """Namespace, name and definition of each tool. Input items such as `additional_tools` offer them too."""
    for holder in (body, *_input(body)):
        for entry in holder.get("tools") or ():
            if entry.get("type") == "namespace":
                yield from ((entry["name"], tool["name"], tool) for tool in entry["tools"])
            else:
                yield _DEFAULT_NAMESPACE, entry.get("name") or entry["type"], entry


def _text(answer: Answer) -> Json:
    return {
        "type": "message",
        "id": f"msg_{answer.id}",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": answer.text, "annotations": []}],
    }


def _calls(answer: Answer, request: Request) -> Iterator[Json]:
    namespaces = {name: namespace for namespace, name, _ in _offered(request.body)}
    for call_id, call in answer.calls.items():
        item = {"call_id": call_id, "name": call.name, "status": "completed"}
        if namespaces.get(call.name, _DEFAULT_NAMESPACE) != _DEFAULT_NAMESPACE:
            item["namespace"] = namespaces[call.name]
        if isinstance(call.arguments, str):
            yield item | {"type": "custom_tool_call", "id": f"ctc_{call_id}", "input": call.arguments}
        else:
            arguments = json.dumps(call.arguments)
            yield item | {"type": "function_call", "id": f"fc_{call_id}", "arguments": arguments}


def _item_events(item: Json) -> Iterator[Json]:
    begun = item | {"status": "in_progress"}
    if item["type"] == "message":
        part = item["content"][0]
        place = {"item_id": item["id"], "content_index": 0}
        yield {"type": "response.output_item.added", "item": begun | {"content": []}}
        yield {"type": "response.content_part.added", "part": part | {"text": ""}, **place}
        yield {"type": "response.output_text.delta", "delta": part["text"], "logprobs": [], **place}
        yield {"type": "response.output_text.done", "text": part["text"], "logprobs": [], **place}
        yield {"type": "response.content_part.done", "part": part, **place}
    else:
        key, event = _CALL_INPUT[item["type"]]
        yield {"type": "response.output_item.added", "item": begun | {key: ""}}
        yield {"type": f"{event}.delta", "item_id": item["id"], "delta": item[key]}
        yield {"type": f"{event}.done", "item_id": item["id"], "name": item["name"], key: item[key]}
    yield {"type": "response.output_item.done", "item": item}
