import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tuilab.agents import sqlite_records
from tuilab.agents.registry import adapter_for
from tuilab.errors import TuilabError

ADAPTER = adapter_for("opencode")
SECRET = "sk-live-0123456789abcdef"
TURN = [
    ("message", "m1", {"role": "assistant"}),
    ("part", "p1", {"type": "tool", "state": {"status": "pending", "input": SECRET}}),
    ("part", "p1", {"type": "tool", "state": {"status": "running"}}),
    ("part", "p2", {"type": "text", "text": SECRET}),
    ("part", "p1", {"type": "tool", "state": {"status": "completed"}}),
    ("message", "m1", {"role": "assistant", "error": {"name": "MessageAbortedError", "data": SECRET}}),
]
NAMES = ["assistant", "tool", "text", "tool.completed", "assistant.MessageAbortedError"]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "a home?#/.local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def records(path):
    return ADAPTER.records(path.parents[3])


@pytest.fixture
def database(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        for table in ("message", "part"):
            database.execute(f"CREATE TABLE {table} (id TEXT PRIMARY KEY, time_created, time_updated, data)")
        database.execute("CREATE TABLE credential (value)")
        yield database


def write(database, time, table, key, data):
    upsert = "ON CONFLICT DO UPDATE SET time_updated = :time, data = :data"
    values = {"key": key, "time": time, "data": data if isinstance(data, str) else json.dumps(data)}
    database.execute(f"INSERT INTO {table} VALUES (:key, :time, :time, :data) {upsert}", values)


@pytest.mark.parametrize("looks_every", [1, 2, 3, 6])
def test_the_records_do_not_depend_on_when_one_looks(database, records, looks_every):
    seen = []
    for time, change in enumerate(TURN, 1):
        write(database, time, *change)
        if time % looks_every == 0:
            seen += records.new_records()
    assert seen == NAMES
    assert records.new_records() == []


def test_in_one_millisecond_a_message_ends_after_its_parts(database, records):
    for change in TURN[:2] + TURN[4:]:
        write(database, 7, *change)
    assert records.new_records() == [name for name in NAMES if name != "text"]


def test_content_in_a_type_field_is_withheld(database, records):
    write(database, 1, "part", "p1", {"type": SECRET})
    write(database, 2, "part", "p2", "{" + SECRET)
    write(database, 3, "message", "m1", {"role": "user", "finish": {"key": SECRET}})
    assert records.new_records() == ["(withheld)", "(malformed)", "user", "user.(withheld)"]


def test_it_reads_named_columns_and_cannot_write(database, records, monkeypatch):
    read, connect = set(), sqlite3.connect

    def note(action, table, column, *_):
        if action == sqlite3.SQLITE_READ:
            read.add((table, column))
        return sqlite3.SQLITE_OK

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            connection.execute("DELETE FROM credential")
        connection.rollback()
        connection.set_authorizer(note)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    records.new_records()
    columns = ("ROWID", "time_created", "time_updated", "data")
    assert read == {(table, column) for table in ("message", "part") for column in columns}


def test_no_file_or_no_table_yet_is_no_record(path, records):
    assert records.new_records() == []
    assert not path.exists()
    path.touch()
    assert records.new_records() == []


def test_another_layout_is_an_error_not_silence(database, records):
    database.execute("ALTER TABLE part RENAME data TO body")
    with pytest.raises(TuilabError, match="no such column: data"):
        records.new_records()


START = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=0)
database.execute("PRAGMA journal_mode = WAL")
database.execute("CREATE TABLE IF NOT EXISTS message (time_created, time_updated, data)")
database.execute("INSERT INTO message VALUES (1, 1, json_object('role', 'user'))")
os._exit(0)
"""


def test_an_agent_that_waits_for_no_lock_can_start_in_the_middle_of_a_look(path, records, monkeypatch):
    """opencode chooses its journal before it sets a timeout. The second start finds the first one's log."""
    rows, starts = sqlite_records._rows, []

    def start_meanwhile(database, table):
        # A query of a missing table holds its lock only while it reads the schema.
        database.execute("SELECT count(*) FROM sqlite_master").fetchall()
        found = rows(database, table)
        if starts[-1] is None:
            starts[-1] = subprocess.run([sys.executable, "-IS", "-c", START, path]).returncode
        return found

    monkeypatch.setattr(sqlite_records, "_rows", start_meanwhile)
    path.touch()
    seen = []
    for _ in range(2):
        starts.append(None)
        seen += records.new_records() + records.new_records()
    assert (starts, seen) == ([0, 0], ["user", "user"])
