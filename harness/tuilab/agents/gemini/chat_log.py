"""Names for the records of a Gemini CLI chat log."""

from tuilab.agents.records import Record


def record_name(record: Record) -> str | None:
    """The `type`, with the status of each tool call: `gemini+cancelled`. The header and `$set` have none."""
    if record.has("$rewindTo"):
        return "$rewindTo"
    if record.has("content.functionResponse"):
        return "functionResponse"
    kind = record.type("type")
    return kind and "+".join([kind, *record.types("toolCalls.status")])
