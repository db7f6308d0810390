"""Claude Code: the names of its records."""

from tuilab.agents.adapter import Adapter
from tuilab.agents.profile import Records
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


class Claude(Adapter):
    def record_name(self, record: Record, log: Records) -> str | None:
        """A tool block's type, or the record's narrowest one; then a flag, as in `tool_result+is_error`."""
        if (record.type("type") or "").startswith(_BOOKKEEPING):
            return None
        tool_blocks = (block for block in record.types("message.content.type") if block.startswith("tool_"))
        name = next(tool_blocks, None) or record.type(*log.type) or WITHHELD
        flag = next(filter(record.has, _FLAGS), None)
        return f"{name}+{flag.rpartition('.')[2]}" if flag else name
