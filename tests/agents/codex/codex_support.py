"""Made-up logins, and a harness with no route out."""

import base64
import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from terminal.terminal_support import own_network

from tuilab.agents.build import Build
from tuilab.agents.registry import adapter_for
from tuilab.install.cache import cache_folder

ADAPTER = adapter_for("codex")
BUILD = Build(ADAPTER, "0.164.0")
REFRESH_TOKEN = "dummy-refresh-token"


def jwt(**claims):
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims, "dummy")]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def chatgpt_login(life=3600):
    account = {"https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "dummy"}}
    tokens = {
        "id_token": jwt(**account),
        "access_token": jwt(exp=int(time.time()) + life, **account),
        "refresh_token": REFRESH_TOKEN,
        "account_id": "dummy",
    }
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return {"auth_mode": "chatgpt", "OPENAI_API_KEY": None, "tokens": tokens, "last_refresh": now}


def run_offline(source, home, **env):
    """Run Python with a made-up HOME in a network namespace of its own, and give the JSON that it prints."""
    if not own_network():
        pytest.skip("this machine cannot make a network namespace")
    with BUILD.program():
        imports = "import json, os\nfrom tuilab import *\nfrom codex_support import BUILD\n"
        here = Path(__file__).parent
        search = [str(here), str(here.parent.parent), os.environ.get("PYTHONPATH", "")]
        env |= {"HOME": str(home), "PATH": os.environ["PATH"], "TUILAB_CACHE": str(cache_folder())}
        done = subprocess.run(
            [*own_network(), sys.executable, "-c", imports + textwrap.dedent(source)],
            env=env | {"PYTHONPATH": os.pathsep.join(filter(None, search))},
            cwd=home,
            capture_output=True,
            text=True,
            timeout=180,
        )
    assert done.stdout, done.stderr
    return json.loads(done.stdout.splitlines()[-1])
