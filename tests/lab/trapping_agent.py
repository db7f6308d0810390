"""An agent with the input traps of the real ones, a title, a hook and a queue. It asks no model."""

import json
import os
import subprocess
import time
import tty
from pathlib import Path

ENTER_GAP = DIALOG_GRACE = 0.2


def draw(*rows):
    os.write(1, ("\x1b]2;trapping\x07\x1b[H\x1b[2J" + "\r\n".join(rows)).encode())


def run_hooks():
    for entry in json.loads((Path.home() / "settings.json").read_text()).get("hooks", {}).get("Stop", []):
        subprocess.run(entry["hooks"][0]["command"], shell=True, input=b"{}")


tty.setraw(0)
draft, note, state, typed_at, opened_at = "", "", "[ready]", 0.0, 0.0
while True:
    draw("\x1b[1mTraps\x1b[m", note, f"> {draft}", state)
    keys, now = os.read(0, 4096).decode(), time.monotonic()
    for key in keys:
        if state == "press a digit":
            note, state = ("too soon" if now - opened_at < DIALOG_GRACE else "answered"), "[ready]"
        elif key == "?":
            state, opened_at = "press a digit", now
        elif key == "!":
            state = "[working]"
        elif key == "#":
            state = "a form"
        elif key == "\r":
            state = "[ready]" if state == "a form" else state
            note, draft = ("a newline" if now - typed_at < ENTER_GAP else f"took {draft}"), ""
            run_hooks()
        else:
            draft, typed_at = draft + key, now
