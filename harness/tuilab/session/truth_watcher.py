"""Hands each request and record to the launch that it belongs to, and keeps every launch's truth current."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec
import psutil

from tuilab.agents.adapter import Adapter
from tuilab.model.script import Script
from tuilab.model.server import Asked
from tuilab.sandbox.sandbox import Sandbox
from tuilab.session.truth import Truth
from tuilab.session.vitals import Vitals, holds_connection

MARK = "TUILAB_AGENT"
"""In the environment of an agent, and so of the daemons that leave it."""

_INTERVAL = 0.05
# They hold for a profile that names no records of its own.
_USUAL_ENDS = ("*abort*", "*cancel*", "*interrupt*", "*turn?end*", "*turn?complete*")


@dataclass(eq=False)
class _Watched:
    truth: Truth
    folder: Path
    shows: Callable[[str], bool]
    listener: Callable[[Truth], None]
    logs: set[Path] = field(default_factory=set)
    """The files that grew while it made its last call. Its own is among them."""


class TruthWatcher:
    """For the launches of one agent in one sandbox."""

    def __init__(
        self,
        adapter: Adapter,
        sandbox: Sandbox,
        own_folders: Sequence[Path],
        script: Script,
        clock: Callable[[], float],
    ) -> None:
        self._adapter, self._signs, self._own_folders = adapter, adapter.truth, own_folders
        self._script, self._sandbox, self._clock = script, sandbox, clock
        self._records = adapter.records(sandbox.home)
        self._is_agents: dict[psutil.Process, bool] = {}
        self._watched: list[_Watched] = []
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._fault: Exception | None = None
        self._thread = threading.Thread(target=self._keep_looking, name="truth", daemon=True)

    def watch(
        self,
        root: psutil.Process,
        folder: Path,
        *,
        dialog_at_start: bool = False,
        shows: Callable[[str], bool] = lambda _: False,
        listener: Callable[[Truth], None],
    ) -> Truth:
        """`root` is the agent's process. `shows` tells whether its pane has the text of a prompt on it."""
        vitals = Vitals(root, lambda: self._family(watched), self._own_folders)
        truth = Truth(self._adapter, vitals, self.refresh, dialog_at_start=dialog_at_start)
        watched = _Watched(truth, folder, shows, listener)
        with self._lock:
            self._watched.append(watched)
            self._is_agents[root] = True
            if len(self._watched) == 1:
                self._thread.start()
            self._look()
        return truth

    def refresh(self) -> None:
        if self._fault:
            raise self._fault
        self._look()

    def close(self) -> None:
        """The truths keep their last state."""
        with self._lock:
            self._look()
            self._closed.set()
        if self._thread.is_alive():
            self._thread.join()

    def observe(self, asked: Asked) -> None:
        """For the model, at the start and the end of each response."""
        with self._lock:
            if self._closed.is_set():
                return
            # What was logged before this belongs to what went before.
            self._read_records()
            if asked.outcome:
                for watched in self._watched:
                    watched.truth.on_response(asked, self._clock())
            elif len(senders := self._senders(asked)) == 1:
                senders[0].logs.clear()
                senders[0].truth.on_request(asked, self._script.prompts())
            else:
                for watched in senders:
                    watched.truth.lose_track()
            self._look()

    def _keep_looking(self) -> None:
        try:
            while not self._closed.wait(_INTERVAL):
                self._look()
        except Exception as error:
            self._fault = error

    def _look(self) -> None:
        with self._lock:
            if self._closed.is_set() or not (live := self._live()):
                return
            self._read_records()
            for watched in live:
                if watched.truth.look(self._clock()):
                    watched.listener(watched.truth)

    def _live(self) -> list[_Watched]:
        return [watched for watched in self._watched if watched.truth.last.state != "exited"]

    def _read_records(self) -> None:
        live = self._live()
        for file, names in self._records.new_by_file().items():
            owners = [watched for watched in self._watched if file in watched.logs]
            possible = [watched.truth for watched in live if watched in owners or not owners]
            for sign in map(self._sign_of, names):
                # Among several launches only the end of a turn is worth the risk of a mix-up.
                writers = [one for one in possible if len(live) == 1 or (sign == "end" and one.is_in_turn)]
                for truth in writers:
                    truth.on_record(sign) if len(writers) == 1 else truth.doubt_record()
            for watched in live:
                if names and watched.truth.last.activity in ("answering", "calling", "ending"):
                    watched.logs.add(file)

    def _sign_of(self, record: str) -> str:
        ends = _USUAL_ENDS if self._signs.turn_ends is None else self._signs.turn_ends
        for sign, patterns in (("end", ends), ("start", self._signs.turn_starts)):
            if any(fnmatchcase(record.lower(), pattern.lower()) for pattern in patterns):
                return sign
        return ""

    def _senders(self, asked: Asked) -> list[_Watched]:
        """Each test narrows the launches down. Only those that share a daemon get past the first."""
        body = ""

        def is_in_its_folder(watched: _Watched) -> bool:
            # Agents tell the model where they work. The request is only searched, and not kept.
            nonlocal body
            body = body or msgspec.json.encode(asked.request.body).decode()
            return any(f"{watched.folder}{end}" in body for end in ("<", "\\n", '"', " "))

        tests: list[Callable[[_Watched], bool]] = [
            lambda watched: holds_connection(self._exclusive(watched, self._processes()), asked.client_port),
            lambda watched: watched.truth.has_issued(asked),
            is_in_its_folder,
            lambda watched: bool(asked.binding.prompt) and watched.shows(asked.binding.prompt or ""),
        ]
        senders = self._live()
        if any(one.truth.has_issued(asked) for one in self._watched if one not in senders):
            return []  # A daemon goes on with the turn of a launch that has exited.
        for test in tests:
            if len(senders) > 1:
                senders = list(filter(test, senders)) or senders
        return senders

    def _processes(self) -> list[psutil.Process]:
        """Those of all its launches, and none of the program that drives them."""
        everything = self._sandbox.processes()
        by_number = {process.pid: process for process in everything}

        def is_agents(process: psutil.Process) -> bool:
            if process not in self._is_agents:
                self._is_agents[process] = False
                with suppress(psutil.Error):
                    parent = by_number.get(process.ppid())
                    self._is_agents[process] = (
                        bool(parent and is_agents(parent))
                        or process.environ().get(MARK) == self._adapter.name
                    )
            return self._is_agents[process]

        return list(filter(is_agents, everything))

    def _family(self, watched: _Watched) -> list[psutil.Process]:
        processes = self._processes()
        others = [other for other in self._live() if other is not watched]
        if not others:
            return processes
        own = self._exclusive(watched, processes)
        theirs = {process for other in others for process in self._exclusive(other, processes)}
        elsewhere = {other.folder for other in others} - {watched.folder}
        return own + [
            process
            for process in processes
            if process not in theirs
            and process not in own
            and (watched.truth.vitals.is_helper(process) or _folder_of(process) not in elsewhere)
        ]

    def _exclusive(self, watched: _Watched, processes: list[psutil.Process]) -> list[psutil.Process]:
        """Its root and what descends from that, but not by way of a daemon, which serves others too."""
        children: dict[int, list[psutil.Process]] = {}
        for process in processes:
            with suppress(psutil.Error):
                if not (self._signs.daemon and self._signs.daemon in process.cmdline()):
                    children.setdefault(process.ppid(), []).append(process)
        found = [watched.truth.vitals.root]
        for process in found:
            found += children.pop(process.pid, [])
        return found


def _folder_of(process: psutil.Process) -> Path | None:
    try:
        return Path(process.cwd())
    except psutil.Error:
        return None
