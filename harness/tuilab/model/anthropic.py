"""Anthropic's Messages protocol."""

import json
from collections.abc import Iterator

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
_REFUSALS: dict[ErrorKind, tuple[int, str]] = {
    "rate_limit": (429, "This request would exceed the rate limit for your organization."),
    "usage_limit": (400, "Your credit balance is too low to access the Anthropic API."),
    "overloaded": (529, "Overloaded"),
    "context_too_long": (400, "prompt is too long: 2000000 tokens > 1000000 maximum"),
    "expired_login": (401, "OAuth token has expired."),
}
_SIGNATURE = "c2NyaXB0ZWQ="


class Anthropic(WireProtocol):
    def serves(self, path: str) -> bool:
        return path.endswith(("/messages", "/messages/count_tokens"))

    def housekeeping(self, path: str, body: Json) -> Json | None:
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

    def stream(self, answer: Answer, request: Request) -> Iterator[Chunk]:
        message = self.whole(answer, request)
        yield named_event(
            {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
        )
        for index, block in enumerate(message["content"]):
            yield from _block_events(index, block, answer)
        stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        usage = {"output_tokens": answer.output_tokens}
        yield named_event({"type": "message_delta", "delta": stop, "usage": usage})
        yield named_event({"type": "message_stop"})

    def whole(self, answer: Answer, request: Request) -> Json:
        calls = [
            {"type": "tool_use", "id": call_id, "name": call.name, "input": call.structured_arguments()}
            for call_id, call in answer.calls.items()
        ]
        thinking = {"type": "thinking", "thinking": answer.reasoning, "signature": _SIGNATURE}
        blocks: list[Json] = calls or [{"type": "text", "text": answer.text}]
        return {
            "id": f"msg_{answer.id}",
            "type": "message",
            "role": "assistant",
            "model": request.body.get("model"),
            "content": [thinking, *blocks] if answer.reasoning else blocks,
            "stop_reason": "tool_use" if calls else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
        }

    def error(self, status: int, message: str) -> Json:
        kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def refusal(self, kind: ErrorKind) -> Refusal:
        status, message = _REFUSALS[kind]
        return Refusal(status, self.error(status, message))


def _user_blocks(content: str | list[Json]) -> Iterator[Message]:
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "tool_result":
            yield Message("tool", "\n".join(texts(block.get("content"))), block["tool_use_id"])
        elif block["type"] == "text":
            yield Message("user", block["text"])


def _block_events(index: int, block: Json, answer: Answer) -> Iterator[Chunk]:
    def event(step: str, *, is_token: bool = False, **fields: Json) -> Chunk:
        return named_event({"type": f"content_block_{step}", "index": index, **fields}, is_token=is_token)

    kind = block["type"]
    if kind == "tool_use":
        yield event("start", content_block=block | {"input": {}})
        arguments = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield event("delta", delta=arguments, is_token=True)
    else:
        yield event("start", content_block=dict.fromkeys(block, "") | {"type": kind})
        for token in answer.tokens(block[kind]):
            yield event("delta", delta={"type": f"{kind}_delta", kind: token}, is_token=True)
    if kind == "thinking":
        yield event("delta", delta={"type": "signature_delta", "signature": _SIGNATURE})
    yield event("stop")
