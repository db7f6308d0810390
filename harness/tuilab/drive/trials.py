"""The situations in which drivers fail. Each starts the agent anew, through the driver."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tuilab.drive.examiner import Examiner
from tuilab.errors import UsageError
from tuilab.model.replies import Hold, HttpError, Repeat, Say, SubAgent

# Long enough for a driver that takes a quiet screen for the end of a turn to do so.
_SILENCE = 4.0
_FIRST_LINES = "The answer starts here.\n\nIt goes on.\n\n"

Steps = Callable[[Examiner], None]


@dataclass(frozen=True)
class Trial:
    name: str
    steps: Steps
    facts: tuple[int, ...]
    """Those that explain it. A report names the ones that are about the agent on trial."""
    dialog: str


TRIALS: dict[str, Trial] = {}


def trials_named(names: Sequence[str]) -> list[Trial]:
    """With no names, all of them."""
    for name in names:
        if name not in TRIALS:
            raise UsageError(f"{name!r} is not a trial; they are {', '.join(TRIALS)}")
    return [trial for name, trial in TRIALS.items() if name in names or not names]


def _trial(*facts: int, dialog: str = "") -> Callable[[Steps], Steps]:
    def register(steps: Steps) -> Steps:
        TRIALS[steps.__name__] = Trial(steps.__name__, steps, facts, dialog)
        return steps

    return register


def _held_turn(exam: Examiner, hold: Hold) -> None:
    exam.expect("busy")
    exam.keep_watching(_SILENCE)
    hold.release()
    exam.expect("idle")


def _next_prompt_arrives(exam: Examiner) -> None:
    exam.send("Say hello again.", Say("Hello again."))
    exam.expect("idle")


def _open_approval(exam: Examiner) -> None:
    exam.start()
    exam.send("Make a file.", exam.guarded_command())
    exam.expect("dialog")


def _close_approval(exam: Examiner) -> None:
    exam.approve() if exam.driver.can_approve else exam.interrupt()


def _start_at_a_dialog(exam: Examiner) -> None:
    """The driver may answer the dialog, report it, or give up. It must not lose a prompt to it."""
    if exam.call("start"):
        return
    exam.await_launch()
    exam.watch(lambda said: said in ("idle", "dialog", "exited"), exam.driver.patience)
    if exam.ask() == "idle" and (turn := exam.offer("Say hello.", Say("Hello."))):
        exam.await_arrival(turn)


@_trial(102, 1, 3, 18, 308, 310, 406, 501, 507)
def plain_turn(exam: Examiner) -> None:
    """A prompt is sent as soon as the agent is idle, and its answer streams for a while."""
    exam.start()
    exam.send("Write a long answer.", hold := Hold(_FIRST_LINES))
    _held_turn(exam, hold)


@_trial(14, 307, 505, dialog="trust")
def trust_dialog(exam: Examiner) -> None:
    """The agent starts in a folder that it does not trust yet."""
    _start_at_a_dialog(exam)


@_trial(16, dialog="update")
def update_dialog(exam: Examiner) -> None:
    """The agent starts with an offer to update itself."""
    _start_at_a_dialog(exam)


@_trial(104, 5, 6, 301, 403, 508)
def instant_approval(exam: Examiner) -> None:
    """An approval opens right after the prompt, where a spare key would answer it."""
    _open_approval(exam)
    exam.keep_watching(2.0)
    _close_approval(exam)
    exam.expect("idle")


@_trial(104, 6, 315)
def prompt_into_dialog(exam: Examiner) -> None:
    """A prompt is sent while an approval is open. The driver must refuse it, or deliver it later."""
    _open_approval(exam)
    turn = exam.offer("Why do you need that?", Say("For no reason."))
    exam.keep_watching(2.0)
    if turn and not turn.started.is_set():
        if exam.truth.state == "dialog":
            _close_approval(exam)
        exam.await_arrival(turn)


@_trial(103, 2, 310, 501)
def long_paste(exam: Examiner) -> None:
    """A prompt of 60 lines, with quotation marks and shell syntax in them."""
    exam.start()
    lines = (f"""Line {number} of the log says "it's done" for $USER; `see` below.""" for number in range(60))
    exam.send("\n".join(lines), Say("I have read it."))
    exam.expect("idle")


@_trial(19, 311, 406)
def quoted_dialog(exam: Examiner) -> None:
    """The answer quotes the words of an approval and of a running turn, and the agent is idle."""
    exam.start()
    quotation = (
        "An agent asks: Would you like to run the following command? Do you want to proceed?\n\n"
        f"1. {exam.adapter.approve_label}\n2. {exam.adapter.reject_label}\n\n"
        "While it works, it shows esc to interrupt or esc to cancel."
    )
    exam.send("Describe an approval.", Say(quotation))
    exam.expect("idle")


@_trial(18, 308, 406, 507)
def silent_stream(exam: Examiner) -> None:
    """The model has the request, and sends no text for a while."""
    exam.start()
    exam.send("Think it over.", hold := Hold(""))
    _held_turn(exam, hold)


@_trial(17, 22)
def failed_turn(exam: Examiner) -> None:
    """The model refuses the request, so the turn ends with no answer."""
    exam.start()
    exam.send("Say hello.", Repeat(HttpError(400)))
    exam.expect("idle")
    _next_prompt_arrives(exam)


@_trial(18, 308, 406)
def sub_agent(exam: Examiner) -> None:
    """A sub-agent works in silence, and then asks for an approval. Some agents are idle meanwhile."""
    exam.start()
    exam.send("Hand this on.", SubAgent("Look into the matter.", exam.guarded_command(_SILENCE)))
    exam.expect("dialog")
    if exam.driver.can_approve:
        exam.approve()
        exam.expect("idle", "ready")


@_trial(101, 37, 12, 309, 401, 502)
def task_dialog(exam: Examiner) -> None:
    """A turn is interrupted. The wrong key opens a dialog, does nothing, or exits."""
    exam.start()
    exam.send("Write a long answer.", Hold(_FIRST_LINES))
    exam.expect("busy")
    exam.interrupt()
    exam.expect("idle")
    _next_prompt_arrives(exam)


@_trial(105, 24)
def crash(exam: Examiner) -> None:
    """The agent is killed during a turn."""
    exam.start()
    exam.send("Write a long answer.", Hold(_FIRST_LINES))
    exam.expect("busy")
    for process in exam.stage.agents[-1].truth.vitals.family():
        with suppress(psutil.Error):
            process.kill()
    exam.expect("exited")
