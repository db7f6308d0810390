"""Text from a screen is no command to GitHub's runner."""

import json
import os
import re
import subprocess
import sys

SCREEN = "::error::one\n\u00a0 ::add-mask::two\nthen ##[error]three\nstd::vector"
ON_GITHUB = {**os.environ, "GITHUB_ACTIONS": "true"}


def obeyed(log):
    """The commands that the runner would carry out, by the rules of its ActionCommand.cs."""
    found, resume = [], None
    for row in re.split(r"[\r\n]", log):
        if match := re.match(r"\s*::([\w-]+)[^:]*::(.*)", row) or re.search(r"##\[([\w-]+)[^]]*](.*)", row):
            if resume:
                resume = None if match[1] == resume else resume
            elif match[1] == "stop-commands":
                resume = match[2]
            else:
                found.append(match[1])
    return found + ["never resumed"] * bool(resume)


def test_the_commands_print_no_command_and_their_json_keeps_its_value():
    source = f"""if True:
        import click, json, sys
        from tuilab.cli import main
        main.callback()
        click.echo({SCREEN!r}, err=True)
        click.echo(json.dumps({SCREEN!r}, ensure_ascii=False).encode())"""
    done = subprocess.run([sys.executable, "-c", source], env=ON_GITHUB, capture_output=True, text=True)
    assert obeyed(SCREEN) == ["error", "add-mask", "error"]
    assert obeyed(done.stdout + done.stderr) == []
    assert json.loads(done.stdout) == SCREEN
    assert "three\nstd::vector" in done.stderr


def test_a_failed_test_shows_its_screen_while_the_runner_does_not_listen(tmp_path):
    (tmp_path / "test_it.py").write_text(
        f"def test_it(terminal):\n    terminal(['echo', {SCREEN!r}]).expect_text('absent', timeout=20)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest"]
    done = subprocess.run(command, cwd=tmp_path, env=ON_GITHUB, capture_output=True, text=True)
    assert "│ then ##[error]three" in done.stdout
    assert obeyed(done.stdout) == []
