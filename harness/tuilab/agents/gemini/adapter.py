"""Gemini CLI: the names of its records."""

from tuilab.agents.adapter import Adapter
from tuilab.agents.profile import Records
from tuilab.agents.records import Record


class GeminiCli(Adapter):
    def record_name(self, record: Record, log: Records) -> str | None:
        """Two kinds are told by a key alone. A header or `$set` has no type, and is left out."""
        if record.has("$rewindTo"):
            return "$rewindTo"
        if record.has("content.functionResponse"):
            return "functionResponse"
        return super().record_name(record, log)
