"""Run by `pipe-pane`: hands the socket on which tmux copies a pane's output to the harness, and exits."""

import _socket
import sys


def main(address: str) -> None:
    harness = _socket.socket(_socket.AF_UNIX)
    harness.connect(address)
    send_descriptor(harness, b"tap", 0)


def send_descriptor(channel: _socket.socket, message: bytes, descriptor: int) -> None:
    rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptor.to_bytes(4, sys.byteorder))
    channel.sendmsg([message], [rights])
