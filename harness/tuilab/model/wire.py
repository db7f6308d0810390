"""Requests and answers in terms that no protocol owns, and what a protocol and an agent must supply."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from tuilab.errors import UsageError
from tuilab.model.replies import ErrorKind, PortableAction

Json = dict[str, Any]

# Every count of tokens that a reply does not give. Constant so that screens repeat, and small so that no
# agent compacts.
TOKENS = 10

MCP_PATH = "/mcp"

_WORD = re.compile(r"\s*\S+\s*|\s+")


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

    def offers(self, tool: str) -> bool:
        """An agent with many tools sends only the names of some, as a list with one on each line."""
        listed = re.compile(rf"(?m)^{re.escape(tool)}(?::|$)")
        return tool in self.tools or any(map(listed.search, _strings(self.body)))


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
    reasoning: str = ""
    word_by_word: bool = False
    input_tokens: int = TOKENS
    output_tokens: int = TOKENS

    def tokens(self, text: str) -> list[str]:
        """The parts in which the text, or the reasoning, is streamed."""
        if self.word_by_word and text:
            return _WORD.findall(text)
        # An answer that is only reasoning has no token of text, so that it is held while it still reasons.
        return [text] if text or not self.reasoning else []


class Chunk(NamedTuple):
    """Some bytes of a response. It is paced between its tokens, and held or cut after the last."""

    data: bytes
    is_token: bool = False


class Refusal(NamedTuple):
    status: int
    body: Json


class Dialect(Protocol):
    """What is particular to one agent's use of a protocol."""

    def is_turn(self, request: Request) -> bool:
        """False for a side request, such as one for a title, which consumes nothing of the script."""

    def side_answer(self, request: Request) -> str: ...

    def summary(self, request: Request) -> str:
        """What to answer by default, if the request is for a summary that compacts the conversation."""

    def report_call(self, text: str, request: Request) -> ToolCall | None:
        """The call by which a sub-agent hands in its answer, where text would not end its work."""

    def tool_call(self, action: PortableAction, request: Request) -> ToolCall:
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
    def stream(self, answer: Answer, request: Request) -> Iterator[Chunk]: ...

    @abstractmethod
    def whole(self, answer: Answer, request: Request) -> Json: ...

    @abstractmethod
    def error(self, status: int, message: str) -> Json: ...

    @abstractmethod
    def refusal(self, kind: ErrorKind) -> Refusal:
        """As the vendor's service words it, since agents tell the kinds apart by codes and by phrases."""

    def streamed_refusal(self, kind: ErrorKind, answer: Answer, request: Request) -> list[Chunk]:
        """The stream, for a kind that the service reports inside one. For most there is none."""
        return []

    def wants_stream(self, request: Request) -> bool:
        return bool(request.body.get("stream"))

    def housekeeping(self, path: str, body: Json) -> Json | None:
        """The answer, if this path asks for no reply of the model, but to count tokens or the like."""
        return None

    def read(self, path: str, headers: Mapping[str, str], body: Json) -> Request:
        return Request(path, headers, body, self.tools(body), tuple(self.messages(body)))


def texts(content: str | list[Json] | None) -> list[str]:
    """The text in content that is a plain string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in content or () if isinstance(block.get("text"), str)]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def data_event(event: Json, *, is_token: bool = False) -> Chunk:
    return Chunk(f"data: {json.dumps(event)}\n\n".encode(), is_token)


def named_event(event: Json, *, is_token: bool = False) -> Chunk:
    """A server-sent event that is named after its `type`."""
    return Chunk(f"event: {event['type']}\n".encode() + data_event(event).data, is_token)
