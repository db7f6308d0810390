"""Sees a launched agent through its start-up."""

from tuilab.agents.adapter import Setup
from tuilab.errors import ExpectationFailed, Unsupported
from tuilab.lab.lookout import VerbFailed
from tuilab.lab.tui import Tui
from tuilab.results import events
from tuilab.session.session import Session
from tuilab.session.waiting import look_until
from tuilab.states.reading import Reading
from tuilab.terminal.screen import Screen

__tracebackhide__ = True


def await_start(session: Session, tui: Tui, setup: Setup, earlier_records: int) -> None:
    """Return when it is ready for a prompt, or shows the dialog that `setup` asks for."""
    adapter = session.adapter

    def arrival(screen: Screen) -> Reading | None:
        reading = tui.read(screen)
        return reading if reading.state == "dialog" or adapter.is_ready(screen, reading, setup) else None

    def has_logged() -> bool:
        return session.catch_up() > earlier_records or tui.state in ("dialog", "exited")

    session.log.add(events.VerbBegan())
    try:
        while True:
            tui.wait_for(arrival, f"{adapter.title} to start", adapter.start_timeout)
            if adapter.logs_at_start(session.release):
                look_until(has_logged, adapter.timeout)
            # Some agents show their box for a moment before a dialog replaces it.
            session.settle_patiently()
            if not (reading := arrival(tui.screen)):
                continue
            if reading.kind == setup.dialog:
                return
            if reading.state != "dialog":
                raise Unsupported(f"{adapter.title} starts with no {setup.dialog} dialog")
            if not (answer := adapter.start_answer(reading, setup)):
                raise ExpectationFailed(f"the {reading.kind} dialog is in the way")
            tui.choose(answer)
    except ExpectationFailed as failure:
        raise VerbFailed(f"launch failed: {failure.summary}", tui.as_shown(tui.screen)) from None
    finally:
        session.log.add(events.VerbEnded())
