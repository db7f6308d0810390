"""Stands on PATH in the agent's place. It tells the stage of the launch, and then becomes the agent.

It is copied into the sandbox and run there by a bare interpreter, so it imports nothing of tuilab.
"""

import json
import os
import signal
import socket
import sys


def main(door: str, agent: str, arguments: list[str]) -> None:
    try:
        knock = {
            "agent": agent,
            "arguments": arguments,
            "pid": os.getpid(),
            "folder": os.getcwd(),  # noqa: PTH109
            "has_terminal": os.isatty(0),
            "environment": dict(os.environ),
        }
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as lines:
            connection.connect(door)
            connection.sendall(json.dumps(knock).encode() + b"\n")
            answer = json.loads(lines.readline() or '{"problem": "the stage has closed"}')
        if "problem" in answer:
            sys.exit(f"tuilab: {answer['problem']}")
        # Python ignores these, and the agent would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execve(answer["command"][0], answer["command"], answer["environment"])
    except OSError as error:
        sys.exit(f"tuilab: cannot start {agent}: {error}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
