"""Stands in for npm and its registry. FAKE_NPM=down refuses everything, and FAKE_NPM=stall never ends."""

import json
import os
import sys
import time
from pathlib import Path

RELEASES = [f"1.{minor}.0" for minor in range(10)]
WITHDRAWN = "1.2.0"


def fail(code):
    sys.exit(f"npm error code {code}\nnpm error at https://user:password@registry.invalid")


def install(prefix, release):
    folder = prefix / "node_modules/fake-agent"
    folder.mkdir(parents=True)
    (folder / "package.json").write_text(json.dumps({"bin": {"fake": "fake"}}))
    if os.environ.get("FAKE_NPM") == "stall":
        (prefix / "stalled").write_text(str(os.getpid()))
        time.sleep(60)
    source = Path(os.environ["FAKE_AGENT"]).read_text()
    (folder / "fake").write_text(source.replace('RELEASE = "1.9.0"', f'RELEASE = "{release}"'))
    (folder / "fake").chmod(0o755)


arguments = sys.argv[1:]
with Path(os.environ["FAKE_NPM_LOG"]).open("a") as log:
    print(*arguments, file=log)
if os.environ.get("FAKE_NPM") == "down":
    fail("ECONNREFUSED")
if arguments[0] == "view":
    print(json.dumps({"versions": [*RELEASES, "2.0.0-alpha.1"], "dist-tags.latest": RELEASES[-1]}))
else:
    release = next(word for word in arguments if word.startswith("fake-agent@")).split("@")[1]
    if release not in RELEASES or release == WITHDRAWN:
        fail("ETARGET")
    install(Path.cwd(), release)
