"""Runs a case from inside a decoy of the user's tmux, HOME and Codex daemon, and prints what became of them.

`decoys.py LEVEL FOLDER`. The decoy is a Codex at the subreaper level, so that its daemon keeps its socket in
the real /tmp, as a user's does. Give it a network namespace of its own.
"""

import json
import os
import sys
from pathlib import Path

from tuilab import Lab, Say, Terminal
from tuilab.agents.build import Build
from tuilab.agents.codex import daemon
from tuilab.agents.registry import adapter_for
from tuilab.places import cache_folder

TMUX_STATE = "list-panes -a -F '#{pane_id} #{pane_width}' ; show-options -g ; list-buffers ; list-clients"
SETTINGS_AND_LOGINS = (".codex/auth.json", ".claude.json", ".gemini/oauth_creds.json", ".tmux.conf")


def state(lab, tui):
    tui.await_steady()
    enclosure = lab.session.enclosure
    stamps = {
        path: path.lstat() for path in [*lab.home.rglob("*"), *daemon.files_outside(lab.home / ".codex")]
    }
    return {
        "processes": sorted(one.pid for one in enclosure.processes()),
        # The decoy's own Codex writes to its databases whenever it likes.
        "files": {
            str(path): (stamp.st_ino, None if ".sqlite" in path.name else stamp.st_mtime_ns)
            for path, stamp in stamps.items()
        },
        "tmux": [reply.decode() for reply in enclosure.control.run(TMUX_STATE)],
        "records": lab.session.catch_up(),
        "requests": lab.requests,
    }


def main(level, folder):
    os.environ["TUILAB_CONTAINMENT"] = "subreaper"
    with Lab(Build(adapter_for("codex"), "0.164.0")) as lab:
        tui = lab.launch()
        tui.submit("Say one.", reply=Say("The first answer."))
        tui.expect_records("task_complete", among_others=True)
        for name in SETTINGS_AND_LOGINS:
            # Whoever opened one of these would wait for ever.
            (lab.home / name).parent.mkdir(exist_ok=True)
            os.mkfifo(lab.home / name)
        before = state(lab, tui)
        env = {
            "TUILAB_CONTAINMENT": level,
            "TUILAB_CACHE": str(cache_folder()),
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "PATH": os.environ["PATH"],
            "CODEX_HOME": str(lab.home / ".codex"),
            "XDG_CONFIG_HOME": str(lab.home),
        }
        run = ["-m", "tuilab", "run", "037::cancel", "--agent", "codex@0.164.0", "--out", "out"]
        script = 'test -n "$TMUX" && exec "$@"'
        command = ["sh", "-c", script, "sh", sys.executable, *run]
        with Terminal(command, cwd=folder, env=env, enclosure=lab.session.enclosure, timeout=90) as inner:
            assert inner.expect_exit() == 0, inner.history()
        after = state(lab, tui)
        for name in SETTINGS_AND_LOGINS:
            (lab.home / name).unlink()
        tui.submit("Say two.", reply=Say("The decoy still answers."))
        tui.expect_text("The decoy still answers.")
        print(json.dumps({"mode": lab.mode, "before": before, "after": after}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
