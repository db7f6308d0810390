"""Many small pytest tests, each of which launches the subject, presses keys, takes a snapshot and closes."""

import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import click
import psutil

from bench.terminal.contenders import HERE, SUBJECT, environment, python_of

KEYS = 20
SUITES = {
    "tuilab": ("on_tuilab", "tmux"),
    "tuilab, pty": ("on_tuilab", "pty"),
    "tui-test, text() in a loop": ("on_tui_test", "loop"),
    "tui-test, locator": ("on_tui_test", "locator"),
}


def run_suite(name: str, tests: int, scratch: Path) -> tuple[float, float]:
    """Wall time and processor time, from the start of pytest to its exit."""
    module, setting = SUITES[name]
    folder = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copy(HERE / f"suites/{module}.py", folder / "test_suite.py")

    def pytest(count: int, update: bool) -> None:
        order = {"subject": SUBJECT, "tests": count, "keys": KEYS, "setting": setting, "update": update}
        env = environment(scratch) | {"BENCH_ORDER": json.dumps(order), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        own = ["-p", "tuilab.pytest_plugin", *["--tuilab-update"] * update] if module == "on_tuilab" else []
        command = [python_of(name), "-m", "pytest", "-qx", *own]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(f"the tests failed on {name}:\n{done.stdout}{done.stderr}")

    pytest(1, update=True)
    # tuilab keeps a snapshot for each test.
    for saved in list(folder.glob("__screens__/*/*")):
        for number in range(1, tests):
            shutil.copy(saved, saved.with_name(saved.name.replace("[0]", f"[{number}]")))
    started, used = time.perf_counter(), _machine_cpu_seconds()
    pytest(tests, update=False)
    return time.perf_counter() - started, _machine_cpu_seconds() - used


def _machine_cpu_seconds() -> float:
    """The whole machine's, which leaves out no daemon, nothing made ahead, and none of the kernel's work."""
    times = psutil.cpu_times()._asdict()
    return sum(times.get(kind, 0) for kind in ("user", "nice", "system", "irq", "softirq"))
