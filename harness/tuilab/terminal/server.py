"""A private tmux server in a sandbox."""

import socket
from pathlib import Path

from tuilab.sandbox.environment import own_environment
from tuilab.sandbox.inside import procfs
from tuilab.sandbox.sandbox import Sandbox
from tuilab.terminal.control import ControlClient
from tuilab.terminal.tmux import tmux_path, version_of

# A control client stays only while it is attached, so it has a session of its own that does nothing.
IDLE_SESSION = ["new-session", "-f", "no-output", "-x", "2", "-y", "2", "/bin/sh", "-c", "read _"]


class TmuxServer:
    """`settings` is the whole of its configuration. It ends with the sandbox."""

    def __init__(self, sandbox: Sandbox, name: str, settings: str) -> None:
        self.program = tmux = Path(tmux_path())
        version_of(str(tmux))
        sandbox.show_tools(tmux, tmux.parent.parent)
        self.socket = sandbox.root / name
        configuration = sandbox.root / f"{name}.conf"
        configuration.write_text(settings, "utf-8")
        connection, far_end = socket.socketpair()
        sandbox.after_close(connection.close)
        with far_end:
            far_end.setblocking(True)  # whatever `socket.setdefaulttimeout` says
            client = sandbox.spawn(
                [tmux, "-u", "-S", self.socket, "-f", configuration, "-C", *IDLE_SESSION],
                env=dict.fromkeys(sandbox.environment) | own_environment(sandbox.root),
                cwd="/",
                stdin=far_end,
                stdout=far_end,
                stderr=far_end,
            )
        self.control = ControlClient(connection)
        self.control.await_greeting()
        (server_pid,) = self.control.run("display-message -p '#{pid}'")
        sandbox.count_as_helper(client.inner_pid)
        # Its children are the panes' supervisors.
        self._process = sandbox.count_as_helper(int(server_pid), with_children=True)

    def is_asleep(self) -> bool:
        """Whether it waits for events, and so has written all that it can. False where that is not seen."""
        return self._process is not None and b"poll" in procfs.read(f"{self._process.pid}/wchan")
