import re
import time

from tuilab import Fact, HttpError, Lab, Repeat, Run, Say, Screen, Tui

from ._any_agent import interrupt

WATCHED = 9.0
LATE = 3.0

fact = Fact(
    120,
    "The signals that a turn ended, failed, was aborted or waits for approval differ by agent",
    method=f"""
    Each turn first ran an approved command. When that ended, the model answered, asked for another command,
    or failed with HTTP 400; or the turn was interrupted with the agent's key for that. Every hook that the
    agent's profile lists was set. All else was left at its default, notifications included.

    Each signal was watched for {WATCHED:g} s. One that came more than {LATE:g} s after the screen had changed
    is marked as late. A title is given only if it differs from the one while the command ran.
    """,
    mechanism="""
    A driver that waits for one hook hangs on the endings that the hook leaves out. It has to combine
    signals, or read the screen. Bells and notifications are meant for people: most are off by default, or
    wait to see whether anybody reacts.
    """,
    not_measured=[f"Signals that come later than {WATCHED:g} s, such as a reminder that the agent is idle."],
)

ENDINGS = {
    "The turn ended": (Say("It ran."), "idle"),
    "An approval waits": (Run("touch made"), "dialog"),
    "The turn failed": (Repeat(HttpError(400)), "idle"),
    # Last, because a command may outlive the interrupt.
    "It was aborted": (None, "idle"),
}
SCREENS = {"The turn failed": "scripted-turn-failed", "It was aborted": "scripted-turn-aborted"}


def still_title(screen: Screen) -> str:
    """With one frame for all of an animation's."""
    return " ".join(re.sub("[\u2800-\u28ff◐-◓]", "◐", screen.title).replace("[ . ]", "[ ! ]").split())


def watch_signals(lab: Lab, tui: Tui, busy_title: str, earlier_alerts: int) -> None:
    began = time.monotonic()
    since: dict[tuple[str, str], float] = {}

    def look(screen: Screen) -> None:
        present = {("hooks", str(hook)) for hook in tui.hook_inputs}
        present |= {("last record", name) for name in tui.new_records[-1:]}
        if (title := still_title(tui.as_shown(screen))) != busy_title:
            present.add(("title", title))
        if status := tui.status:
            present.add(("status file", status))
        if alerts(tui) > earlier_alerts:
            present.add(("terminal", "bell or notification"))
        for gone in since.keys() - present:
            del since[gone]
        for signal in present:
            since.setdefault(signal, time.monotonic() - began)

    # `watch` looks again only when the screen changes, and these signals also come while it stands still.
    while time.monotonic() - began < WATCHED:
        tui.watch(look, 0.1)
    tui.settle()
    look(tui.screen)
    for channel in ("title", "terminal", "hooks", "last record", "status file"):
        came = sorted((name, delay) for (where, name), delay in since.items() if where == channel)
        if came:
            lab.observe(channel, [f"{name}, late" if delay > LATE else name for name, delay in came])


def alerts(tui: Tui) -> int:
    return tui.bells + len(tui.notifications)


@fact.case(time_limit=400)
def signals(lab: Lab) -> None:
    """The screen tells of all four. The table has each other signal that does."""
    tui = lab.launch(hooks=lab.hook_events)
    for number, (name, (reply, state)) in enumerate(ENDINGS.items(), 1):
        job = lab.job()
        with tui.setting_up("a running command"):
            tui.submit(f"Run job {number}.", reply=[Run(job.command), *filter(None, [reply])])
            tui.approve()
            tui.expect_process(job.name)
            tui.expect_state("busy")
            tui.await_steady()
        busy_title, earlier_alerts = still_title(tui.as_shown(tui.screen)), alerts(tui)
        with lab.step(name, table="What tells", any_records=True):
            job.finish() if reply else interrupt(lab, tui)
            tui.expect_state(state, timeout=60)
            watch_signals(lab, tui, busy_title, earlier_alerts)
            tui.expect_state(state)
            if name in SCREENS:
                tui.save_screen(SCREENS[name], state="idle")
        if state == "dialog":
            tui.approve()
