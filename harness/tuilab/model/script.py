"""Which prompt a request belongs to, and which of that prompt's replies is next.

There is no single queue, because agents skip requests, repeat them, and carry one turn's leftovers into the
next. The script keeps the scenario's prompts and its own call ids, and nothing of a request.
"""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from tuilab.errors import UsageError
from tuilab.model.replies import (
    CutShort,
    Hold,
    HttpError,
    Repeat,
    Replies,
    Say,
    SingleReply,
    SubAgent,
    in_turn,
)
from tuilab.model.wire import Message

CLOSING = Say("Done.")


class Binding:
    """The replies to one sending of one prompt."""

    def __init__(self, prompt: str | None, replies: Replies, parent: Binding | None = None) -> None:
        self.prompt = prompt
        self.parent = parent
        """For a sub-agent's replies, the binding whose reply started it."""
        self.sub_agents: list[Binding] = []
        self.asked = 0
        """How many requests have been answered."""
        self.seen = False
        """Whether the prompt has come in a turn's request, even one that a later prompt was answered for."""
        self.missed = False
        """Whether, while it waited, a request came that may have been meant for it, and found no replies."""
        self.started = threading.Event()
        self._replies = in_turn(replies)
        self._last_reply: SingleReply | None = None

    def next_reply(self) -> SingleReply:
        last = len(self._replies) - 1
        reply = self._replies[min(self.asked, last)] if self._replies else CLOSING
        if isinstance(reply, Repeat):
            self._last_reply = reply.nth(self.asked - last + 1)
        else:
            self._last_reply = reply if self.asked <= last else CLOSING
        return self._last_reply

    def count_answer(self) -> None:
        self.asked += 1
        self.started.set()

    @property
    def may_be_retried(self) -> bool:
        return isinstance(self._last_reply, HttpError | CutShort | Hold)

    @property
    def has_ended(self) -> bool:
        return self.parent is None and isinstance(self._last_reply, Say)

    @property
    def has_replies_left(self) -> bool:
        return self.asked < len(self._replies) or any(isinstance(one, Repeat) for one in self._replies)

    def why_never_given(self) -> str:
        """Empty unless replies are left that no interruption explains."""
        left = self._replies[self.asked :]
        if not left:
            return ""
        lost = f"{left[0]!r}, a reply to {self.prompt or 'an unprompted turn'!r}, was never given"
        if isinstance(self._last_reply, Say):
            return f"{lost}: {self._last_reply!r} before it ended the turn"
        if self.missed and not self.seen:
            return f"{lost}: the agent asked the model, but never with that prompt"
        return ""


class _Place(NamedTuple):
    """Where a prompt was found. The greater of two places is the better match."""

    exact: bool
    message: int
    end: int
    length: int


class Script:
    """`bind` and `unprompted` may be called from any thread; the rest, for one request at a time."""

    def __init__(self) -> None:
        self._bindings: list[Binding] = []
        self._answered: list[Binding] = []  # The most recently answered is last.
        self._issuers: dict[str, Binding] = {}
        self._for_compaction: list[Binding] = []

    def bind(self, prompt: str, replies: Replies) -> Binding:
        """Answer the next sending of `prompt` with `replies`, one to each request of its turn."""
        if not isinstance(prompt, str) or not prompt.strip():
            raise UsageError(f"a prompt must be a string that is not blank, not {prompt!r}")
        return self._add(Binding(prompt, replies))

    def unprompted(self, replies: Replies) -> Binding:
        """Answer the next turn that no bound prompt starts, such as one for a background command's exit."""
        return self._add(Binding(None, replies))

    def compaction(self, replies: Replies) -> Binding:
        """Answer the next requests for a summary of the conversation."""
        self._for_compaction.append(binding := Binding(None, replies))
        return binding

    def slash_command(self, replies: Replies) -> Binding:
        """Answer what a command asks of the model. That is not its own text, and often nothing."""
        binding = Binding(None, replies)
        if binding.has_replies_left:
            self._for_compaction.append(self._add(binding))
        return binding

    def route_compaction(self, summary: str) -> Binding:
        """Such a request holds the whole conversation, so it would pass for the next one of the turn."""
        binding = next((one for one in self._for_compaction if one.has_replies_left), None)
        if binding is None:
            return Binding(None, Say(summary))
        # A slash command's replies are now taken, and wait for no unprompted turn.
        self._answered.insert(0, binding)
        return binding

    def bind_sub_agent(self, parent: Binding, start: SubAgent) -> None:
        parent.sub_agents.append(self._add(Binding(start.prompt, start.replies, parent)))

    def prompts(self) -> list[str]:
        """Those that were bound, without the sub-agents'."""
        return [binding.prompt for binding in self._bindings if binding.prompt and not binding.parent]

    def check_all_given(self) -> None:
        """For the end of a case, which would otherwise pass without a part of its experiment."""
        for binding in (*self._bindings, *self._for_compaction):
            if problem := binding.why_never_given():
                raise UsageError(problem)

    def note_side_request(self, messages: Sequence[Message]) -> None:
        """An adapter may mistake a sub-agent's request for a side request."""
        for binding in _find_prompts([one for one in self._bindings if one.parent], messages):
            binding.missed = True

    def _add(self, binding: Binding) -> Binding:
        self._bindings.append(binding)
        return binding

    def new_call_id(self, issuer: Binding) -> str:
        call_id = f"call_{len(self._issuers) + 1:06d}"
        self._issuers[call_id] = issuer
        return call_id

    def route(self, messages: Sequence[Message]) -> Binding:
        """The binding that must answer. Where none is meant, a blank one, which gives the closing answer."""
        answered_up_to = max((i for i, m in enumerate(messages) if m.role == "assistant"), default=-1)
        tail = messages[answered_up_to + 1 :]
        places = _find_prompts(tuple(self._bindings), tail)
        for found in places:
            found.seen = True
        binding = (
            self._newly_prompted(places)
            or self._continued(tail, places)
            or self._retried(tail, places)
            or next((b for b in self._bindings if b.prompt is None and b not in self._answered), None)
        )
        if binding is None:
            for waiting in self._bindings:
                waiting.missed |= waiting.prompt is not None
            return Binding(None, ())
        self._answered = [*(other for other in self._answered if other is not binding), binding]
        return binding

    def _newly_prompted(self, places: dict[Binding, _Place]) -> Binding | None:
        # A prompt that an answered one follows was passed over, and one inside it was never sent.
        taken = [place for binding, place in places.items() if self._could_be_resent(binding, place)]
        waiting = [
            binding
            for binding, place in places.items()
            if binding not in self._answered
            and not any(other.message >= place.message and other > place for other in taken)
        ]
        # Of equal prompts `max` takes the first, which is the one bound first.
        return max(waiting, key=places.__getitem__, default=None)

    def _continued(self, tail: Sequence[Message], places: dict[Binding, _Place]) -> Binding | None:
        results = [message for message in tail if message.role == "tool"]
        if not results or not self._issuers:
            return None
        # An agent may decorate a call's id, or send none: then the result is that of the latest call.
        sent_id = results[-1].call_id or ""
        call_id = next((known for known in self._issuers if known in sent_id), next(reversed(self._issuers)))
        issuer = self._issuers[call_id]
        # Copilot CLI starts a turn of its own with a call that it makes up, and that call's result.
        if sent_id and call_id not in sent_id and issuer.has_ended:
            return None
        # A rejected call's result travels with the next prompt, and again with each retry of that prompt.
        retried = self._retried(tail, places)
        return retried if retried and retried is self._answered[-1] else issuer

    def _retried(self, tail: Sequence[Message], places: dict[Binding, _Place]) -> Binding | None:
        last_text = max((i for i, message in enumerate(tail) if message.role == "user"), default=None)
        for binding in reversed(self._answered):
            place = places.get(binding)
            if place and place.message == last_text and self._could_be_resent(binding, place):
                return binding
        return None

    def _could_be_resent(self, binding: Binding, place: _Place) -> bool:
        # Text that only quotes a finished prompt, as a notice about its command may, is not that prompt.
        return binding in self._answered and (place.exact or binding.may_be_retried)


def _find_prompts(bindings: Sequence[Binding], tail: Sequence[Message]) -> dict[Binding, _Place]:
    user_texts = {i: squeezed(message.text) for i, message in enumerate(tail) if message.role == "user"}
    places = {}
    for binding in bindings:
        prompt = squeezed(binding.prompt or "")
        found = [
            _Place(text == prompt, index, text.rfind(prompt) + len(prompt), len(prompt))
            for index, text in user_texts.items()
            if prompt and prompt in text
        ]
        if found:
            places[binding] = max(found)
    return places


def squeezed(text: str) -> str:
    # Input boxes trim, re-wrap, and turn tabs and line ends into others.
    return "".join(text.split())
