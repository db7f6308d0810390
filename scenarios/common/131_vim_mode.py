from tuilab import Fact, Hold, Lab

from ._any_agent import KEYS

fact = Fact(
    131,
    "In vim mode the first Esc may leave insert mode, and not interrupt",
    method="Vim mode was set in the agent's settings. The key was pressed while an answer was held open.",
    mechanism="""
    A user's own settings change what a driver's key does. After an Esc the box may be in normal mode, where
    typed text is taken for commands. The mode's name can also take the place of the hint that shows that the
    agent is busy. Fact 101 has the same keys without vim mode.
    """,
)


@fact.case(params={"key": list(KEYS)})
def key(lab: Lab, key: str) -> None:
    """The key was pressed once, and a second time if the answer still streamed."""
    tui = lab.launch(settings=lab.way_to("vim"))
    answer = Hold("The answer starts here.\n\nIt goes on.\n\n")
    with tui.setting_up("a streaming answer"):
        tui.submit("Write a long answer.", reply=answer)
        tui.await_steady()
    if key == "Escape":
        tui.save_screen("scripted-vim-streaming", state="busy")
    for name in (KEYS[key], f"{KEYS[key]} again"):
        with lab.step(name, table="While an answer streams, in vim mode", any_records=True, no_effect=True):
            tui.press(key)
            tui.await_steady()
            lab.observe("stream closed", answer.dropped.is_set(), otherwise="stream open")
        if answer.dropped.is_set() or tui.state in ("dialog", "exited"):
            break
