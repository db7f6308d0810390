"""A scenario that gets a marker into all that an agent sends or logs, and then fails in two ways.

The marker looks like a type name, so only reading the wrong field could let it out. It comes in the
variable MARKER, and so stands in no source line that a failure quotes.
"""

import json
import os
import sqlite3
from contextlib import closing

from tuilab import Fact, Run, Say

fact = Fact(900, "Markers")

MARKER = os.environ.get("MARKER", "")
TOOL_HOOKS = {"codex": "PostToolUse", "claude": "PostToolUse", "gemini": "AfterTool"}
LOGS = {
    "codex": ".codex/sessions/**/*.jsonl",
    "claude": ".claude/projects/*/*.jsonl",
    "gemini": ".gemini/tmp/*/chats/*.jsonl",
    "corbits": ".corbits/projects/*/*/context/turns.jsonl",
}
# Written apart from the adapters, so that one which starts to read another field is caught.
TYPE_FIELDS = {
    "codex": {"type", "payload.type"},
    "claude": {"type", "subtype", "operation", "message.content.type"},
    "gemini": {"type", "toolCalls.status"},
    "corbits": {"role", "content.type"},
    "opencode": {"role", "finish", "error.name", "type", "state.status"},
}


def planted(value, kept, path=""):
    """A copy with the marker in each field that is not kept, and as a key of each object."""
    if isinstance(value, dict):
        fields = {key: planted(one, kept, f"{path}.{key}".lstrip(".")) for key, one in value.items()}
        return fields | {MARKER: MARKER}
    if isinstance(value, list):
        return [planted(one, kept, path) for one in value]
    return value if path in kept or value is None or value is False else MARKER


def spoiled(record, kept):
    """The record with the marker in every field, and then lines that are wrong in one way each."""
    yield json.dumps(planted(record, kept) | {"padding": f"{MARKER} " * (50 * 2**20 // len(MARKER))})
    yield json.dumps({"type": f"{MARKER} x", "role": f"{MARKER} x"})
    yield f'{{"type": "a", "{MARKER}'


def plant_in_lines(lab):
    (log,) = {path.resolve() for path in lab.home.glob(LOGS[lab.agent])}
    records = [json.loads(line) for line in log.read_bytes().splitlines()]
    kept = TYPE_FIELDS[lab.agent]
    lines = [*(json.dumps(planted(one, kept)) for one in records), *spoiled(records[-1], kept)]
    with log.open("a") as file:
        file.write("\n".join([*lines, f'{{"half": "{MARKER}']))
    return records


def plant_in_rows(lab):
    records, kept = [], TYPE_FIELDS[lab.agent]
    with closing(sqlite3.connect(lab.home / ".local/share/opencode/opencode.db")) as database, database:
        for table in ("message", "part"):
            own = [json.loads(data) for (data,) in database.execute(f"SELECT data FROM {table}")]
            columns = [column[1] for column in database.execute(f"PRAGMA table_info({table})")]
            lines = [*(json.dumps(planted(one, kept)) for one in own), *spoiled(own[-1], kept)]
            for number, line in enumerate(lines):
                row = dict.fromkeys(columns, MARKER) | {"id": f"{MARKER}{number}", "data": line}
                database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", [*row.values()])
            records += own
    return records


@fact.case(params={"ending": ["claim", "exception"]})
def markers(lab, ending):
    session, requests = lab.session, []
    is_turn, hook_command = session.adapter.is_turn, session.hooks.command
    session.adapter.is_turn = lambda request: requests.append(json.dumps(request.body)) or is_turn(request)
    session.hooks.command = lambda event: f"tee hook-input | {{ {hook_command(event)}; }}"
    hooks = [TOOL_HOOKS[lab.agent]] if lab.agent in TOOL_HOOKS else []
    # Every agent folds the middle of a long output away, so it is not on the screen.
    tui = lab.launch(files={"notes": "line\n" * 60 + f"{MARKER}\n" + "line\n" * 60}, hooks=hooks)
    with lab.step("a turn"):
        tui.submit("Read the notes.", reply=[Run("env > seen; cat notes"), Say("That is all.")])
        tui.approve()
        tui.expect_text("That is all.")
        tui.await_steady()
        lab.observe("hooks", tui.hook_inputs)
    with lab.step("the same records, with the marker in them"):
        records = plant_in_rows(lab) if lab.agent == "opencode" else plant_in_lines(lab)
        places = {"records": json.dumps(records), "requests": "".join(requests)}
        places |= {name: (lab.work / name).read_text() for name in ["seen", *(["hook-input"] * len(hooks))]}
        lab.observe("has the marker", sorted(name for name, text in places.items() if MARKER in text))
        if ending == "exception":
            raise RuntimeError(repr((tui.new_records, vars(session._model), list(lab.log))))
        tui.expect_records("never", timeout=0.1)
