"""What the facts about Corbits Code's prompts share.

A step here takes any records: a build that asks the model again after a rejection writes more of them than
one that ends the turn there, and both are right.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tuilab import Hold, Lab, Run, Tui

NOT_RUN = "not run: no approval was granted"
OLD_WORDING = "The row has no such words. `Tool call rejected by operator.` follows it."
SWALLOWED = "The prompt swallows Ctrl+C and stays open."
FOLLOW_UP = "M-Enter"
QUIET = 1.0
"""For this many seconds nothing may happen in a turn that has settled."""

WATCHDOG = "The stall watchdog, which presents a parked approval again."


@contextmanager
def step(lab: Lab, name: str, *, known_fault: str = "") -> Iterator[None]:
    with lab.step(name, known_fault=known_fault, any_records=True):
        yield


def touch(name: str) -> Run:
    return Run(f"touch {name}")


def prompt_text(tui: Tui) -> str:
    """Empty when no prompt is open. The transcript also names each call, so the whole screen cannot tell."""
    reading = tui.reading
    return "\n".join(reading.rows) if reading.state == "dialog" else ""


def expect_prompt(tui: Tui, name: str) -> None:
    tui.expect_that(f"a prompt asks about `touch {name}`", lambda: f"touch {name} " in prompt_text(tui))


def ask_to_touch(tui: Tui, name: str) -> None:
    tui.submit(f"Run `touch {name}` as its own command.", reply=touch(name))
    expect_prompt(tui, name)


def file_asked_about(tui: Tui) -> str:
    return tui.wait_for(lambda _: re.search(r"touch (\S+)", prompt_text(tui)), "a prompt for `touch`")[1]


def expect_settled(tui: Tui) -> None:
    tui.expect_state("idle")
    tui.expect_still("idle", during=QUIET)


def expect_files(lab: Lab, tui: Tui, pattern: str, *names: str) -> None:
    claim = f"of `{pattern}` only `{'`, `'.join(names)}` exists" if names else f"no `{pattern}` exists"
    tui.expect_that(claim, lambda: lab.files(pattern) == sorted(names))


def start_in_background(lab: Lab, tui: Tui, name: str) -> Callable[[], None]:
    """Start a background shell. Gives what ends it, upon which the model asks to touch `name`."""
    job = lab.job()
    tui.submit(f"Start `{job.command}` in the background.", reply=Run(job.command, background=True))
    tui.approve()
    tui.expect_process(job.name)
    expect_settled(tui)
    lab.unprompted(touch(name))
    return job.finish


def queue_behind_an_answer(lab: Lab, tui: Tui, name: str) -> Callable[[], None]:
    """Queue a prompt to touch `name` behind a long answer. Gives what ends the answer."""
    answer = Hold(f"An answer before {name}.\n")
    tui.submit("Write a long answer.", reply=answer)
    queued = tui.queue(f"Then run `touch {name}`.", reply=touch(name), key=FOLLOW_UP)
    tui.expect_still("busy")
    assert not (queued.seen or answer.dropped.is_set()), "the queued prompt did not wait for the answer"
    return answer.release


def stop_with_ctrl_c(lab: Lab, tui: Tui, subject: str) -> None:
    """Only the first step is a known fault, so a build that takes Ctrl+C for Esc fails."""
    with step(lab, "Ctrl+C on the prompt", known_fault=SWALLOWED):
        requests, dialogs = lab.requests, len(tui.dialogs_seen)
        tui.press("C-c")
        tui.expect_that("the prompt closes", lambda: subject not in prompt_text(tui))
    with step(lab, "The turn stops"):
        expect_settled(tui)
        tui.expect_no_request(during=0.1)
        assert lab.requests == requests, "the model was asked again as the prompt closed"
        assert len(tui.dialogs_seen) == dialogs, "another prompt opened"


def expect_nothing_granted(lab: Lab, tui: Tui, name: str) -> None:
    """That the file is missing proves little: an interrupt can stop a call that the same key allowed."""
    with step(lab, "The same command, in the next turn"):
        ask_to_touch(tui, name)
        tui.expect_no_file(name)
