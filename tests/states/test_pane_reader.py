"""Screens of one pane, read in order. Each is composed, not captured."""

import pytest

from tuilab import Screen
from tuilab.agents.registry import rules_for
from tuilab.states.pane_reader import STILL, PaneReader

EDGE = "─" * 40
SPINNER, ENDED = " ⠋ It begins\n", " * It has ended\n"


def cline(transcript, draft="Ask anything...", tokens=0):
    return Screen(f"{transcript}{EDGE}\n❯ {draft}\n{EDGE}\n model ({tokens})\n Auto-approve all disabled\n")


def in_order(agent, *timed_screens):
    reader = PaneReader(rules_for(agent))
    return [reader.read(screen, t * STILL).with_certainty for t, screen in timed_screens]


def test_a_turn_that_scrolls_out_of_sight_lasts_while_the_transcript_moves():
    assert in_order(
        "cline",
        (0, cline(SPINNER)),
        (5, cline("   one\n")),
        (5.9, cline("   two\n")),
        (6.8, cline("   two\n")),
        (7, cline("   two\n")),
        (9, cline("   three, after a pause\n")),
    ) == ["busy", *["busy (not certain)"] * 3, "idle (not certain)", "busy (not certain)"]


@pytest.mark.parametrize("change", [{"draft": "typed"}, {"tokens": 9}])
def test_the_box_and_what_is_below_it_do_not_prolong_a_turn(change):
    screens = (0, cline(SPINNER)), (1, cline("   one\n")), (3, cline("   one\n", **change))
    assert in_order("cline", *screens)[-1] == "idle (not certain)"


@pytest.mark.parametrize("before", [[], [SPINNER, ENDED]], ids=["no turn", "a turn that has ended"])
def test_movement_alone_starts_no_turn(before):
    screens = [(0, cline(transcript)) for transcript in (*before, "   one\n", "   two\n")]
    assert in_order("cline", *screens)[-1] == "idle (not certain)"


def test_a_certain_end_is_not_held_back():
    screens = [(0, cline(transcript)) for transcript in (SPINNER, "   one\n", ENDED)]
    assert in_order("cline", *screens)[-1] == "idle"


@pytest.mark.parametrize(("title", "later"), [("⠋ work", "idle"), ("⠋ | work", "busy (not certain)")])
def test_the_glyph_that_stands_for_a_threads_name_is_no_spinner(title, later):
    """Codex shows it while it asks for the name, also with animations off."""
    streaming = "› Go.\n• One.\n› Ask Codex to do anything\n  ← for agents · ? for shortcuts\n"
    assert in_order("codex", (0, Screen(streaming, title)), (9, Screen(streaming, "work")))[-1] == later
