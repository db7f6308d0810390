"""The error bodies that OpenAI's two protocols share."""

from tuilab.model.replies import ErrorKind
from tuilab.model.wire import Json, Refusal

_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}
# Status, type, code and message.
_REFUSALS: dict[ErrorKind, tuple[int, str, str, str]] = {
    "rate_limit": (429, "tokens", "rate_limit_exceeded", "Rate limit reached. Please try again in 1s."),
    "usage_limit": (429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota."),
    "overloaded": (503, "server_error", "server_is_overloaded", "Our servers are currently overloaded."),
    "context_too_long": (
        400,
        "invalid_request_error",
        "context_length_exceeded",
        "Your input exceeds the context window of this model.",
    ),
    "expired_login": (
        401,
        "invalid_request_error",
        "token_expired",
        "Provided authentication token is expired.",
    ),
}


def openai_error(status: int, message: str) -> Json:
    return _body("server_error" if status >= 500 else "invalid_request_error", _CODES.get(status), message)


def openai_refusal(kind: ErrorKind) -> Refusal:
    status, error_type, code, message = _REFUSALS[kind]
    return Refusal(status, _body(error_type, code, message))


def _body(error_type: str, code: str | None, message: str) -> Json:
    return {"error": {"message": message, "type": error_type, "param": None, "code": code}}
