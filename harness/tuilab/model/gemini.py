"""Google's Gemini protocol. Streams are server-sent events, the form that its SDKs ask for (`alt=sse`)."""

import json
from collections.abc import Iterator

from tuilab.model.wire import TOKENS, Answer, Json, Message, Request, Stream, WireProtocol, data_events

_USAGE = {"promptTokenCount": TOKENS, "candidatesTokenCount": TOKENS, "totalTokenCount": 2 * TOKENS}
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
# The API takes either of two fields for the schema, and each in either letter style.
_SCHEMA_FIELDS = ("parametersJsonSchema", "parameters_json_schema", "parameters")


class Gemini(WireProtocol):
    def serves(self, path: str) -> bool:
        return path.endswith((":streamGenerateContent", ":generateContent", ":countTokens"))

    def wants_stream(self, request: Request) -> bool:
        return request.path.endswith(":streamGenerateContent")

    def token_count(self, path: str) -> Json | None:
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

    def stream(self, answer: Answer, request: Request) -> Stream:
        if answer.calls:
            return Stream(b"", data_events(self.whole(answer, request)))
        opening = _chunk(answer, [{"text": answer.text}], last=False)
        return Stream(data_events(opening), data_events(_chunk(answer, [{"text": ""}], last=True)))

    def whole(self, answer: Answer, request: Request) -> Json:
        calls: list[Json] = [
            {"functionCall": {"id": call_id, "name": call.name, "args": call.structured_arguments()}}
            for call_id, call in answer.calls.items()
        ]
        return _chunk(answer, calls or [{"text": answer.text}], last=True)

    def error(self, status: int, message: str) -> Json:
        return {"error": {"code": status, "message": message, "status": _STATUS_NAMES.get(status, "UNKNOWN")}}


def _chunk(answer: Answer, parts: list[Json], *, last: bool) -> Json:
    candidate: Json = {"index": 0, "content": {"role": "model", "parts": parts}}
    if last:
        candidate["finishReason"] = "STOP"
    return {"candidates": [candidate], "usageMetadata": _USAGE, "responseId": answer.id}
