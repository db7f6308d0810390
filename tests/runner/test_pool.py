import pytest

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
    (tmp_path / "cpu.max").write_text("100000 100000\n")
    (tmp_path / "memory.max").write_text(f"{2**30}\n")


def test_parallelism_follows_the_cores_and_the_memory_unless_it_is_given():
    assert most_at_once(cpu_share=0.3) == 4
    assert most_at_once(cpu_share=0.3, memory_mb=400) == 2
    assert most_at_once(cpu_share=8, memory_mb=4000) == 1
    assert most_at_once(3, cpu_share=8) == 3
