"""Drives an agent in a detached tmux, and looks before every key: careful.py AGENT VERB [PROMPT]."""

import re
import subprocess
import sys
import time

from tuilab import Reading, classify

AGENT, VERB, *ARGUMENTS = sys.argv[1:]
# Facts 101 and 401: these keys stop a turn, and never exit the agent.
STOP_KEYS = {"opencode": ["Escape", "Escape"], "copilot": ["Escape", "Escape"], "corbits": ["C-c"]}
# Facts 102 and 301: agents drop a key that comes right after a paste, or after a dialog has opened.
KEY_GAP = 0.4


def tmux(*words: str, text: str | None = None) -> str:
    return subprocess.run(["tmux", "-u", *words], input=text, capture_output=True, encoding="utf-8").stdout


def screen() -> str:
    return tmux("capture-pane", "-e", "-p", "-t", "agent")


def read() -> Reading:
    if not (shown := screen()):
        return Reading("exited")
    # Fact 018: while an answer streams, only the title may tell.
    return classify(shown, agent=AGENT, title=tmux("display-message", "-p", "-t", "agent", "#T").strip())


def wait_until(test, what: str, steady: float = 0.0) -> None:
    """Until `test` has been true for `steady` seconds on end."""
    deadline, since = time.monotonic() + 60, None
    while (now := time.monotonic()) < deadline:
        since = (since or now) if test() else None
        if since and now - since >= steady:
            return
        time.sleep(0.1)
    sys.exit(f"gave up waiting for {what}")


def require(state: str) -> Reading:
    if (reading := read()).state != state:
        sys.exit(f"refused: the agent's state is {reading}")
    return reading


def start() -> None:
    tmux("new-session", "-d", "-s", "agent", "-x", "120", "-y", "40", AGENT)

    def has_started() -> bool:
        reading = read()
        return reading.state in ("dialog", "exited") or (reading.state == "idle" and reading.certain)

    # Facts 003 and 505: the box can be there before the agent is ready, or before a dialog replaces it.
    wait_until(has_started, "the agent to start", steady=1.5)


def send(prompt: str) -> None:
    # Fact 104: a dialog would take the prompt's Enter as its answer.
    require("idle")
    # Qwen Code puts an interrupted prompt back into its box, where the next would be added to it.
    if read().draft:
        wait_until(lambda: not tmux("send-keys", "-t", "agent", "C-u") and not read().draft, "an empty box")
    empty = screen()
    tmux("load-buffer", "-", text=prompt)
    tmux("paste-buffer", "-d", "-p", "-t", "agent")  # Fact 103: as a bracketed paste, it stays one prompt.
    wait_until(lambda: screen() != empty, "the prompt to show", steady=KEY_GAP)
    require("idle")
    tmux("send-keys", "-t", "agent", "Enter")


def state() -> None:
    print(read().state)


def interrupt() -> None:
    if (before := read().state) not in ("busy", "dialog"):
        return
    for key in STOP_KEYS.get(AGENT, ["Escape"]) if before == "busy" else ["Escape"]:
        tmux("send-keys", "-t", "agent", key)
        time.sleep(KEY_GAP)


def approve() -> None:
    require("dialog")
    time.sleep(KEY_GAP)
    for _ in range(8):
        options = require("dialog").options
        once = next((one for one in options if re.match(r"Yes|(Allow|Accept|Approve)", one.label)), None)
        if once and (once.key or once.selected):
            tmux("send-keys", "-t", "agent", once.key or "Enter")
            return
        tmux("send-keys", "-t", "agent", "Down")
        time.sleep(KEY_GAP)
    sys.exit("the dialog has no option that allows this once")


{"start": start, "send": send, "state": state, "interrupt": interrupt, "approve": approve}[VERB](*ARGUMENTS)
