"""What share of a case's CPU time its trace takes: `tracing.py FACT::CASE NAME@RELEASE`."""

import sys
import time
from importlib import import_module

from tuilab.lab.lab import Lab
from tuilab.results.events import Ended
from tuilab.results.trace import trace_of
from tuilab.runner.catalog import Catalog
from tuilab.runner.plan import Planner


def main(selector: str, agent: str) -> None:
    # A run loads it once, before its workers fork.
    import_module("tuilab.results.film")
    catalog = Catalog()
    for one in Planner(catalog, [agent]).plan(catalog.select([selector])):
        began = time.process_time()
        with Lab(one.build) as lab:
            one.case.function(lab, **one.case.params)
            agents = lab.session.enclosure.cpu_seconds()
        ended = time.process_time()
        trace = trace_of("", lab.log, lab.session.tapes, Ended("holds"))
        tracing, case = time.process_time() - ended, ended - began + agents
        size = sum(map(len, [*trace.casts, trace.events]))
        print(
            f"{one.case.id} on {one.build}: {tracing:.3f} s on {case:.2f} s, {tracing / case:.1%}; {size:,} B"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
