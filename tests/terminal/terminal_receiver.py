"""A program that tells which bytes it has received."""

import hashlib
import re

from terminal_support import python

from tuilab.terminal.terminal import Terminal

END = "\0<end>\0"
# Shows a digest of each message, and its first bytes.
RECEIVER = f"""
    import hashlib, itertools
    out(sys.argv[1] + "ready")
    for number in itertools.count(1):
        data = bytearray()
        while not data.endswith({END.encode()!r}):
            data += os.read(0, 65536)
        data = data[:-{len(END)}]
        if data.startswith(b'SET'):
            out(bytes(data[3:]))
        out(CLEAR + f"{{number}}: {{hashlib.md5(data).hexdigest()}} {{data[:48].hex()}}.")
"""


class Receiver(Terminal):
    def __init__(self, modes="", **options):
        super().__init__([*python(RECEIVER), modes], size=(240, 5), timeout=30, **options)
        self.expect_text("ready")
        self.messages = 0

    def _summary(self):
        self.type(END)
        self.messages += 1
        digest, start = self.expect_text(re.compile(rf"^{self.messages}: (\w+) (\w*)\.")).groups()
        return digest, bytes.fromhex(start)

    def received(self):
        """The first bytes since the last time."""
        return self._summary()[1]

    def expect_bytes(self, data):
        digest, start = self._summary()
        assert start == data[:48]
        assert digest == hashlib.md5(data).hexdigest()

    def have_it_write(self, sequences):
        self.type(f"SET{sequences}")
        self.expect_bytes(f"SET{sequences}".encode())
