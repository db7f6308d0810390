"""Google's Gemini protocol. Streams are server-sent events, the form that its SDKs ask for (`alt=sse`)."""

import json
from collections.abc import Iterator

from tuilab.model.replies import ErrorKind
from tuilab.model.wire import TOKENS, Answer, Chunk, Json, Message, Refusal, Request, WireProtocol, data_event

_STATUS_NAMES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
_RPC = "type.googleapis.com/google.rpc"
_QUOTA = "You exceeded your current quota."
_REFUSALS: dict[ErrorKind, tuple[int, str, list[Json]]] = {
    "rate_limit": (
        429,
        _QUOTA,
        [
            {"@type": f"{_RPC}.QuotaFailure", "violations": [{"quotaId": "GenerateRequestsPerMinute"}]},
            {"@type": f"{_RPC}.RetryInfo", "retryDelay": "1s"},
        ],
    ),
    "usage_limit": (
        429,
        _QUOTA,
        [{"@type": f"{_RPC}.QuotaFailure", "violations": [{"quotaId": "GenerateRequestsPerDay"}]}],
    ),
    "overloaded": (503, "The model is overloaded. Please try again later.", []),
    "context_too_long": (
        400,
        "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).",
        [],
    ),
    "expired_login": (401, "Request had invalid authentication credentials.", []),
}
# The API takes either of two fields for the schema, and each in either letter style.
_SCHEMA_FIELDS = ("parametersJsonSchema", "parameters_json_schema", "parameters")


class Gemini(WireProtocol):
    def serves(self, path: str) -> bool:
        return path.endswith((":streamGenerateContent", ":generateContent", ":countTokens"))

    def wants_stream(self, request: Request) -> bool:
        return request.path.endswith(":streamGenerateContent")

    def housekeeping(self, path: str, body: Json) -> Json | None:
        return {"totalTokens": TOKENS} if path.endswith(":countTokens") else None

    def tools(self, body: Json) -> dict[str, Json]:
        return {
            tool["name"]: next((tool[key] for key in _SCHEMA_FIELDS if tool.get(key)), {})
            for group in body.get("tools") or ()
            for tool in group.get("functionDeclarations") or group.get("function_declarations") or ()
        }

    def messages(self, body: Json) -> Iterator[Message]:
        for content in body["contents"]:
            if content.get("role") == "model":
                yield Message("assistant")
                continue
            for part in content.get("parts") or ():
                if result := part.get("functionResponse") or part.get("function_response"):
                    yield Message("tool", json.dumps(result.get("response")), result.get("id"))
                elif "text" in part:
                    yield Message("user", part["text"])

    def stream(self, answer: Answer, request: Request) -> Iterator[Chunk]:
        thoughts = answer.tokens(answer.reasoning) if answer.reasoning else []
        words = [] if answer.calls else answer.tokens(answer.text)
        for part in [*map(_thought, thoughts), *({"text": word} for word in words)]:
            yield data_event(_response(answer, [part], last=False), is_token=True)
        ending = _response(answer, _calls(answer) or [{"text": ""}], last=True)
        yield data_event(ending, is_token=bool(answer.calls))

    def whole(self, answer: Answer, request: Request) -> Json:
        thoughts = [_thought(answer.reasoning)] if answer.reasoning else []
        return _response(answer, thoughts + (_calls(answer) or [{"text": answer.text}]), last=True)

    def error(self, status: int, message: str) -> Json:
        return {"error": {"code": status, "message": message, "status": _STATUS_NAMES.get(status, "UNKNOWN")}}

    def refusal(self, kind: ErrorKind) -> Refusal:
        status, message, details = _REFUSALS[kind]
        body = self.error(status, message)
        if details:
            body["error"]["details"] = details
        return Refusal(status, body)


def _thought(text: str) -> Json:
    return {"text": text, "thought": True}


def _calls(answer: Answer) -> list[Json]:
    return [
        {"functionCall": {"id": call_id, "name": call.name, "args": call.structured_arguments()}}
        for call_id, call in answer.calls.items()
    ]


def _response(answer: Answer, parts: list[Json], *, last: bool) -> Json:
    candidate: Json = {"index": 0, "content": {"role": "model", "parts": parts}}
    if last:
        candidate["finishReason"] = "STOP"
    usage = {
        "promptTokenCount": answer.input_tokens,
        "candidatesTokenCount": answer.output_tokens,
        "totalTokenCount": answer.input_tokens + answer.output_tokens,
    }
    return {"candidates": [candidate], "usageMetadata": usage, "responseId": answer.id}
