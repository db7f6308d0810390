"""The small tests, as a user of tuilab writes them."""

import json
import os

import pytest

ORDER = json.loads(os.environ["BENCH_ORDER"])


@pytest.mark.parametrize("number", range(ORDER["tests"]))
def test_small(terminal, screen_snapshot, number):
    program = terminal(ORDER["subject"], size=(100, 30), terminal=ORDER["setting"])
    program.expect_text("done 0.")
    for count in range(1, ORDER["keys"] + 1):
        program.press("k")
        program.expect_text(f"done {count}.")
    screen_snapshot(program)
