"""Cases on a program that only fills its screen, so that all of the time and memory is tuilab's own."""

from pathlib import Path

from bench.commands.timing import Cost, python

PROFILE = """
command = ["sh", "-c", "seq -f 'row %g of a screen that is as full as an agent makes it' 29; echo ready; cat"]
protocol = "chat"
release = "1.0.0"
timing = { cpu_share = 0.6, memory_mb = 50 }
rule = [{ name = "ready", state = "idle", rows = ['^ready$'] }]
"""
SCENARIO = """
from tuilab import Fact
fact = Fact({number}, "Stub", agent="stub")
@fact.case(params={{"n": range({count})}})
def case(lab, n):
    with lab.step("start"):
        lab.launch().expect_state("idle")
"""


def run_stub(
    lab: Path, cases: int, front: tuple[str, ...] = ("tuilab", "run", "--out", "out"), facts: int = 1
) -> Cost:
    """`cases` are shared equally among the facts."""
    scenarios = {
        f"scenarios/{number}_stub.py": SCENARIO.format(number=number, count=cases // facts)
        for number in range(900, 900 + facts)
    }
    for name, text in {"agents/stub.toml": PROFILE, **scenarios}.items():
        (lab / name).parent.mkdir(exist_ok=True)
        (lab / name).write_text(text)
    return python("-m", *front, *scenarios, cwd=lab)
