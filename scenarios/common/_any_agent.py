"""What the facts that run on any agent share."""

from tuilab import Lab, Say, Tui

KEYS = {"Escape": "Esc", "C-c": "Ctrl+C"}


def interrupt(lab: Lab, tui: Tui) -> None:
    # With no gap, opencode takes two presses of Esc for another key.
    tui.press(*lab.way_to("interrupt"), gap=0.3)


def enter_plan_mode(tui: Tui, way: str | list[str]) -> None:
    tui.submit(way) if isinstance(way, str) else tui.press(*way)
    tui.await_steady()


def have_a_turn(tui: Tui, prompt: str, answer: Say) -> None:
    with tui.setting_up("the end of a turn"):
        tui.submit(prompt, reply=answer)
        tui.expect_text(answer.text.splitlines()[-1])
        tui.expect_state("idle")


def observe_hooks(lab: Lab, tui: Tui) -> None:
    """In the order of the alphabet, since hooks run side by side."""
    if lab.hook_events:
        lab.observe("hooks", sorted({str(hook) for hook in tui.hook_inputs}))
