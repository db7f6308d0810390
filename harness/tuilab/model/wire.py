"""Requests and answers in terms that no protocol owns, and what a protocol and an agent must supply."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from tuilab.errors import UsageError
from tuilab.model.replies import Ask, Edit, Run

Json = dict[str, Any]

# Every count of tokens. It is constant so that screens repeat, and small so that no agent compacts.
TOKENS = 10


@dataclass(frozen=True)
class Message:
    """One block of a conversation. System text is left out, and the assistant's only marks its place."""

    role: Literal["user", "assistant", "tool"]
    text: str = field(default="", repr=False)
    call_id: str | None = field(default=None, repr=False)


@dataclass(frozen=True, repr=False)
class Request:
    path: str
    """Without the query."""
    headers: Mapping[str, str]
    """By lower-case name."""
    body: Json
    tools: dict[str, Json]
    """The JSON schema of each tool's parameters, by name; `{}` for a free-form tool."""
    messages: Sequence[Message]

    def __repr__(self) -> str:
        return f"<Request with {len(self.messages)} messages and {len(self.tools)} tools>"


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Json | str
    """A string is the input of a free-form tool."""

    def structured_arguments(self) -> Json:
        """For the protocols that have no free-form tools."""
        if isinstance(self.arguments, str):
            raise UsageError(f"in this agent's protocol the arguments of {self.name!r} must be a dict")
        return self.arguments


@dataclass(frozen=True)
class Answer:
    """Text, or tool calls by their ids."""

    id: str
    text: str = ""
    calls: Mapping[str, ToolCall] = field(default_factory=dict)


class Stream(NamedTuple):
    """A response's bytes, split where it can be held or cut: after the text, before all that ends it."""

    opening: bytes
    closing: bytes


class Dialect(Protocol):
    """What is particular to one agent's use of a protocol."""

    def is_turn(self, request: Request) -> bool:
        """False for a side request, such as one for a title, which consumes nothing of the script."""

    def side_answer(self, request: Request) -> str: ...

    def tool_call(self, action: Run | Edit | Ask, request: Request) -> ToolCall:
        """Raises `Unsupported` when the request offers no tool for the action."""


class WireProtocol(ABC):
    """One vendor's HTTP API. It holds no state."""

    @abstractmethod
    def serves(self, path: str) -> bool: ...

    @abstractmethod
    def tools(self, body: Json) -> dict[str, Json]: ...

    @abstractmethod
    def messages(self, body: Json) -> Iterator[Message]: ...

    @abstractmethod
    def stream(self, answer: Answer, request: Request) -> Stream: ...

    @abstractmethod
    def whole(self, answer: Answer, request: Request) -> Json: ...

    @abstractmethod
    def error(self, status: int, message: str) -> Json: ...

    def wants_stream(self, request: Request) -> bool:
        return bool(request.body.get("stream"))

    def token_count(self, path: str) -> Json | None:
        """The answer, if this path only counts tokens."""
        return None

    def read(self, path: str, headers: Mapping[str, str], body: Json) -> Request:
        return Request(path, headers, body, self.tools(body), tuple(self.messages(body)))


def texts(content: str | list[Json] | None) -> list[str]:
    """The text in content that is a plain string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in content or () if isinstance(block.get("text"), str)]


def data_events(*events: Json) -> bytes:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def named_events(*events: Json) -> bytes:
    """Server-sent events that are named after their `type`."""
    return b"".join(f"event: {event['type']}\n".encode() + data_events(event) for event in events)
