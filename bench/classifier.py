"""Screens a second that the classifier reads, over the committed screens: `python -m bench.classifier`."""

import time
from collections.abc import Sequence

from tuilab import classify
from tuilab.scoring.corpus import Sample, read_corpus

TALL = 1000
SECONDS = 0.5


def rate(samples: Sequence[Sample], *, ansi: bool, tall: bool) -> int:
    """By CPU time, so that other work on the machine counts for little."""
    captures = [(sample.capture(ansi=ansi).decode(), sample.label) for sample in samples]
    if tall:
        captures = [(text * (TALL // label.size[1] + 1), label) for text, label in captures]
    classify("", agent=samples[0].label.agent)
    started, count = time.process_time(), 0
    while (spent := time.process_time() - started) < SECONDS:
        for text, label in captures:
            classify(text, agent=label.agent, title=label.title)
        count += len(captures)
    return int(round(count / spent, -2))


def main() -> None:
    print("| Agent | Screens | Plain | Coloured | 1,000 rows, plain | 1,000 rows, coloured |")
    print("|---|---|---|---|---|---|")
    for agent in sorted({sample.label.agent for sample in read_corpus()}):
        samples = read_corpus(agents=[agent])
        rates = (rate(samples, ansi=ansi, tall=tall) for tall in (False, True) for ansi in (False, True))
        print(f"| {agent} | {len(samples)} | {' | '.join(f'{one:,}' for one in rates)} |")


if __name__ == "__main__":
    main()
