"""Tells dialogs apart, and finds the way to an option."""

from collections.abc import Sequence
from typing import NamedTuple

from tuilab.states.reading import Reading
from tuilab.states.rules import stable_rows


class Approach(NamedTuple):
    key: str
    answers: bool
    """It picks the option. Otherwise it only moves the selection."""


def identity(reading: Reading, volatile: Sequence[str]) -> object:
    """Tells one dialog from the next, whichever option is selected. None if there is no dialog."""
    if reading.state != "dialog":
        return None
    labels = [option.label for option in reading.options]
    fixed_rows = [row for row in reading.rows if not any(label in row for label in labels)]
    return reading.kind, stable_rows("\n".join(fixed_rows), volatile)


def move_toward(labels: Sequence[str], reading: Reading, previous: str, following: str) -> Approach | None:
    """None if the dialog has no such option, or several."""
    options, texts = reading.options, [label.lower() for label in labels]
    wanted = [option for option in options if option.label.lower() in texts] or [
        option for option in options if any(text in option.label.lower() for text in texts)
    ]
    if len(wanted) > 1 or not options or (not wanted and len(options) > 1):
        return None
    if wanted and (wanted[0].key or wanted[0].selected):
        return Approach(wanted[0].key or "Enter", answers=True)
    # A small pane may show the selected option alone, so one that is not in sight is further on.
    passed = wanted and any(option.selected for option in options[options.index(wanted[0]) :])
    return Approach(previous if passed else following, answers=False)
