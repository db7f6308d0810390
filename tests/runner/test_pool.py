import signal
import time

import pytest

from tuilab.runner import pool as pool_module
from tuilab.runner import resources
from tuilab.runner.pool import Pool
from tuilab.runner.worker import Task


def most_at_once(jobs=None, **needs):
    counts = []
    pool = Pool(jobs, lambda labels: counts.append(len(labels)))
    pool.add(Task(lambda: None, lambda _: None, 60, **needs) for _ in range(5))
    pool.run()
    return max(counts)


@pytest.fixture(autouse=True)
def one_core_and_a_gigabyte(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "_CGROUP", tmp_path)
    monkeypatch.setattr(pool_module, "idle_seconds", lambda: 0.0)
    (tmp_path / "cpu.max").write_text("100000 100000\n")
    (tmp_path / "memory.max").write_text(f"{2**30}\n")


def test_cores_that_stand_idle_get_more_tasks_but_not_without_end(monkeypatch):
    monkeypatch.setattr(pool_module, "idle_seconds", time.monotonic)
    monkeypatch.setattr(pool_module, "_TICK", 0.01)
    counts = []

    class Enough(Exception):
        pass

    def count(labels):
        counts.append(len(labels))
        if len(counts) == 20:
            raise Enough

    pool = Pool(None, count)
    pool.add(Task(signal.pause, lambda _: None, 60) for _ in range(9))
    with pytest.raises(Enough):
        pool.run()
    assert (counts[0], counts[-1]) == (1, 5)


def test_idle_time_under_a_quota_is_not_ours(monkeypatch):
    monkeypatch.setattr(resources, "_allowed_cores", lambda: range(2))
    assert resources.idle_seconds() == 0
    monkeypatch.setattr(resources, "_allowed_cores", lambda: range(1))
    assert resources.idle_seconds() > 0


def test_parallelism_follows_the_cores_and_the_memory_unless_it_is_given():
    assert most_at_once(cpu_share=0.3) == 4
    assert most_at_once(cpu_share=0.3, memory_mb=400) == 2
    assert most_at_once(cpu_share=8, memory_mb=4000) == 1
    assert most_at_once(3, cpu_share=8) == 3
