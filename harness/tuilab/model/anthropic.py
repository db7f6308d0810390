"""Anthropic's Messages protocol."""

import json
from collections.abc import Iterator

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

_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class Anthropic(WireProtocol):
    def serves(self, path: str) -> bool:
        return path.endswith(("/messages", "/messages/count_tokens"))

    def token_count(self, path: str) -> Json | None:
        return {"input_tokens": TOKENS} if path.endswith("/count_tokens") else None

    def tools(self, body: Json) -> dict[str, Json]:
        offered = body.get("tools") or ()
        return {tool["name"]: tool.get("input_schema") or {} for tool in offered if "name" in tool}

    def messages(self, body: Json) -> Iterator[Message]:
        for message in body["messages"]:
            if message["role"] == "assistant":
                yield Message("assistant")
            elif message["role"] == "user":
                yield from _user_blocks(message["content"])

    def stream(self, answer: Answer, request: Request) -> Stream:
        message = self.whole(answer, request)
        events: list[Json] = [
            {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
        ]
        for index, block in enumerate(message["content"]):
            events += [event | {"index": index} for event in _block_events(block)]
        stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        closing = named_events(
            events.pop(),
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": TOKENS}},
            {"type": "message_stop"},
        )
        return Stream(named_events(*events), closing)

    def whole(self, answer: Answer, request: Request) -> Json:
        calls = [
            {"type": "tool_use", "id": call_id, "name": call.name, "input": call.structured_arguments()}
            for call_id, call in answer.calls.items()
        ]
        return {
            "id": f"msg_{answer.id}",
            "type": "message",
            "role": "assistant",
            "model": request.body.get("model"),
            "content": calls or [{"type": "text", "text": answer.text}],
            "stop_reason": "tool_use" if calls else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": TOKENS, "output_tokens": TOKENS},
        }

    def error(self, status: int, message: str) -> Json:
        kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}


def _user_blocks(content: str | list[Json]) -> Iterator[Message]:
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "tool_result":
            yield Message("tool", "\n".join(texts(block.get("content"))), block["tool_use_id"])
        elif block["type"] == "text":
            yield Message("user", block["text"])


def _block_events(block: Json) -> list[Json]:
    if block["type"] == "text":
        empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        empty = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return [
        {"type": "content_block_start", "content_block": empty},
        {"type": "content_block_delta", "delta": delta},
        {"type": "content_block_stop"},
    ]
