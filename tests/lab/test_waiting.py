import itertools

import pytest

from tuilab.session import waiting


@pytest.mark.parametrize(("share", "expected"), [(1.0, 1), (0.25, 4)])
def test_a_start_that_gets_less_of_the_processor_gets_more_time(monkeypatch, share, expected):
    settles = []
    monkeypatch.setattr(waiting, "settle", settles.append)
    cpu_seconds = itertools.count(0, share * waiting._LONGEST_SETTLE).__next__
    waiting.settle_patiently(bool, cpu_seconds, 60)
    assert len(settles) == expected
