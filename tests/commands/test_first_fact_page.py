"""docs/first-fact.md, followed as it is written."""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/first-fact.md").read_text()


def test_the_page_works_on_the_real_codex(tmp_path):
    make_lab, run_it = re.findall(r"(?s)```sh\n(.*?)```", PAGE)
    (scenario,) = re.findall(r"(?s)```python\n(.*?)```", PAGE)
    script = f"{make_lab}cat > scenarios/900_escape.py <<'END'\n{scenario}END\n{run_it}"
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "holds, 2 of 2" in done.stdout
    document = tmp_path / "my-lab" / re.search(r"`(facts/900-.*?)`", PAGE)[1]
    assert "he text stays. Records added: `token_count`, `message`, `turn_aborted`." in document.read_text()
