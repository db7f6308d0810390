"""A tiny coding agent for tuilab's own tests. It starts in a blink, and no result of it is ever a fact.

Its releases differ: from 1.5.0 on, Ctrl+C during a turn opens a dialog and no longer aborts. 1.3.0 crashes.
"""

import json
import os
import queue
import re
import socket
import subprocess
import sys
import threading
import tty
from pathlib import Path

RELEASE = "1.9.0"
VERSION = tuple(map(int, RELEASE.split(".")))
DIALOGS = {
    "command": ("Run this command?", ["Yes", "No"]),
    "task": ("A task is running", ["Stop", "Quit"]),
}
TOOL = {"type": "function", "function": {"name": "shell", "parameters": {"type": "object"}}}


class Agent:
    def __init__(self):
        self.events = queue.Queue()
        self.messages, self.transcript = [], []
        self.draft, self.dialog, self.busy = "", None, False
        self.call = self.connection = None

    def record(self, kind):
        with (Path.home() / "records.jsonl").open("a") as log:
            log.write(json.dumps({"type": kind, "content": self.messages[-1:]}) + "\n")

    def draw(self):
        rows = [f"Fake agent {RELEASE}", *self.transcript[-12:], ""]
        if self.dialog:
            heading, options = DIALOGS[self.dialog]
            rows += [heading, *(f"  {n}. {label}" for n, label in enumerate(options, 1)), "press a digit"]
        else:
            rows += [*f"> {self.draft}".split("\n"), "[working]" if self.busy else "[ready]"]
        os.write(1, ("\x1b[?2026h\x1b[H\x1b[2J" + "\r\n".join(rows) + "\x1b[?2026l").encode())

    def ask(self):
        self.busy = True
        self.connection = socket.create_connection(("127.0.0.1", int(os.environ["MODEL_URL"].split(":")[-1])))
        body = json.dumps({"messages": self.messages, "tools": [TOOL], "stream": True})
        head = f"POST /v1/chat/completions HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n"
        self.connection.sendall((head + body).encode())
        threading.Thread(target=self.read_answer, args=(self.connection,), daemon=True).start()

    def read_answer(self, connection):
        for line in connection.makefile():
            if line.startswith("data: {"):
                for choice in json.loads(line[6:])["choices"]:
                    self.events.put(lambda one=choice: connection is self.connection and self.on_answer(one))

    def on_answer(self, choice):
        self.transcript += (choice["delta"].get("content") or "").splitlines()
        for call in choice["delta"].get("tool_calls", []):
            self.call = self.call or {"id": call["id"], "arguments": ""}
            self.call["arguments"] += call["function"].get("arguments", "")
        if choice.get("finish_reason"):
            self.messages.append({"role": "assistant", "content": ""})
            self.record("call" if self.call else "answer")
            self.dialog, self.busy = ("command", True) if self.call else (self.dialog, False)

    def run_command(self, call):
        subprocess.run(json.loads(call["arguments"])["command"], shell=True, start_new_session=True)
        self.events.put(lambda: call is self.call and self.on_command_end())

    def on_command_end(self):
        self.messages.append({"role": "tool", "tool_call_id": self.call["id"], "content": "done"})
        self.record("result")
        self.call = None
        self.ask()

    def abort(self):
        if self.busy:
            self.connection.shutdown(socket.SHUT_RDWR)
            self.record("aborted")
            self.transcript.append("Stopped")
        self.dialog, self.busy, self.call, self.connection = None, False, None, None

    def on_key(self, key):
        answer = (self.dialog, key)
        if answer == ("command", "1"):
            self.dialog = None
            threading.Thread(target=self.run_command, args=(self.call,), daemon=True).start()
        elif answer in (("command", "2"), ("task", "1"), ("command", "\x1b"), (None, "\x1b")):
            self.abort()
        elif answer == ("task", "\x1b"):
            self.dialog = None
        elif answer == ("task", "2") or (answer == (None, "\x03") and not self.busy):
            os._exit(0)
        elif answer == (None, "\x03"):
            self.abort() if VERSION < (1, 5, 0) else setattr(self, "dialog", "task")
        elif answer == (None, "\r") and self.draft and not self.busy:
            self.messages.append({"role": "user", "content": self.draft})
            self.transcript.append(f"you: {self.draft.splitlines()[0]}")
            self.record("prompt")
            self.draft = ""
            self.ask()
        elif not self.dialog and (key.isprintable() or key.startswith("\x1b[200~")):
            self.draft += key.removeprefix("\x1b[200~").removesuffix("\x1b[201~")

    def read_keys(self):
        while data := os.read(0, 65536):
            for key in re.findall(r"(?s)\x1b\[200~.*?\x1b\[201~|\x1b\[.|.", data.decode()):
                self.events.put(lambda key=key: self.on_key(key))

    def main(self):
        tty.setraw(0)
        os.write(1, b"\x1b[?2004h")
        threading.Thread(target=self.read_keys, daemon=True).start()
        while True:
            self.draw()
            self.events.get()()


if "--version" in sys.argv:
    print(RELEASE)
elif VERSION == (1, 3, 0):
    sys.exit("this release crashes")
else:
    Agent().main()
