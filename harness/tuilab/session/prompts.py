"""Which prompts a request newly brings to the model. Only the script's own text is kept."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tuilab.model.script import squeezed
from tuilab.model.wire import Message

# A shorter line, such as `Yes`, could stand in any text.
_SHORTEST_PART = 12


@dataclass(frozen=True)
class Prompt:
    """One arrival at the model. A prompt that was sent twice has two."""

    text: str
    """The scripted prompt. Empty for one that the script does not know."""
    arrived: Literal["whole", "part", "unscripted"] = "whole"


class PromptCounter:
    """Follows the requests of one launch."""

    def __init__(self) -> None:
        self._answers = -1
        self._found: Counter[Prompt] = Counter()

    def new_in(self, messages: Sequence[Message], scripted: Sequence[str], was_idle: bool) -> list[Prompt]:
        answered_up_to = max((i for i, m in enumerate(messages) if m.role == "assistant"), default=-1)
        texts = [squeezed(one.text) for one in messages[answered_up_to + 1 :] if one.role == "user"]
        found = Counter(_prompts_in(texts, scripted))
        # What got no answer comes again: in a retry, and before the prompt that follows an interrupt.
        # Some agents forget it instead, and then it can only have been sent anew.
        is_sent_anew = was_idle and found == self._found and bool(_prompts_in(texts[-1:], scripted))
        new = found - self._found if answered_up_to == self._answers and not is_sent_anew else found
        self._answers, self._found = answered_up_to, found
        if not new and was_idle and texts:
            return [Prompt("", "unscripted")]
        return list(new.elements())


def _prompts_in(texts: list[str], scripted: Sequence[str]) -> list[Prompt]:
    # The longest first, and taken out, so that a prompt inside another does not count as sent.
    prompts = sorted(set(scripted), key=len, reverse=True)
    found = []
    for text in texts:
        for prompt in prompts:
            pieces = text.split(squeezed(prompt))
            found += [Prompt(prompt)] * (len(pieces) - 1)
            text = "\0".join(pieces)
        if part_of := next((prompt for prompt in prompts if _holds_part(text, prompt)), None):
            found.append(Prompt(part_of, "part"))
    return found


def _holds_part(text: str, prompt: str) -> bool:
    """The text is a piece of the prompt, or has one of its lines among words that the agent added."""
    lines = [squeezed(line) for line in prompt.splitlines()]
    if text in lines or (len(text) >= _SHORTEST_PART and text in squeezed(prompt)):
        return bool(text)
    return any(len(line) >= _SHORTEST_PART and line in text for line in lines)
