"""The samples as two Markdown tables: every figure, and tuilab's ratio to each target."""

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
}
COUNTS = ("seen", "torn")


def figures(samples: Samples) -> str:
    works = [work for work in HEADINGS if work in samples]
    names = dict.fromkeys(name for work in works for name in samples[work])
    rows = ([name, *(_figure(work, samples[work].get(name)) for work in works)] for name in names)
    return _markdown(["contender", *(HEADINGS[work] for work in works)], rows)


def targets(samples: Samples) -> str:
    rows = ([target, result, "yes" if met else "**no**"] for target, result, met in _verdicts(samples))
    return _markdown(["target", "measured", "met"], rows)


def _verdicts(samples: Samples) -> Iterator[tuple[str, str, bool]]:
    for work, by_name in samples.items():
        if work in COUNTS:
            wanted = "all 20 ms screens are seen" if work == "seen" else "no half-drawn frame is seen"
            yield wanted, _figure(work, by_name["tuilab"]), set(by_name["tuilab"]) == {work == "seen"}
            continue
        others = {name: statistics.median(values) for name, values in by_name.items()}
        own = others.pop("tuilab")
        if alone := others.pop(ALONE, None):
            yield "flood within 1.2x of tmux alone", f"{own / alone:.2f}x", own <= 1.2 * alone
        for rank, name in enumerate(sorted(others, key=others.__getitem__)):
            if work == "key":
                factor, ratio = 2 if name == "pexpect + pyte" else 10, others[name] / own
                yield f"key {factor}x faster than {name}", f"{ratio:.1f}x", ratio >= factor
            elif rank == 0:
                limit, ratio = {"launch": 2, "spinner": 0.5}.get(work, 1), own / others[name]
                target = f"{HEADINGS[work].rpartition(',')[0]}: at most {limit}x the best peer ({name})"
                yield target, f"{ratio:.2f}x", ratio <= limit


def _figure(work: str, values: list[float] | None) -> str:
    if not values:
        return ""
    return f"{sum(values)} of {len(values)}" if work in COUNTS else f"{statistics.median(values):.3g}"


def _markdown(headings: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))
