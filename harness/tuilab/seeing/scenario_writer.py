"""A person's moves as a case: safe verbs where they fit, and a step for each key that mattered."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass, fields

from tuilab.agents.adapter import Adapter
from tuilab.model.replies import Hold
from tuilab.report.phrases import key_name
from tuilab.seeing.agent_recorder import Gesture
from tuilab.seeing.program_recorder import code_for
from tuilab.seeing.source import Code, docstring, indented
from tuilab.seeing.steering import HELD_TEXT, reply_for
from tuilab.states.reading import Option, Reading

_SITUATIONS = {"idle": "at the idle box", "busy": "during a turn"}
_ENDINGS = {"idle": "leaves it idle", "busy": "leaves it busy", "exited": "ends it"}
_MOVES_SELECTION = ("Up", "Down", "Left", "Right")


@dataclass
class _Part:
    verbs: list[Code]
    claims: list[Code]
    step: str = ""
    """Empty for set-up."""
    sentence: str = ""


class CaseWriter:
    def __init__(self, adapter: Adapter, moves: Sequence[Gesture]) -> None:
        self._adapter = adapter
        self.imports = {"Fact", "Lab"}
        self._parts = [self._part(move, walked) for move, walked in self._without_detours(moves)]

    @property
    def claims_anything(self) -> bool:
        return any(part.claims for part in self._parts)

    @property
    def title(self) -> str:
        first = next((part.sentence for part in self._parts if part.step), "")
        return first.rstrip(".") or f"A recording of {self._adapter.title}"

    def function(self, name: str, launch: Code) -> list[str]:
        sentences = " ".join(part.sentence for part in self._parts if part.step)
        body, steps = [*docstring(sentences or "It goes as it was recorded."), f"tui = {launch}"], []
        for part in self._parts:
            lines = [line for code in (*part.verbs, *part.claims) for line in code.lines()]
            if part.step:
                steps.append(part.step)
                again = f" ({steps.count(part.step)})" * (steps.count(part.step) > 1)
                lines = [f"with {Code('lab.step', part.step + again)}:", *indented(lines)]
            body += lines
        return ["@fact.case", f"def {name}(lab: Lab) -> None:", *indented(body)]

    def _without_detours(self, moves: Sequence[Gesture]) -> Iterator[tuple[Gesture, bool]]:
        """Typing that `submit` does, and walking that `choose` does, go. True for a move after such."""
        pending: list[Gesture] = []
        for move in moves:
            is_typing = move.stroke.verb in ("type", "paste") or move.stroke.text == "BSpace"
            stays = move.in_dialog and str(move.after) == str(move.before) and not move.records
            if (is_typing and not move.in_dialog) or (stays and move.stroke.text in _MOVES_SELECTION):
                pending.append(move)
                continue
            absorbs = self._is_submit(move) or (move.stroke.text == "Enter" and self._picked(move))
            yield from ((one, False) for one in pending if not absorbs and one.stroke.text)
            yield move, bool(pending and absorbs)
            pending = []
        yield from ((one, False) for one in pending if one.stroke.text)

    def _is_submit(self, move: Gesture) -> bool:
        is_slash_command = move.prompt.startswith("/")
        sends = move.stroke.text == "Enter" or move.before.state == "busy"
        # With a list of completions open, Enter may have run another command than the one that was typed.
        picks_another = (
            is_slash_command and (move.before.selected or move.prompt).split()[0] != move.prompt.split()[0]
        )
        return bool(move.prompt) and move.replaces_typing and sends and not picks_another

    def _picked(self, move: Gesture) -> Option | None:
        options, key = move.before.options if move.in_dialog else (), move.stroke.text
        return next((one for one in options if (one.selected if key == "Enter" else one.key == key)), None)

    def _part(self, move: Gesture, walked: bool) -> _Part:
        verbs, name, is_set_up = self._verbs(move, walked)
        changed = str(move.after) != str(move.before) or move.exit_status is not None
        if move.stroke.verb in ("type", "paste") and not changed:
            return _Part(verbs, [Code("tui.expect_text", move.text, echo=True)] if move.text else [])
        if is_set_up and move.after.state not in ("idle", "exited"):
            return _Part(verbs, self._state_claims(move))
        claims = self._state_claims(move)
        records = self._record_claim(move)
        if not changed and not records:
            # Only the screen can show that such a key has arrived.
            if not move.text:
                return _Part(verbs, [])
            claims.insert(0, Code("tui.expect_text", move.text, timeout=move.timeout))
        if records:
            claims.insert(1 if move.exit_status is not None else 0, records)
        elif changed and not move.records and move.exit_status is None and self._adapter.profile.records:
            claims.append(Code("tui.expect_no_records"))
        step = name if is_set_up or move.in_dialog else f"{name} {_situation(move.before)}".strip()
        ending = _ENDINGS.get(
            move.after.state, f"opens the {move.after.kind} dialog" * (move.after.state == "dialog")
        )
        effect = (changed and ending) or ("adds records" if records else "changes the screen")
        sentence = " ".join(filter(None, [name, _situation(move.before), effect]))
        return _Part(
            verbs, claims, step, sentence.replace(" it", f" {self._adapter.title}", 1 if changed else 0) + "."
        )

    def _verbs(self, move: Gesture, walked: bool) -> tuple[list[Code], str, bool]:
        """Also their name in a step, and whether they only lead up to what is of interest."""
        key, adapter = move.stroke.text, self._adapter
        reply = self._reply(move.prompt)
        if self._is_submit(move):
            own_key = key if key != adapter.queue_key else None
            if move.before.state == "busy":
                return (
                    [Code("tui.queue", move.prompt, reply=reply, key=own_key)],
                    f"Queuing `{move.prompt}`",
                    False,
                )
            is_set_up = not move.prompt.startswith("/")
            return [Code("tui.submit", move.prompt, reply=reply)], f"Sending `{move.prompt}`", is_set_up
        if option := self._picked(move):
            if move.before.kind in adapter.approval_kinds and adapter.approve_label in option.label:
                first = next(one for one in move.before.options if adapter.approve_label in one.label)
                if option == first:
                    return [Code("tui.approve")], "Approving", True
            if walked:
                return (
                    [Code("tui.choose", _steady_start(option.label))],
                    f"Choosing `{_steady_start(option.label)}`",
                    False,
                )
        verbs = [Code("tui.press_twice", key) if move.twice else code_for(move.stroke, "tui")]
        if reply:
            verbs.insert(0, Code("tui.script", move.prompt, reply=reply))
        if move.stroke.verb != "press":
            return (
                verbs,
                f"Typing `{key}`" if move.stroke.verb in ("type", "paste") else f"A {move.stroke.verb}",
                False,
            )
        name = (f"`{key}`" if len(key) == 1 else key_name(key)) + " twice" * move.twice
        return verbs, name + (f" ({_steady_start(option.label)})" if option else ""), False

    def _reply(self, prompt: str) -> Code | None:
        if not (reply := reply_for(prompt)):
            return None
        self.imports.add(kind := type(reply).__name__)
        values = [
            getattr(reply, one.name) for one in fields(reply) if one.default is one.default_factory is MISSING
        ]
        return Code(kind, *values, seconds=reply.seconds if isinstance(reply, Hold) else None)

    def _state_claims(self, move: Gesture) -> list[Code]:
        after, claims = move.after, []
        if move.exit_status is not None:
            return [Code("tui.expect_exit", status=move.exit_status, timeout=move.timeout)]
        if isinstance(reply_for(move.prompt), Hold) and after.state == "busy" and move.before.state == "idle":
            claims.append(Code("tui.expect_text", HELD_TEXT))
        if move.process:
            claims.append(Code("tui.expect_process", move.process))
        if after.state == "dialog":
            # An approval's options quote its command, and a list of completions is too long to be a claim.
            labels = [_steady_start(one.label) for one in after.options]
            is_brief = len(labels) <= 5 and after.kind not in self._adapter.approval_kinds and all(labels)
            claims.append(Code("tui.expect_dialog", after.kind, *labels * is_brief, timeout=move.timeout))
        elif after.state != "unknown":
            claims.append(Code("tui.expect_state", after.state, timeout=move.timeout))
        return claims

    def _record_claim(self, move: Gesture) -> Code | None:
        """One run cannot show which records race, so others are allowed among those that it saw."""
        leeway = self._adapter.leeway(move.records, move.exit_status is not None)
        if not (steady := list(dict.fromkeys(name for name in move.records if name not in leeway.racing))):
            return None
        any_order = leeway.any_order or None
        return Code(
            "tui.expect_records", *steady, among_others=True, any_order=any_order, timeout=move.timeout
        )


def _situation(reading: Reading) -> str:
    return (
        f"on the {reading.kind} dialog" if reading.state == "dialog" else _SITUATIONS.get(reading.state, "")
    )


def _steady_start(label: str) -> str:
    """Without its description, and without a path, which is another in each run."""
    return re.split(r"\s{2,}| · |\s\S*/|^\S*/\S+/", label)[0].strip()
