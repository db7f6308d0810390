"""A tmux server that stands for the user's own."""

import subprocess
import tempfile
from contextlib import contextmanager


@contextmanager
def private_tmux():
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:

        def call(*arguments, check=True):
            command = ["tmux", "-u", "-f", "/dev/null", "-S", call.socket, *arguments]
            return subprocess.run(command, capture_output=True, text=True, check=check).stdout

        call.socket = f"{folder}/socket"
        try:
            yield call
        finally:
            call("kill-server", check=False)
