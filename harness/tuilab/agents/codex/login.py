"""Lends a case the user's login, without the means to end it.

A refresh token works once: a copy that refreshed would leave the original unable to. And a logout revokes the
token at the service. So the copy has no refresh token, and both requests are sent to the lab instead.
"""

import base64
import json
import os
import time
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tuilab.agents.adapter import Setup
from tuilab.errors import TuilabError

# Not empty, because with no refresh token a logout revokes the access token.
NO_REFRESH_TOKEN = "withheld-by-tuilab"
SHORTEST_LIFE = 600
_ADDRESSES = ("openai_base_url", "chatgpt_base_url")


def lend(setup: Setup, codex_home: Path) -> None:
    text = json.dumps(_safe_copy(_users_folder() / "auth.json"))
    copy = setup.enclosure.secrets / "auth.json"
    copy.touch(0o600)
    copy.write_text(text, "utf-8")
    (codex_home / "auth.json").symlink_to(copy)


def settings() -> dict[str, Any]:
    """The login goes to the address that the user's own Codex sends it to."""
    path = _users_folder() / "config.toml"
    own = _read(path, tomllib.loads) if path.exists() else {}
    if own.get("model_provider", "openai") != "openai":
        raise TuilabError(f"--live works with OpenAI's service only, and {path} names another model_provider")
    return {"cli_auth_credentials_store": "file"} | {name: own[name] for name in _ADDRESSES if name in own}


def environment(setup: Setup) -> dict[str, str]:
    return {
        "CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{setup.model_url}/oauth/token",
        "CODEX_REVOKE_TOKEN_URL_OVERRIDE": f"{setup.model_url}/oauth/revoke",
    }


def _users_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _safe_copy(path: Path) -> dict[str, Any]:
    """Only fields that are known to be harmless are taken over."""
    if not path.exists():
        raise TuilabError(
            f"--live needs a login in {path}: run `codex login` "
            '(with cli_auth_credentials_store = "file", since a keyring is not read)'
        )
    login = _read(path, json.loads)
    key, tokens = login.get("OPENAI_API_KEY"), login.get("tokens")
    mode = login.get("auth_mode") or ("apikey" if key else "chatgpt")
    if mode == "apikey" and isinstance(key, str):
        return {"auth_mode": mode, "OPENAI_API_KEY": key}
    if mode != "chatgpt" or not isinstance(tokens, dict) or not (expiry := _expiry(tokens)):
        raise TuilabError(f"--live takes a ChatGPT login or an API key, and {path} holds neither")
    if expiry < time.time() + SHORTEST_LIFE:
        raise TuilabError(
            f"the login in {path} has expired or is about to, and a refresh here would log you out; "
            "run `codex login`, or send a prompt in your own Codex once it has expired"
        )
    kept = {name: tokens.get(name) for name in ("id_token", "access_token", "account_id")}
    return {
        "auth_mode": mode,
        "tokens": kept | {"refresh_token": NO_REFRESH_TOKEN},
        "last_refresh": login.get("last_refresh"),
    }


def _expiry(tokens: dict[str, Any]) -> float | None:
    try:
        claims = tokens["access_token"].split(".")[1]
        return float(json.loads(base64.urlsafe_b64decode(f"{claims}=="))["exp"])
    except AttributeError, LookupError, TypeError, ValueError:
        return None


def _read(path: Path, parse: Callable[[str], object]) -> dict[str, Any]:
    try:
        content = parse(path.read_text("utf-8-sig"))
    except OSError as problem:
        raise TuilabError(f"cannot read {path}: {problem.strerror}") from None
    except ValueError, RecursionError:
        # The parser's own message could quote a secret.
        content = None
    if not isinstance(content, dict):
        raise TuilabError(f"{path} is not a {path.suffix[1:].upper()} table in UTF-8")
    return content
