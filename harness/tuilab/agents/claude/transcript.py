"""Names for the records of a Claude Code transcript."""

from tuilab.agents.records import WITHHELD, Record

# Written on timers, or again and again, whatever the user does.
_BOOKKEEPING = (
    "ai-title",
    "api-request",
    "atis-latch",
    "attachment",
    "file-history-",
    "last-prompt",
    "mode",
    "permission-mode",
    "progress",
    "tools-used",
)
# Keys that tell how a message came about, the most telling first.
_FLAGS = (
    "isAbortedMidStream",
    "isApiErrorMessage",
    "interruptedMessageId",
    "toolDenialBeforeRun",
    "toolDenialKind",
    "message.content.is_error",
)


def record_name(record: Record) -> str | None:
    """A tool block's type, or the record's narrowest one; then a flag, as in `tool_result+is_error`."""
    kind = record.type("type") or WITHHELD
    if kind.startswith(_BOOKKEEPING):
        return None
    tool_blocks = (block for block in record.types("message.content.type") if block.startswith("tool_"))
    name = next(tool_blocks, None) or record.type("subtype", "operation") or kind
    flag = next(filter(record.has, _FLAGS), None)
    return f"{name}+{flag.rpartition('.')[2]}" if flag else name
