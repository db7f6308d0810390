"""The samples as two Markdown tables: every figure, and tuilab's against the best peer's."""

import statistics
from collections.abc import Iterable, Iterator

Samples = dict[str, dict[str, list[float]]]
"""By workload, then by contender."""

ALONE = "tmux alone"
HEADINGS = {
    "launch": "launch, ms",
    "key": "key to screen, ms",
    "flood": "5 MB flood, s",
    "seen": "20 ms screens seen",
    "torn": "half-drawn frames seen",
    "still": "CPU, still screen, %",
    "spinner": "CPU, spinner, %",
    "suite": "small tests, s",
    "suite CPU": "small tests, CPU s",
}
COUNTS = ("seen", "torn")


def figures(samples: Samples) -> str:
    works = [work for work in HEADINGS if work in samples]
    names = dict.fromkeys(name for work in works for name in samples[work])
    rows = ([name, *(_figure(work, samples[work].get(name)) for work in works)] for name in names)
    return _markdown(["contender", *(HEADINGS[work] for work in works)], rows)


def ratios(samples: Samples) -> str:
    own = [name for name in next(iter(samples.values())) if name.startswith("tuilab")]
    headings = ["work", "best peer", *(f"{name}, as a multiple of it" for name in own)]
    return _markdown(headings, _ratios(samples, own))


def _ratios(samples: Samples, own: list[str]) -> Iterator[list[str]]:
    for work in (work for work in HEADINGS if work in samples and work not in COUNTS):
        medians = {name: statistics.median(values) for name, values in samples[work].items() if values}
        if peers := medians.keys() - {*own, ALONE}:
            best = min(peers, key=medians.__getitem__)
            yield [HEADINGS[work], best, *(f"{medians[name] / medians[best]:.2f}" for name in own)]


def _figure(work: str, values: list[float] | None) -> str:
    if not values:
        return ""
    return f"{sum(values)} of {len(values)}" if work in COUNTS else f"{statistics.median(values):.3g}"


def _markdown(headings: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))
