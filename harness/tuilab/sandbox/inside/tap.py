"""Run by `pipe-pane`: hands the socket on which tmux copies a pane's output to the harness, and exits."""

import _socket
import sys


def main(address: str) -> None:
    harness = _socket.socket(_socket.AF_UNIX)
    harness.connect(address)
    harness.sendmsg([b"tap"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, (0).to_bytes(4, sys.byteorder))])
    # macOS may shut a socket whose only reference is in flight, so this one is kept until it has arrived.
    harness.recv(1)
