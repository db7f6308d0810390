import json
import subprocess

import pytest

from tuilab.session.hooks import Hooks


@pytest.fixture
def hooks(tmp_path):
    return Hooks(tmp_path / "it's a folder", {"Notification": ["kind"]})


def fire(hooks, event, text):
    subprocess.run(hooks.command(event), shell=True, input=text.encode(), check=True)


def test_only_names_and_listed_values_are_read_and_the_input_is_removed(hooks, tmp_path):
    given = {"kind": "idle_prompt", "message": "secret", "input": {"secret": 1}, "a secret key": 1}
    fire(hooks, "Notification", json.dumps(given))
    fire(hooks, "Stop", json.dumps({"kind": "secret"}))
    fire(hooks, "Notification", json.dumps({"kind": "a secret sentence"}))
    fired = list(hooks.newly_fired())
    assert [str(hook) for hook in fired] == ["Notification(idle_prompt)", "Stop", "Notification((withheld))"]
    assert fired[0].fields == ["(withheld)", "input", "kind", "message"]
    assert "secret" not in repr(fired) + "".join(path.read_text() for path in tmp_path.glob("*/*"))
    assert list(hooks.newly_fired()) == []


@pytest.mark.parametrize("text", ["", "[1]", '{"secret'])
def test_a_hook_whose_input_is_no_object_still_fired(hooks, text):
    fire(hooks, "Stop", text)
    assert [(hook.name, hook.fields) for hook in hooks.newly_fired()] == [("Stop", [])]
