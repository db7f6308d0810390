"""CPU time and memory of `frames` and `score` as the frames grow tenfold: `python -m bench.scoring`."""

import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import msgspec

from tuilab.files import write_files
from tuilab.results.store import FORMAT
from tuilab.scoring.corpus import read_corpus
from tuilab.scoring.frames import LabelledFrame, Recording
from tuilab.scoring.variations import Choice, Variation

COUNTS = (10_000, 100_000)
FRAMES_IN_A_SESSION = 100
AGENT = "codex"
DETECTOR = f"{sys.executable} -uSc 'import sys\nfor _ in sys.stdin: print(\"idle\")'"


def write_recordings(folder: Path, count: int) -> None:
    """Made of the committed screens."""
    frames = cycle(
        LabelledFrame(
            one.capture(ansi=True).decode(), one.label.title, "", [one.label.state], kind=one.label.kind
        )
        for one in read_corpus(agents=[AGENT])
    )
    for seed in range(count // FRAMES_IN_A_SESSION):
        variation = Variation("1.0.0", "tmux", (100, 30), {}, Choice(), seed)
        recording = Recording(FORMAT, AGENT, variation, list(islice(frames, FRAMES_IN_A_SESSION)))
        write_files({recording.path_in(folder): msgspec.json.encode(recording)})


def cost(*arguments: str) -> str:
    command = [sys.executable, "-m", "tuilab", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    # The detector is mostly wrong, which is status 1.
    assert os.waitstatus_to_exitcode(status) in (0, 1)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {megabytes:.0f} MB"


def main() -> None:
    print("| Frames | `frames FOLDER` | `score --stream` |")
    print("|---|---|---|")
    for count in COUNTS:
        with tempfile.TemporaryDirectory() as folder:
            write_recordings(Path(folder), count)
            print(f"| {count:,} | {cost('frames', folder)} | {cost('score', '--stream', DETECTOR, folder)} |")


if __name__ == "__main__":
    main()
