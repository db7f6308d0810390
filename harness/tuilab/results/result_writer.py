"""Stores a run's results as they come."""

import time

from tuilab.files import write_files
from tuilab.results.result import Result
from tuilab.results.store import Store

_QUICK = 0.02
_REST_PER_WRITE = 20


class ResultWriter:
    """A fact's cases share a file, so with hundreds each write is slow. Results then go in batches."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: list[Result] = []
        self._next_write = 0.0

    def add(self, result: Result) -> None:
        self._pending.append(result)
        if time.monotonic() >= self._next_write:
            self.flush()

    def flush(self) -> None:
        started = time.process_time()
        write_files(self._store.files_with(self._pending))
        self._pending.clear()
        cost = time.process_time() - started
        self._next_write = time.monotonic() + cost * _REST_PER_WRITE if cost > _QUICK else 0.0
