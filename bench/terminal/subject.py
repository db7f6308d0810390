"""The program that every contender drives, on a 100x30 screen. Each key starts one kind of work."""

import os
import sys
import time
import tty

FLOOD_BYTES = 5_000_000
BODY = "".join(
    f"\x1b[{row};1H\x1b[3{row % 7 + 1}mrow {row:2}\x1b[m {'lorem ipsum ' * 7}" for row in range(2, 31)
)
BEGIN, END = "\x1b[?2026h", "\x1b[?2026l"


def write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def heading(text: str) -> str:
    return f"\x1b[H\x1b[2K{text}"


def flood(number: int) -> None:
    write("\x1b[2J\x1b[H" + f"{'0123456789' * 8}\r\n" * (FLOOD_BYTES // 82) + f"done {number}.")


def main() -> None:
    tty.setraw(0)
    write(heading("done 0.") + BODY)
    number = 0
    while key := os.read(0, 1).decode():
        number += 1
        done = heading(f"done {number}.")
        if key == "k":
            write(done + BODY)
        elif key == "f":
            flood(number)
        elif key == "a":  # a flood that times itself, until the terminal answers a query sent after it
            start = time.perf_counter()
            flood(number)
            write("\x1b[5n")
            os.read(0, 16)
            with open(sys.argv[1], "w") as report:  # noqa: PTH123
                report.write(str(time.perf_counter() - start))
        elif key == "t":  # shown for 20 ms, at a moment that no polling interval is in step with
            time.sleep(0.02 + number * 0.0137 % 0.05)
            write(BEGIN + done + END)
            time.sleep(0.02)
            write(BEGIN + heading("gone") + END)
        elif key == "h":  # there for 20 ms, but only inside a frame
            write(BEGIN + done)
            time.sleep(0.02)
            write(heading("whole") + END)
        elif key in "ws":
            for tick in range(10):
                time.sleep(0.1)
                if key == "s":
                    write(heading("|/-\\"[tick % 4]))
            write(done)


if __name__ == "__main__":
    main()
