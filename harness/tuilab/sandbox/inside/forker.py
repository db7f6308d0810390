"""Forks a launcher for each sandbox of one harness, which costs a tenth of a new interpreter.

It holds nothing of any sandbox, and exits when the harness closes its socket or dies.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys

from . import launcher, wire


def main(descriptor: str) -> None:
    harness = _socket.socket(fileno=int(descriptor))
    if sys.platform == "linux":
        from . import linux, procfs  # noqa: F401  Imported once here, and not in each launcher.
    # A CI runner that signals a whole process tree must not stop the clean-up.
    for number in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP):
        _signal.signal(number, lambda *_: None)
    _signal.signal(_signal.SIGCHLD, _signal.SIG_IGN)
    while descriptors := wire.receive(harness, 1)[1]:
        if not os.fork():
            try:
                harness.close()
                launcher.run(descriptors[0])
            finally:
                os._exit(0)
        for received in descriptors:
            os.close(received)
    os._exit(0)
