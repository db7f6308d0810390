"""What really happened in a case, in order and with its time. Steps and evidence are derived from this."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, ClassVar

import msgspec

from tuilab.results.privacy import Privacy
from tuilab.results.steps import Act, Capture, Conditions, LabelledScreen, Leeway


class Event(msgspec.Struct, kw_only=True, omit_defaults=True, tag_field="event", tag=True):
    t: float = 0.0
    """Seconds since the log began."""

    values: ClassVar[tuple[str, ...]] = ()
    """The fields that may hold private text."""
    labels: ClassVar[tuple[str, ...]] = ()
    """The same for names that an author wrote, in which a word is only by chance the user's or the host's."""


class Checkpoint(Event):
    """Claims about records, hooks and requests count from the last of these."""


class StepBegan(Checkpoint):
    name: str
    table: str = ""
    known_fault: str = ""
    no_effect: bool = False

    labels = ("name", "table", "known_fault")


class StepEnded(Checkpoint):
    state: str = "unknown"
    kind: str = ""
    exit_status: int | None = None
    capture: Capture | None = None
    leeway: Leeway = Leeway()


class SetUp(Checkpoint):
    """A launch outside any step has ended."""


class Deed(Event):
    """What a result keeps as an `Act`."""

    kind: str
    args: list[str] = []
    declared: float | None = None
    """Seconds that are part of the experiment."""

    values: ClassVar[tuple[str, ...]] = ("args",)

    @property
    def act(self) -> Act:
        return Act(self.kind, self.args, self.declared)


class Sent(Deed):
    """Input that reached the terminal."""

    goes_on: bool = False
    """A later key of the same verb."""
    lasted: float = 0.0
    """Seconds that sending it took. Its effect may show before that is over."""
    terminal: int = 0
    """Which of a pytest test's own terminals, counted from 1."""


class Did(Deed):
    """Any other verb: a launch, a declared wait, or a safe verb that took effect."""


class Claimed(Deed):
    """A claim that held."""

    seen: str = ""
    pattern: bool = False
    says: str = ""

    values: ClassVar[tuple[str, ...]] = ("args", "seen")
    labels = ("says",)

    @property
    def act(self) -> Act:
        return Act(self.kind, self.args, self.declared, self.seen, pattern=self.pattern, says=self.says)


class ClaimedRecords(Claimed):
    taken: int = 0
    """How many records it has accounted for."""
    leeway: Leeway = Leeway()

    values = ()


class VerbBegan(Event):
    """Until its `VerbEnded`, keys and claims are a safe verb's own, and no part of the scenario."""


class VerbEnded(Event):
    pass


class Launched(Event):
    conditions: Conditions

    values = ("conditions",)


class Observed(Event):
    name: str
    value: Any
    otherwise: str = ""

    values = ("value",)
    labels = ("name", "otherwise")


class Counted(Event):
    name: str
    happened: bool

    labels = ("name",)


class ScreenSaved(Event):
    screen: LabelledScreen


class StateSeen(Event):
    """A verb or a claim met another state, or another dialog, than the last one did."""

    launch: int
    state: str
    kind: str = ""


class Recorded(Event):
    """The agent has logged a record of this type. The time is that at which it was read."""

    name: str


class HookFired(Event):
    name: str
    fields: list[str] = []
    """The names of the fields of its input."""
    enumerations: dict[str, str] = {}
    """The values of those that the agent's profile lists as enumerations."""

    def __str__(self) -> str:
        values = ", ".join(self.enumerations.values())
        return f"{self.name}({values})" if values else self.name


class Replied(Event):
    """The model was asked for a turn. Nothing of the request is kept."""

    reply: str
    """Its kind, such as `Run`."""


class TruthChanged(Event):
    """What an agent is really doing, known without its screen. Launches count from 1."""

    launch: int
    state: str
    activity: str


class Ended(Event):
    """The last event of a trace. The outcome is the case's own, before any baseline is asked."""

    outcome: str
    summary: str = ""
    location: str = ""


class Scrollback(Event):
    """What had scrolled off a terminal at a failure. Terminals count from 1."""

    terminal: int
    text: str


class LeftOut(Event):
    """A trace has a gap here, because it would have grown too large."""

    what: str


class EventLog:
    """Any thread may add. Private text is masked on its way in, so nothing derived from it can leak."""

    def __init__(self, privacy: Privacy) -> None:
        self.privacy = privacy
        self.started = time.monotonic()
        self._events: list[Event] = []
        self._counts: Counter[type[Event]] = Counter()
        self._last_checkpoint = 0
        self._listeners: list[Callable[[Event], None]] = []
        self._lock = threading.RLock()

    def add(self, event: Event) -> None:
        for name in (*event.values, *event.labels):
            setattr(event, name, self.privacy.value(getattr(event, name), is_label=name in event.labels))
        with self._lock:
            event.t = round(time.monotonic() - self.started, 4)
            self._events.append(event)
            self._counts[type(event)] += 1
            if isinstance(event, Checkpoint):
                self._last_checkpoint = len(self._events)
            for listener in self._listeners:
                listener(event)

    def listen(self, listener: Callable[[Event], None]) -> None:
        """It hears each later event, in order, on the thread that adds it."""
        self._listeners.append(listener)

    def __iter__(self) -> Iterator[Event]:
        return iter(self.all(Event))

    def all[E: Event](self, kind: type[E]) -> list[E]:
        logged = [event for event in self._events[:] if isinstance(event, kind)]
        return _masked_as_typed(logged, self.privacy) if issubclass(Sent, kind) else logged

    def count(self, kind: type[Event]) -> int:
        """Of exactly this kind."""
        return self._counts[kind]

    def recent[E: Event](self, kind: type[E]) -> list[E]:
        """Those since the last `Checkpoint`."""
        return [event for event in self._events[self._last_checkpoint :] if isinstance(event, kind)]

    def unclaimed_records(self) -> list[str]:
        taken = sum(claim.taken for claim in self.recent(ClaimedRecords))
        return [record.name for record in self.recent(Recorded)[taken:]]


def _masked_as_typed[E: Event](logged: list[E], privacy: Privacy) -> list[E]:
    """A secret that is sent in pieces, such as key by key, is known for one only when they are joined."""
    sent = {place: event for place, event in enumerate(logged) if isinstance(event, Sent)}
    typed = {
        place: [arg if len(arg) == 1 or event.kind in ("type", "paste") else "\n" for arg in event.args]
        for place, event in sent.items()
    }
    joined = "".join(piece for pieces in typed.values() for piece in pieces)
    if (masked := privacy.text(joined)) != joined:
        characters = iter(masked)
        for place, pieces in typed.items():
            shown = ["".join(islice(characters, len(piece))) for piece in pieces]
            args = [old if new == "\n" else new for old, new in zip(sent[place].args, shown, strict=True)]
            logged[place] = msgspec.structs.replace(logged[place], args=args)
    return logged


def shortened(text: str) -> str:
    """Input as the log keeps it. The cut falls between words, since no mask knows a piece of a secret."""
    if len(text) <= 200:
        return text
    return f"{text[:41].rpartition(' ')[0]}… ({len(text):,} characters)"
