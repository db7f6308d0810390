import subprocess
import sys

import pytest


@pytest.fixture
def run_pytest(project):
    """Runs pytest in the project as its user would, checks the exit status, and gives what it printed."""

    def run(*arguments, status=0):
        env = {name: value for name, value in project.env.items() if not name.startswith("PYTEST_")}
        # These plugins of the test environment take seconds to load.
        command = [sys.executable, "-m", "pytest", "-p", "no:anyio", "-p", "no:hypothesispytest", "-rA"]
        done = subprocess.run(
            [*command, *arguments], cwd=project.root, env=env, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run
