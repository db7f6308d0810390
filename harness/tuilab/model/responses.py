"""OpenAI's Responses protocol."""

import json
from collections.abc import Iterator

from tuilab.model.openai_errors import openai_error, openai_refusal
from tuilab.model.replies import ErrorKind
from tuilab.model.wire import (
    TOKENS,
    Answer,
    Chunk,
    Json,
    Message,
    Refusal,
    Request,
    WireProtocol,
    named_event,
    texts,
)

_DEFAULT_NAMESPACE = "functions"
# For each kind of text: the field that holds its parts, and the names of the events for a part and its text.
_TEXT_PARTS = {
    "message": ("content", "response.content_part", "response.output_text"),
    "reasoning": ("summary", "response.reasoning_summary_part", "response.reasoning_summary_text"),
}
# For each kind of call: the field that holds its input, and the name of the events that stream it.
_CALL_INPUT = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


class Responses(WireProtocol):
    def serves(self, path: str) -> bool:
        return path.endswith(("/responses", "/responses/input_tokens", "/responses/compact"))

    def housekeeping(self, path: str, body: Json) -> Json | None:
        if path.endswith("/input_tokens"):
            return {"object": "response.input_tokens", "input_tokens": TOKENS}
        if path.endswith("/compact"):
            # The service keeps the user's messages, and puts one opaque item in place of all else.
            kept = [item for item in _input(body) if item.get("role") == "user"]
            summary = {"type": "compaction", "id": "cmp_scripted", "encrypted_content": "scripted"}
            return {
                "id": "resp_compacted",
                "object": "response.compaction",
                "created_at": 0,
                "output": [*kept, summary],
                "usage": _usage(Answer("")),
            }
        return None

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
            elif kind == "agent_message":
                # What one agent sends another is encrypted by the real service, and so not by this one.
                parts = (part.get("text") or part.get("encrypted_content") for part in item["content"])
                yield from (Message("user", text) for text in parts if text)
            elif item.get("role") == "user":
                yield from (Message("user", text) for text in texts(item.get("content")))

    def stream(self, answer: Answer, request: Request) -> Iterator[Chunk]:
        response = self.whole(answer, request)
        events = [
            event | {"output_index": index}
            for index, item in enumerate(response["output"])
            for event in _item_events(item, answer)
        ]
        return _stream(response, events)

    def whole(self, answer: Answer, request: Request) -> Json:
        return {
            "id": f"resp_{answer.id}",
            "object": "response",
            "created_at": 0,
            "status": "completed",
            "model": request.body.get("model"),
            "output": [*_reasoning(answer), *(list(_calls(answer, request)) or [_text(answer)])],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": _usage(answer),
        }

    def error(self, status: int, message: str) -> Json:
        return openai_error(status, message)

    def refusal(self, kind: ErrorKind) -> Refusal:
        return openai_refusal(kind)

    def streamed_refusal(self, kind: ErrorKind, answer: Answer, request: Request) -> list[Chunk]:
        # These come to light only once the response has begun.
        if kind not in ("rate_limit", "usage_limit", "context_too_long"):
            return []
        error = {key: self.refusal(kind).body["error"][key] for key in ("code", "message")}
        failed: Json = {"status": "failed", "output": [], "usage": None, "error": error}
        return list(_stream(self.whole(answer, request) | failed, []))


def _stream(response: Json, item_events: list[Json]) -> Iterator[Chunk]:
    begun: Json = response | {"status": "in_progress", "output": [], "usage": None, "error": None}
    events: list[Json] = [
        {"type": "response.created", "response": begun},
        *item_events,
        {"type": f"response.{response['status']}", "response": response},
    ]
    for number, event in enumerate(events):
        yield named_event(event | {"sequence_number": number}, is_token=event["type"].endswith(".delta"))


def _usage(answer: Answer) -> Json:
    return {
        "input_tokens": answer.input_tokens,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": answer.output_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": answer.input_tokens + answer.output_tokens,
    }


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


def _reasoning(answer: Answer) -> Iterator[Json]:
    if answer.reasoning:
        summary = {"type": "summary_text", "text": answer.reasoning}
        yield {"type": "reasoning", "id": f"rs_{answer.id}", "summary": [summary]}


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


def _item_events(item: Json, answer: Answer) -> Iterator[Json]:
    begun = item | {"status": "in_progress"}
    if item["type"] in _TEXT_PARTS:
        key, part_event, text_event = _TEXT_PARTS[item["type"]]
        part = item[key][0]
        place = {"item_id": item["id"], f"{key}_index": 0}
        yield {"type": "response.output_item.added", "item": begun | {key: []}}
        yield {"type": f"{part_event}.added", "part": part | {"text": ""}, **place}
        for token in answer.tokens(part["text"]):
            yield {"type": f"{text_event}.delta", "delta": token, "logprobs": [], **place}
        yield {"type": f"{text_event}.done", "text": part["text"], "logprobs": [], **place}
        yield {"type": f"{part_event}.done", "part": part, **place}
    else:
        key, event = _CALL_INPUT[item["type"]]
        yield {"type": "response.output_item.added", "item": begun | {key: ""}}
        yield {"type": f"{event}.delta", "item_id": item["id"], "delta": item[key]}
        yield {"type": f"{event}.done", "item_id": item["id"], "name": item["name"], key: item[key]}
    yield {"type": "response.output_item.done", "item": item}
