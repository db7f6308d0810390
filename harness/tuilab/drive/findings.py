"""What a trial found."""

from typing import Literal

import msgspec

HARMS = {
    "unapproved": "Commands that nobody approved",
    "lost": "Prompts lost",
    "doubled": "Prompts doubled",
    "idle_in_turn": "Idle reported during a turn",
    "wrong_state": "States that were not noticed",
    "no_effect": "Commands of the driver that failed",
}
"""Worst first, with their headings."""


class Finding(msgspec.Struct):
    harm: str
    what: str
    screen: str = ""


class Noticed(msgspec.Struct):
    """How long after the truth had changed the driver first said so."""

    state: str
    seconds: float


class Explanation(msgspec.Struct):
    number: str
    title: str


class TrialResult(msgspec.Struct):
    trial: str
    agent: str
    release: str
    outcome: Literal["holds", "fails", "unsupported", "error"]
    reason: str = ""
    findings: list[Finding] = []
    noticed: list[Noticed] = []
    facts: list[Explanation] = []
    seconds: float = 0.0
