import json
import stat
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from codex_support import REFRESH_TOKEN, chatgpt_login, run_offline

from tuilab import TuilabError
from tuilab.agents.codex import login

API_KEY = {"OPENAI_API_KEY": "dummy-key"}


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The made-up user's `.codex`."""
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / ".codex"))
    (tmp_path / ".codex").mkdir()
    return tmp_path / ".codex"


def lend(own):
    case = own.parent / "case"
    (secrets := case / "secrets").mkdir(parents=True)
    login.lend(SimpleNamespace(enclosure=SimpleNamespace(secrets=secrets)), case)
    return case / "auth.json"


def log_in(own, content):
    (own / "auth.json").write_text(json.dumps(content))
    return content


def run_live(own, command):
    return run_offline(
        f"""
        import subprocess, sys
        from codex_service import Service
        service = Service({command!r})
        command = [sys.executable, "-m", "tuilab", "run", "037::cancel", "--agent", "codex@0.164.0"]
        run = subprocess.run([*command, "--live", "--json", "--out", "out"], stdout=subprocess.PIPE)
        print(json.dumps(dict(bearers=service.bearers) | json.loads(run.stdout)))
        """,
        own.parent,
    )


def test_the_copy_is_private_and_has_no_refresh_token(own):
    original = log_in(own, chatgpt_login() | {"some_later_secret": "dummy-secret"})
    copy = lend(own)
    assert copy.resolve().parent.name == "secrets"
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert original["tokens"]["access_token"] in copy.read_text()
    assert REFRESH_TOKEN not in copy.read_text()
    assert "dummy-secret" not in copy.read_text()


def test_a_login_with_a_bom_and_crlf_is_read(own):
    (own / "auth.json").write_bytes(json.dumps(API_KEY, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    assert json.loads(lend(own).read_text())["OPENAI_API_KEY"] == "dummy-key"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "run `codex login`"),
        (json.dumps(chatgpt_login(life=-1)).encode(), "has expired or is about to"),
        (json.dumps(chatgpt_login(life=60)).encode(), "has expired or is about to"),
        (b'{"tokens": {"access_token": "dummy-secret"}}', "holds neither"),
        (b'{"auth_mode": "other", "OPENAI_API_KEY": "dummy-secret"}', "holds neither"),
        (b'{"OPENAI_API_KEY": dummy-secret', "is not a JSON table"),
        (b"[]", "is not a JSON table"),
        (json.dumps(API_KEY).encode("utf-16"), "in UTF-8"),
    ],
    ids=["none", "expired", "expiring", "no-jwt", "other-mode", "broken", "list", "utf-16"],
)
def test_an_unfit_login_is_refused_unquoted(own, content, message):
    if content:
        (own / "auth.json").write_bytes(content)
    with pytest.raises(TuilabError, match=message) as refusal:
        lend(own)
    assert "dummy-secret" not in str(refusal.value)


def test_another_provider_is_refused(own):
    (own / "config.toml").write_text('model_provider = "mine"')
    with pytest.raises(TuilabError, match="another model_provider"):
        login.settings()


@pytest.mark.parametrize("make_login", [chatgpt_login, API_KEY.copy], ids=["chatgpt", "api-key"])
def test_a_live_run_uses_the_login_and_leaves_it_alone(own, make_login):
    content = log_in(own, make_login())
    seen = run_live(own, command="sleep 20")
    (result,) = seen["results"]
    assert (result["outcome"], result["model"]) == ("holds", "real"), result["failure"]["summary"]
    (secret,) = seen["bearers"]
    assert secret == (content["OPENAI_API_KEY"] or content["tokens"]["access_token"])
    assert json.loads((own / "auth.json").read_text()) == content
    assert sorted(path.name for path in own.iterdir()) == ["auth.json", "config.toml"]
    assert not any(secret in path.read_text() for path in Path(seen["out"]).rglob("*") if path.is_file())


@pytest.mark.parametrize("redirected", [True, False])
def test_neither_a_refresh_nor_a_logout_can_spend_the_login(own, redirected):
    """With the redirection undone, the second guard shows: all that Codex has to send is the placeholder."""
    log_in(own, chatgpt_login())
    bodies = run_offline(
        f"""
        from codex_service import Service
        service = Service(status=401)
        uses = () if {redirected} else ("REFRESH", "REVOKE")
        env = {{f"CODEX_{{use}}_TOKEN_URL_OVERRIDE": f"{{service.url}}/{{use}}" for use in uses}}
        with Lab(BUILD, live=True) as lab:
            tui = lab.launch(env=env)
            tui.paste("Say hello.")
            tui.press("Enter")
            tui.expect_that("Codex retries after its refresh", lambda: len(service.bearers) > 2)
            lab.launch("logout", wait=False, env=env).expect_exit()
            assert not (lab.home / ".codex/auth.json").exists()
        print(json.dumps({{path: body for path, body in service.bodies.items() if path.isupper()}}))
        """,
        own.parent,
    )
    assert sorted(bodies) == ([] if redirected else ["/REFRESH", "/REVOKE"])
    assert all(login.NO_REFRESH_TOKEN in body for body in bodies.values())
    assert REFRESH_TOKEN in (own / "auth.json").read_text()


def test_the_copy_goes_when_the_run_is_killed(own):
    log_in(own, API_KEY)
    copy = run_offline(
        """
        from codex_service import Service
        Service()
        lab = Lab(BUILD, live=True)
        lab.launch()
        print(json.dumps(str((lab.home / ".codex/auth.json").resolve(strict=True))), flush=True)
        os.kill(os.getpid(), 9)
        """,
        own.parent,
    )
    deadline = time.monotonic() + 30
    while Path(copy).exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not Path(copy).exists()


@pytest.mark.soak
def test_a_model_that_does_not_do_as_asked_is_an_error(own):
    log_in(own, API_KEY)
    assert [result["outcome"] for result in run_live(own, command="")["results"]] == ["error"]
