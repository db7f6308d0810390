"""Gemini CLI: the names of its records."""

from tuilab.agents.adapter import Adapter
from tuilab.agents.profile import Records
from tuilab.agents.records import Record


class Gemini(Adapter):
    def record_name(self, record: Record, log: Records) -> str | None:
        """The type, with the status of each tool call: `gemini+cancelled`. A header or `$set` has none."""
        if record.has("$rewindTo"):
            return "$rewindTo"
        if record.has("content.functionResponse"):
            return "functionResponse"
        kind = record.type(*log.type)
        return kind and "+".join([kind, *record.types("toolCalls.status")])
