"""One Python contender, in a process of its own: `drivers.py NAME`.

Requests and answers are lines of JSON. `drivers.mjs` speaks the same protocol for the npm contender.
Each contender imports its library when it is made, because they live in different environments.
"""

import asyncio
import json
import os
import sys
import time
from contextlib import suppress

COLUMNS, ROWS = 100, 30


class Tuilab:
    kind = "tmux"

    def __init__(self) -> None:
        from tuilab.terminal.terminal import Terminal

        self.make = Terminal

    def start(self, command: list[str]) -> None:
        self.terminal = self.make(command, size=(COLUMNS, ROWS), terminal=self.kind)

    def press(self, key: str) -> None:
        self.terminal.press(key)

    def wait(self, text: str, timeout: float) -> bool:
        with suppress(AssertionError):
            return bool(self.terminal.expect_text(text, timeout))
        return False

    def close(self) -> None:
        self.terminal.close()


class TuilabOnPty(Tuilab):
    kind = "pty"


class TuiTestLocator:
    def __init__(self) -> None:
        import tui_test  # type: ignore[import-not-found]

        self.library, self.run = tui_test, asyncio.new_event_loop().run_until_complete

    def start(self, command: list[str]) -> None:
        self.session = self.library.TuiTest.ephemeral()
        self.run(self.session.run(*command, cols=COLUMNS, rows=ROWS))

    def press(self, key: str) -> None:
        self.run(self.session.press(key))

    def wait(self, text: str, timeout: float) -> bool:
        with suppress(self.library.TuiTestError):
            return bool(self.run(self.session.get_by_text(text).wait(timeout=round(1000 * timeout))))
        return False

    def close(self) -> None:
        self.run(self.session.close())


class TuiTestLoop(TuiTestLocator):
    def wait(self, text: str, timeout: float) -> bool:
        async def look() -> bool:
            deadline = time.monotonic() + timeout
            while text not in await self.session.text():
                if time.monotonic() > deadline:
                    return False
            return True

        return bool(self.run(look()))


class PexpectWithPyte:
    def __init__(self) -> None:
        import pexpect  # type: ignore[import-untyped]
        import pyte

        self.pexpect, self.pyte = pexpect, pyte

    def start(self, command: list[str]) -> None:
        self.child = self.pexpect.spawn(command[0], command[1:], dimensions=(ROWS, COLUMNS))
        self.child.delaybeforesend = None
        self.screen = self.pyte.Screen(COLUMNS, ROWS)
        self.stream = self.pyte.ByteStream(self.screen)

    def press(self, key: str) -> None:
        self.child.send(key)

    def wait(self, text: str, timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        with suppress(self.pexpect.TIMEOUT):
            while text not in "\n".join(self.screen.display):
                self.stream.feed(self.child.read_nonblocking(1 << 16, max(0, deadline - time.monotonic())))
            return True
        return False

    def close(self) -> None:
        self.child.close(force=True)


class Libtmux:
    """Polls with `retry_until`, at its default interval."""

    interval = 0.05

    def __init__(self) -> None:
        import libtmux  # type: ignore[import-not-found]
        from libtmux.test.retry import retry_until  # type: ignore[import-not-found]

        self.make, self.retry_until = libtmux.Server, retry_until
        self.starts = 0

    def start(self, command: list[str]) -> None:
        import shlex

        self.starts += 1
        socket = f"{os.environ['TMPDIR']}/libtmux-{os.getpid()}-{self.starts}"
        self.server = self.make(socket_path=socket, config_file=os.devnull)
        session = self.server.new_session(window_command=shlex.join(command), x=COLUMNS, y=ROWS)
        self.pane = session.active_pane

    def press(self, key: str) -> None:
        self.pane.send_keys(key, enter=False)

    def wait(self, text: str, timeout: float) -> bool:
        def shown() -> bool:
            return text in "\n".join(self.pane.capture_pane())

        return bool(self.retry_until(shown, timeout, interval=self.interval, raises=False))

    def daemons(self) -> list[int]:
        return [int(self.server.cmd("display-message", "-p", "#{pid}").stdout[0])]

    def close(self) -> None:
        self.server.kill()


class LibtmuxTightLoop(Libtmux):
    interval = 0.0


class Tuiwright:
    def __init__(self) -> None:
        from tuiwright import TuiSession  # type: ignore[import-not-found]

        self.make, self.run = TuiSession, asyncio.new_event_loop().run_until_complete

    def start(self, command: list[str]) -> None:
        self.session = self.make()
        self.run(self.session.start(command, cols=COLUMNS, rows=ROWS))

    def press(self, key: str) -> None:
        self.run(self.session.press(key))

    def wait(self, text: str, timeout: float) -> bool:
        with suppress(TimeoutError):
            return bool(self.run(self.session.wait_for_text(text, timeout=timeout)))
        return False

    def close(self) -> None:
        self.run(self.session.stop())


DRIVERS: dict[str, type] = {
    "tuilab": Tuilab,
    "tuilab, pty": TuilabOnPty,
    "tui-test, text() in a loop": TuiTestLoop,
    "tui-test, locator": TuiTestLocator,
    "pexpect + pyte": PexpectWithPyte,
    "libtmux, tight loop": LibtmuxTightLoop,
    "libtmux, retry_until": Libtmux,
    "tuiwright": Tuiwright,
}


def main() -> None:
    driver = DRIVERS[sys.argv[1]]()
    for line in sys.stdin:
        verb, *arguments = json.loads(line)
        answer: object = None
        if verb == "close":
            driver.close()
        elif verb == "daemons":
            answer = getattr(driver, "daemons", list)()
        else:
            argument, text, timeout = arguments
            start = time.perf_counter()
            getattr(driver, verb)(argument)
            if driver.wait(text, timeout):
                answer = time.perf_counter() - start
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
