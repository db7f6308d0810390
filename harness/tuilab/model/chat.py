"""OpenAI's chat-completions protocol."""

import json
from collections.abc import Iterator

from tuilab.model.openai_errors import openai_error, openai_refusal
from tuilab.model.replies import ErrorKind
from tuilab.model.wire import Answer, Chunk, Json, Message, Refusal, Request, WireProtocol, data_event, texts

# OpenAI's own service sends no reasoning in this protocol. Those that do, and their clients, use this field.
_REASONING = "reasoning_content"


class Chat(WireProtocol):
    def serves(self, path: str) -> bool:
        return path.endswith("/chat/completions")

    def tools(self, body: Json) -> dict[str, Json]:
        definitions = (tool.get("function") or tool.get("custom") for tool in body.get("tools") or ())
        return {tool["name"]: tool.get("parameters") or {} for tool in definitions if tool}

    def messages(self, body: Json) -> Iterator[Message]:
        for message in body["messages"]:
            if message["role"] == "assistant":
                yield Message("assistant")
            elif message["role"] == "tool":
                yield Message("tool", "\n".join(texts(message.get("content"))), message.get("tool_call_id"))
            elif message["role"] == "user":
                yield from (Message("user", text) for text in texts(message.get("content")))

    def stream(self, answer: Answer, request: Request) -> Iterator[Chunk]:
        envelope = _envelope("chat.completion.chunk", answer, request)

        def chunk(delta: Json, finish_reason: str | None = None, *, is_token: bool = False) -> Chunk:
            choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
            return data_event(envelope | {"choices": [choice]}, is_token=is_token)

        yield chunk({"role": "assistant", "content": None if answer.calls else ""})
        if answer.reasoning:
            yield from (
                chunk({_REASONING: token}, is_token=True) for token in answer.tokens(answer.reasoning)
            )
        if not answer.calls:
            yield from (chunk({"content": token}, is_token=True) for token in answer.tokens(answer.text))
        for index, call in enumerate(_calls(answer)):
            # As the real service does: first the id and the name, then the arguments.
            named = call | {"index": index, "function": call["function"] | {"arguments": ""}}
            filled = {"index": index, "function": {"arguments": call["function"]["arguments"]}}
            yield chunk({"tool_calls": [named]})
            yield chunk({"tool_calls": [filled]}, is_token=True)
        yield chunk({}, _finish_reason(answer))
        if (request.body.get("stream_options") or {}).get("include_usage"):
            yield data_event(envelope | {"choices": [], "usage": _usage(answer)})
        yield Chunk(b"data: [DONE]\n\n")

    def whole(self, answer: Answer, request: Request) -> Json:
        said: Json = (
            {"content": None, "tool_calls": _calls(answer)} if answer.calls else {"content": answer.text}
        )
        if answer.reasoning:
            said[_REASONING] = answer.reasoning
        choice = {
            "index": 0,
            "message": {"role": "assistant", **said},
            "finish_reason": _finish_reason(answer),
        }
        return _envelope("chat.completion", answer, request) | {"choices": [choice], "usage": _usage(answer)}

    def error(self, status: int, message: str) -> Json:
        return openai_error(status, message)

    def refusal(self, kind: ErrorKind) -> Refusal:
        return openai_refusal(kind)


def _usage(answer: Answer) -> Json:
    return {
        "prompt_tokens": answer.input_tokens,
        "completion_tokens": answer.output_tokens,
        "total_tokens": answer.input_tokens + answer.output_tokens,
    }


def _envelope(kind: str, answer: Answer, request: Request) -> Json:
    return {"id": f"chatcmpl-{answer.id}", "object": kind, "created": 0, "model": request.body.get("model")}


def _finish_reason(answer: Answer) -> str:
    return "tool_calls" if answer.calls else "stop"


def _calls(answer: Answer) -> list[Json]:
    return [
        {
            "id": call_id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.structured_arguments())},
        }
        for call_id, call in answer.calls.items()
    ]
