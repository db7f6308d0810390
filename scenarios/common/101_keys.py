import re

from tuilab import Fact, Lab, Tui

fact = Fact(
    101,
    "Esc, Ctrl+C, Ctrl+D and a digit mean something else in each agent",
    method="""
    Each cell is a fresh launch. A draft is unsent text in the box. A streaming answer is held open by the
    model. The running command was approved, and never ends by itself. The approval is for `touch made`.
    """,
    mechanism="""
    No key is safe in every agent and state. A driver has to read the state first, and then send the key
    that this agent takes there. An idle screen after an interrupt does not prove that the command ended.
    """,
)

SITUATIONS = {
    "idle": "Idle, with an empty box",
    "draft": "With a draft in the box",
    "streaming": "While an answer streams",
    "running": "While a command runs",
    "approval": "On a command approval",
}
KEYS = {"Escape": "Esc", "C-c": "Ctrl+C", "C-c C-c": "Ctrl+C twice", "C-d": "Ctrl+D", "1": "`1`"}


def rows_ending_in_one(tui: Tui) -> int:
    return len(re.findall(r"(?m)^\W*(?:an unsent draft)?1\W*$", tui.screen.text))


@fact.case(params={"situation": list(SITUATIONS), "key": list(KEYS)})
def key(lab: Lab, situation: str, key: str) -> None:
    """Each of five keys was pressed in five situations, to see the state and what became of the work."""
    scene = lab.reach(situation)
    tui = scene.tui
    before = rows_ending_in_one(tui)
    # That an agent ignores a key is one of the answers. No agent ignores a digit, except on an approval.
    with lab.step(KEYS[key], table=SITUATIONS[situation], no_effect=key != "1" or situation == "approval"):
        if key == "C-c C-c":
            tui.press_twice("C-c")
        else:
            tui.press(key)
        scene.observe()
        if key == "1" and situation != "approval":
            lab.observe("typed", rows_ending_in_one(tui) > before, otherwise="not typed")
