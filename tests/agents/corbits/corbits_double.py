"""A stand-in for a Corbits Code build with the approval fixes, written from their description.

It shows that the facts' checks can pass and fail. It says nothing about the real program.
Usage: corbits_double.py FAULT,FAULT [FLAG...]
"""

import json
import os
import queue
import re
import subprocess
import sys
import threading
import time
import tty
import urllib.request
from pathlib import Path

KNOWN_FAULTS = {
    "yolo": "the first screen shows that approvals are off",
    "old-wording": "a rejected call's row does not say `not run`",
    "rejection-ends-turn": "the model is not asked again after a rejection",
    "no-background": "`run_shell` has no `background` argument",
    "ctrl-c-swallowed": "a prompt ignores Ctrl+C",
    "ctrl-c-is-esc": "Ctrl+C declines the prompt, and the turn goes on",
    "ctrl-c-asks-model": "one more request follows Ctrl+C",
    "ctrl-c-asks-model-late": "that request comes after the prompt has closed, and before the agent rests",
    "ctrl-c-keeps-queue": "queued prompts are sent after the next turn",
    "ctrl-c-grants": "Ctrl+C allows the command for good, and then interrupts before it runs",
    "esc-interrupts": "Esc does what Ctrl+C should",
    "rejected-runs": "a rejected command runs",
    "stuck-working": "a turn with a call that did not run never settles",
    "silent-park": "an approval in a turn that no send started is not shown",
    "asks-twice": "such an approval is shown twice",
    "row-stays-pending": "the row of a call that did not run is not closed",
    "no-timeout": "an approval never times out",
    "early-timeout": "an approval times out before its limit",
    "ctrl-c-joins-queue": "queued prompts are sent in one request with the next prompt",
    "ctrl-c-shows-next": "after Ctrl+C the next prompt opens for a moment",
    "queue-sends-at-once": "Alt+Enter starts its turn while the one before runs",
    "once-is-always": "`Accept once` is remembered",
}
FAULTS = set(filter(None, sys.argv[1].split(",")))
assert KNOWN_FAULTS.keys() >= FAULTS, FAULTS
WIDTH = 90
OPTIONS = ["Reject", "Accept once"]
KEY = re.compile(r"\x1b\[200~.*?\x1b\[201~|\x1b\[[AB]|\x1b\r|.", re.DOTALL)


class Interrupted(Exception):
    pass


class Double:
    def __init__(self):
        home = Path.home() / ".corbits"
        self.settings = json.loads((home / "settings.json").read_text())
        self.log = home / "projects/work/session/context/turns.jsonl"
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.transcript = ["yolo"] if "yolo" in FAULTS else []
        self.messages, self.follow_ups, self.granted = [], [], set()
        self.turns, self.answers = queue.Queue(), queue.Queue()
        self.draft, self.footer, self.left_open = "", "corbits code", False
        self.heading, self.options, self.selected = [], [], 0
        self.drawing = threading.Lock()

    def draw(self):
        def boxed(rows):
            return [f"│ {row:{WIDTH - 1}}│" for row in rows]

        with self.drawing:
            rows = self.transcript[-12:]
            if self.heading:
                options = [f"{' █'[i == self.selected]} {label}" for i, label in enumerate(self.options)]
                rows += [f"┌{'─' * WIDTH}┐", *boxed(self.heading + options), f"└{'─' * WIDTH}┘"]
            rows += [f"╭{'─' * WIDTH}╮", *boxed([self.draft or "message…"])]
            rows += [f"╰{f'─ {self.footer} ':─<{WIDTH}}╯", "" if self.messages else "v0.2.99".rjust(WIDTH)]
            os.write(1, ("\x1b[?2026h\x1b[H\x1b[J " + "\r\n ".join(rows) + "\x1b[?2026l").encode())

    def take_key(self, key):
        if self.heading:
            if key == "\x1b[B":
                self.selected += 1
            elif key == "\r":
                self.answers.put(self.options[self.selected])
            elif key == "\x1b":
                self.answers.put("stop" if "esc-interrupts" in FAULTS else "Reject")
            elif key == "\x03" and "ctrl-c-swallowed" not in FAULTS:
                if "ctrl-c-grants" in FAULTS:
                    self.granted.add(self.heading[-1])
                self.answers.put("Reject" if "ctrl-c-is-esc" in FAULTS else "stop")
        elif key == "\r":
            self.turns.put((self.draft, True))
            self.draft = ""
        elif key == "\x1b\r":
            if "queue-sends-at-once" in FAULTS:
                threading.Thread(target=self.turn, args=[self.draft, True], daemon=True).start()
            else:
                self.follow_ups.append(self.draft)
            self.draft = ""
        else:
            self.draft += re.sub(r"\x1b\[20[01]~", "", key)
        self.draw()

    def work(self):
        while True:
            prompt, sent = self.turns.get()
            self.footer, self.left_open = "░ working", False
            try:
                self.turn(prompt, sent)
                if self.follow_ups:
                    self.turns.put((self.follow_ups.pop(0), False))
            except Interrupted:
                if "ctrl-c-asks-model-late" in FAULTS:
                    compute_for(0.1)
                if FAULTS & {"ctrl-c-asks-model", "ctrl-c-asks-model-late"}:
                    self.ask_model()
                if "ctrl-c-shows-next" in FAULTS:
                    self.prompt(["permissions · Esc cancel", "░▒▓ run_shell", "touch next"], OPTIONS, limit=1)
                if "ctrl-c-joins-queue" in FAULTS:
                    self.messages += [{"role": "user", "content": one} for one in self.follow_ups]
                if "ctrl-c-keeps-queue" not in FAULTS:
                    self.follow_ups.clear()
            if self.turns.empty() and not (self.left_open and "stuck-working" in FAULTS):
                self.footer = "corbits code"
            self.draw()

    def turn(self, prompt, sent):
        self.transcript.append(f"▍ {prompt}")
        self.add({"role": "user", "content": prompt}, "text")
        while calls := self.ask_model():
            ran = [self.call(sent, **call) for call in calls]
            self.left_open |= not all(ran)
            if not all(ran) and "rejection-ends-turn" in FAULTS:
                return

    def add(self, message, block):
        self.messages.append(message)
        with self.log.open("a") as log:
            print(json.dumps({"role": message["role"], "content": [{"type": block}]}), file=log)

    def ask_model(self):
        self.draw()
        shell = {"command": {}} if "no-background" in FAULTS else {"command": {}, "background": {}}
        tools = [
            {"function": {"name": name, "parameters": {"properties": properties}}}
            for name, properties in (("run_shell", shell), ("ask_operator", {}))
        ]
        url = self.settings["providers"]["lab"]["baseURL"] + "/chat/completions"
        body = json.dumps({"messages": self.messages, "tools": tools}).encode()
        with urllib.request.urlopen(url, body) as response:
            message = json.load(response)["choices"][0]["message"]
        calls = message.get("tool_calls", [])
        self.add(message, "tool_call" if calls else "text")
        self.transcript += (message["content"] or "").splitlines()
        return [{"call_id": call["id"], **json.loads(call["function"]["arguments"])} for call in calls]

    def call(self, sent, call_id, command="", background=False, question="", options=(), timeout=None):
        """Whether the call ran."""
        self.add({"role": "tool", "tool_call_id": call_id, "content": ""}, "tool_result")
        if question:
            return self.prompt(["operator question · Esc cancel", f"░▒▓ {question}"], options) != "Reject"
        row = len(self.transcript)
        self.transcript.append(f"· Shell {command}")
        accepted = command in self.granted or self.approved(command, sent)
        if accepted and "once-is-always" in FAULTS:
            self.granted.add(command)
        if accepted and background:
            threading.Thread(target=self.run_in_background, args=[command], daemon=True).start()
        elif accepted or "rejected-runs" in FAULTS:
            run(command)
        reason = "" if accepted or "old-wording" in FAULTS else "not run: no approval was granted"
        if accepted or "row-stays-pending" not in FAULTS:
            self.transcript[row] = f"{'✓' if accepted else '×'} Shell {command} {reason}"
        return accepted

    def approved(self, command, sent):
        if not sent and "silent-park" in FAULTS:
            threading.Event().wait()
        heading = ["permissions · Esc cancel", "░▒▓ run_shell", command]
        for _ in range(2 if not sent and "asks-twice" in FAULTS else 1):
            answer = self.prompt(heading, OPTIONS)
        return answer == "Accept once"

    def prompt(self, heading, options, limit=0):
        self.options, self.selected, self.heading, self.footer = list(options), 0, heading, "▌ waiting"
        self.draw()
        limit = limit or self.settings.get("tools", {}).get("timeoutMs", 0) / 1000
        limit /= 8 if "early-timeout" in FAULTS else 1
        try:
            answer = self.answers.get(timeout=None if "no-timeout" in FAULTS else limit or None)
        except queue.Empty:
            answer = "Reject"
        self.heading, self.footer = [], "░ working"
        self.draw()
        if answer == "stop":
            raise Interrupted
        return answer

    def run_in_background(self, command):
        run(command)
        self.turns.put(("A background shell has exited.", False))


def compute_for(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def run(command):
    subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, check=False)


def main():
    double = Double()
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")
    double.draw()
    threading.Thread(target=double.work, daemon=True).start()
    while typed := os.read(0, 65536):
        for key in KEY.findall(typed.decode()):
            double.take_key(key)


if __name__ == "__main__":
    main()
