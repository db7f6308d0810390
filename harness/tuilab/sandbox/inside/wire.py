"""How the harness and the launcher talk.

The lifeline carries one byte for each request, and with it a socket for that request alone. So threads need
no lock, and a request that is interrupted cannot leave its answer for the next.
"""

import _socket
import marshal
import os
import sys

READY = b"ready"
REQUEST = b"r"
CLOSE = b"c"
ENDED = b"\0"
PID_WIDTH = 10
PATIENCE = 30.0
MOST_DESCRIPTORS = 8


def send(channel: _socket.socket, message: bytes, descriptors: list[int]) -> None:
    """The sender keeps its copies until it has an answer: macOS may shut a socket that is only in flight."""
    numbers = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in descriptors)
    sent = channel.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)] if numbers else [])
    if sent < len(message):
        channel.sendall(message[sent:])


def receive(channel: _socket.socket, size: int) -> tuple[bytes, list[int]]:
    message, extras, _, _ = channel.recvmsg(size, _socket.CMSG_SPACE(4 * MOST_DESCRIPTORS))
    numbers = b"".join(extra[2] for extra in extras)
    descriptors = [int.from_bytes(numbers[at : at + 4], sys.byteorder) for at in range(0, len(numbers), 4)]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return message, descriptors


def send_value(channel: _socket.socket, value: tuple[object, ...], descriptors: list[int]) -> None:
    """The one message that goes this way on a request's socket."""
    send(channel, marshal.dumps(value), descriptors)  # type: ignore[arg-type,unused-ignore]
    channel.shutdown(_socket.SHUT_WR)


def receive_value(channel: _socket.socket, descriptors: list[int]) -> tuple[object, ...]:
    """Adds those that came with it to `descriptors`. EOFError if the sender gave up halfway."""
    pieces: list[bytes] = []
    while not pieces or pieces[-1]:
        piece, more = receive(channel, 1 << 16)
        pieces.append(piece)
        descriptors += more
    return tuple(marshal.loads(b"".join(pieces)))
