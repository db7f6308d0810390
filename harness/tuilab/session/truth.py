"""What one launched agent is really doing, from the model, the records and the processes.

No screen is read here: the screen rules are judged by this. docs/truth.md says what each state rests on.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import psutil

from tuilab.agents.adapter import Adapter
from tuilab.model.replies import Action, Ask, CutShort, Edit, HttpError, Run, SubAgent
from tuilab.model.script import Binding
from tuilab.model.server import Asked
from tuilab.session.prompts import Prompt, PromptCounter
from tuilab.session.vitals import Vitals
from tuilab.states.reading import State

# How long an agent must rest before it counts as waiting. It draws and logs on timers of up to 0.15 s.
_REST = 0.3
_REST_AT_START = 0.5
# A turn that is logged but never asks the model was a slash command or the like.
_REST_WITHOUT_REQUEST = 2.0
# Processor time. More than the first in a stretch of rest is work. An animation that never rests on a
# crowded machine is given the second.
_WORK = 0.15
_RESTLESS = 3.0
_RESTLESS_AT_START = 20.0
_LONGEST_LOOK = 0.1
# Agents run `git` and `ps` on timers, also while an approval is open.
_PASSING = 0.5
_URGENCY = ("dialog", "busy", "unknown", "idle", "exited")
# No client backs off and tries these again, so rest after one of them means that the turn is over.
_NEVER_RETRIED = (400, 404, 413, 422)
# Words by which any agent may say that it did not run a command. A command's own output may have them too.
_DOUBT = re.compile(r"reject|den(y|ied)|declin|cancel|abort|interrupt|block|not (run|allowed|approv)", re.I)


@dataclass(frozen=True)
class Transition:
    t: float
    state: State
    activity: str

    def __str__(self) -> str:
        return self.state if self.state == self.activity else f"{self.state} ({self.activity})"


@dataclass
class CalledCommand:
    """A command that the model asked for."""

    text: str
    asked: bool = False
    """Whether the agent waited for an approval of it for long enough to be seen."""
    ran: bool | None = None
    """None while it has not, or where that cannot be known."""


@dataclass(eq=False)
class _Call:
    """A tool call whose result the model has not got yet."""

    id: str
    action: Action
    binding: Binding
    older: set[psutil.Process]
    """The processes that were there before it."""
    command: CalledCommand | None
    processes: list[psutil.Process] = field(default_factory=list)
    """Those that run its command."""
    seen_at: dict[psutil.Process, float] = field(default_factory=dict)


class _Rest:
    """Rest since the last sign of work. Waiting for the processor is work, so load changes nothing."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._last_look: float | None = None
        self._rested = self._cpu_at_first = self._cpu_at_rest = 0.0

    def lasted(self, seconds: float, now: float, effort: tuple[bool, float], restless: float) -> bool:
        working, cpu = effort
        if self._last_look is None:
            self._cpu_at_first = self._cpu_at_rest = cpu
        elif abs(cpu - self._cpu_at_rest) > _WORK:
            self._rested, self._cpu_at_rest = 0.0, cpu
        elif not working:
            self._rested += min(now - self._last_look, _LONGEST_LOOK)
        self._last_look = now
        return (self._rested >= seconds and not working) or cpu - self._cpu_at_first > max(restless, seconds)


class Truth:
    """Always current. The methods that take evidence are for its `TruthWatcher`, which holds the lock."""

    def __init__(
        self,
        adapter: Adapter,
        vitals: Vitals,
        refresh: Callable[[], None],
        *,
        dialog_at_start: bool = False,
    ) -> None:
        self.agent, self.vitals = adapter.name, vitals
        self.changes: list[Transition] = []
        self.prompts: list[Prompt] = []
        """In the order in which they reached the model."""
        self.commands: list[CalledCommand] = []
        self._adapter, self._signs, self.refresh = adapter, adapter.truth, refresh
        self._counter, self._rest = PromptCounter(), _Rest()
        self._streams: dict[int, Binding] = {}
        """The open responses, by the identity of their `Asked`, which holds content and is not kept."""
        self._calls: list[_Call] = []
        self._called_at = 0.0
        self._unsettled: list[_Call] = []
        self._stopped: list[CalledCommand] = []
        self._disturbed = self._is_final = False
        self._phase = "start-up dialog" if dialog_at_start else "starting"
        """`starting`, `idle`, `preparing`, `answering`, `calling`, `waiting`, `ending`, or why it is lost."""

    @property
    def state(self) -> State:
        self.refresh()
        return self.last.state

    @property
    def activity(self) -> str:
        """The state in more detail, such as `answering`, `running` or `approval`."""
        self.refresh()
        return self.last.activity

    @property
    def since(self) -> float:
        """When it last changed, in seconds since the lab was opened."""
        self.refresh()
        return self.last.t

    @property
    def last(self) -> Transition:
        return self.changes[-1] if self.changes else Transition(0.0, "unknown", "starting")

    def __repr__(self) -> str:
        return f"<Truth of {self.agent}: {self.last}>"

    def has_issued(self, asked: Asked) -> bool:
        """Whether the request goes on with a turn of this launch."""
        issuers = [call.binding for call in self._calls]
        return asked.binding in issuers or asked.binding.parent in issuers

    @property
    def is_in_turn(self) -> bool:
        return bool(self._calls or self._streams) or self._phase in ("ending", "failed", "preparing")

    def on_request(self, asked: Asked, scripted: Sequence[str]) -> None:
        binding = asked.binding
        if binding.parent is None:
            was_idle = self._phase not in ("answering", "calling", "waiting", "failed")
            self.prompts += self._counter.new_in(asked.request.messages, scripted, was_idle)
        self._settle_commands(asked)
        # A new prompt also ends the calls of the turn before it, but not those of a sub-agent.
        self._calls = [
            call
            for call in self._calls
            if call.binding is not binding and (binding.parent or call.binding.parent)
        ]
        self._streams[id(asked)] = binding
        older = set(self.vitals.family()) if asked.calls else set()
        for call_id, action in asked.calls.items():
            command = CalledCommand(action.command) if isinstance(action, Run) else None
            self._calls.append(_Call(call_id, action, binding, older, command))
            if command:
                self.commands.append(command)
                self._unsettled.append(self._calls[-1])
        self._disturbed, self._stopped = False, []
        if binding.parent is None:
            self._enter("answering")

    def on_response(self, asked: Asked, now: float) -> None:
        if not self._streams.pop(id(asked), None):
            return
        if asked.outcome == "dropped":
            self._calls = [call for call in self._calls if call.id not in asked.calls]
        if asked.calls and asked.outcome != "dropped":
            self._called_at = now
            self._enter("calling")
        elif asked.binding.parent is not None:
            self._rest.restart()
        elif isinstance(asked.reply, HttpError | CutShort):
            self._enter("failed")
            self._is_final = isinstance(asked.reply, HttpError) and asked.reply.status in _NEVER_RETRIED
        else:
            self._enter("ending")

    def on_record(self, sign: str) -> None:
        """A record that is surely this launch's. `sign` is `start`, `end`, or empty."""
        if sign == "end" and any(call.binding.parent is None for call in self._calls):
            self._stop_calls()
        elif sign == "end" and self._phase in ("failed", "preparing"):
            self._enter("ending")
        elif sign == "start" and self._phase == "idle" and not self.is_in_turn:
            self._enter("preparing")
        elif self._calls and self._phase == "waiting":
            self._disturbed = True
            self._enter("calling")
        else:
            self._rest.restart()

    def doubt_record(self) -> None:
        """A turn has ended, and it may be this launch's. Only an open call needs a record to end."""
        if self._calls:
            self._disturbed = True

    def lose_track(self) -> None:
        """A request has come, and it may be this launch's."""
        self._calls = []
        self._enter("untraced")

    def look(self, now: float) -> Transition | None:
        """The change, if there is one."""
        if self.last.state == "exited":
            return None
        state, activity = self._derive(now)
        if self.changes and (state, activity) == (self.last.state, self.last.activity):
            return None
        self.changes.append(Transition(round(now, 3), state, activity))
        return self.last

    def _derive(self, now: float) -> tuple[State, str]:
        life = self.vitals.life()
        if life != "alive":
            return "exited" if life == "exited" else "unknown", life
        if self._own_streams():
            return "busy", "answering"
        if self._calls and (during_calls := self._during_calls(now)):
            return during_calls
        if self._phase == "failed" and self._is_final and self._has_rested(_REST_WITHOUT_REQUEST, now):
            self._become_idle()
        if self._phase in ("start-up dialog", "failed", "untraced"):
            return "unknown", self._phase
        if self._phase == "starting":
            if not self.vitals.takes_keys():
                self._rest.restart()
            elif self._has_rested(_REST_AT_START + self._signs.start_delay, now):
                self._enter("idle")
        elif self._phase != "idle" and self._has_rested(
            _REST_WITHOUT_REQUEST if self._phase == "preparing" else _REST, now
        ):
            self._become_idle()
        if self._phase == "idle":
            return "idle", "background" if self._streams or self._calls else "ready"
        if self._phase == "starting":
            return "unknown", "starting"
        return "busy", "preparing" if self._phase == "preparing" else "ending"

    def _during_calls(self, now: float) -> tuple[State, str] | None:
        """None if they are a background sub-agent's, and need nobody."""
        in_turn = any(call.binding.parent is None for call in self._calls)
        delegating = {
            one.parent for one in (*self._streams.values(), *(call.binding for call in self._calls))
        }
        calls = [call for call in self._calls if call.binding not in delegating]
        family = self.vitals.family()
        for call in calls:
            call.seen_at = {process: call.seen_at.get(process, now) for process in family}
            self._find_processes(call, family)
        unstarted = [call for call in calls if not call.processes]
        running = any(process in family for call in calls for process in call.processes)
        if not unstarted or self._streams:
            activity = "running" if running else "sub-agent" if self._streams else "calling"
            return ("busy", activity) if in_turn else None
        if self._phase != "waiting":
            held_back = now - self._called_at < self._signs.approval_delay
            if held_back:
                self._rest.restart()
            if held_back or not self._has_rested(max(_REST, self._adapter.dialog_grace + 0.1), now, family):
                return "busy", "running" if running else "calling"
            self._phase = "waiting"
        return self._while_waiting(unstarted, family, now)

    def _while_waiting(
        self, calls: list[_Call], family: list[psutil.Process], now: float
    ) -> tuple[State, str]:
        """The agent has not started these calls, and rests."""
        first = calls[0]
        # With a process that is none of the agent's, it may as well wait for that.
        strangers = (one for one in family if one not in first.older and not self.vitals.is_helper(one))
        if (
            any(now - first.seen_at[one] > _PASSING for one in strangers)
            or self._disturbed
            or not self._adapter.profile.records
        ):
            return "unknown", "calling"
        if not isinstance(first.action, Run | Edit | Ask):
            return "unknown", "calling"
        if first.command:
            first.command.asked = True
        return "dialog", "question" if isinstance(first.action, Ask) else "approval"

    def _find_processes(self, call: _Call, family: list[psutil.Process]) -> None:
        if call.command:
            unseen = (one for one in family if one not in call.older and one not in call.processes)
            if found := [one for one in unseen if self.vitals.runs(one, call.command.text)]:
                call.processes += found
                call.command.ran = True
                self._enter("calling")

    def _stop_calls(self) -> None:
        calls, self._calls = self._calls, []
        if len(calls) > 1 and not any(isinstance(call.action, SubAgent) for call in calls):
            # The record may be about one of them, with the next one's approval to follow.
            self._enter("untraced")
            return
        self._stopped = [call.command for call in calls if call.command and call.command.asked]
        self._enter("ending")

    def _become_idle(self) -> None:
        # Only now, because the record of a command that ran and failed may be that of a rejected one.
        for command in self._stopped:
            command.ran = bool(command.ran)
        self._stopped = []
        self._enter("idle")

    def _settle_commands(self, asked: Asked) -> None:
        """A short command is over before its process is seen. Its result then tells whether it ran."""
        results = [message for message in asked.request.messages if message.role == "tool"]
        continued = [call.id for call in self._unsettled if call.binding is asked.binding]
        for call in self._unsettled[:]:
            result = next((message for message in results if call.id in (message.call_id or "")), None)
            if result is None and continued == [call.id] and results:
                result = results[-1]  # The protocol has no ids.
            if result is None or call.command is None:
                continue
            self._unsettled.remove(call)
            if call.command.ran is not None:
                continue
            if self._signs.refusal and re.search(self._signs.refusal, result.text):
                call.command.ran = False
            elif call.id in continued and not _DOUBT.search(result.text):
                call.command.ran = True

    def _own_streams(self) -> list[Binding]:
        return [binding for binding in self._streams.values() if binding.parent is None]

    def _enter(self, phase: str) -> None:
        self._phase = phase
        self._rest.restart()

    def _has_rested(self, seconds: float, now: float, family: list[psutil.Process] | None = None) -> bool:
        effort = self.vitals.effort(self.vitals.family() if family is None else family)
        restless = _RESTLESS_AT_START if self._phase == "starting" else _RESTLESS
        return self._rest.lasted(seconds, now, effort, restless)


class JointTruth:
    """Of all the launches together. With one launch, it is that launch's truth."""

    def __init__(self, launches: list[Truth]) -> None:
        self.launches = launches

    def _foremost(self) -> Transition:
        """The launch that most needs attention speaks for all, and of equals the last to change."""
        for truth in self.launches[:]:
            truth.refresh()
        changes = [truth.last for truth in self.launches]
        nothing = Transition(0.0, "unknown", "not launched")
        return min(changes, key=lambda change: (_URGENCY.index(change.state), -change.t), default=nothing)

    @property
    def state(self) -> State:
        return self._foremost().state

    @property
    def activity(self) -> str:
        return self._foremost().activity

    @property
    def since(self) -> float:
        return self._foremost().t

    @property
    def changes(self) -> list[Transition]:
        return sorted((one for truth in self.launches for one in truth.changes), key=lambda one: one.t)

    @property
    def prompts(self) -> list[Prompt]:
        return [prompt for truth in self.launches for prompt in truth.prompts]

    @property
    def commands(self) -> list[CalledCommand]:
        return [command for truth in self.launches for command in truth.commands]

    def __str__(self) -> str:
        return str(self._foremost())

    def __repr__(self) -> str:
        return f"<Truth: {self}>"
