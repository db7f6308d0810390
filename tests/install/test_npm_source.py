"""The real npm, against a registry on loopback."""

import io
import json
import os
import platform
import shutil
import subprocess
import tarfile
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tuilab import TuilabError
from tuilab.install.cache import CachedRelease
from tuilab.install.npm import Npm, _dropped

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")

PROCESSOR = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
NATIVE = f"toy-{platform.system().lower()}-{PROCESSOR}"
MANIFESTS = {
    "toy": {"bin": "main", "optionalDependencies": dict.fromkeys([NATIVE, "toy-pty", "toy-other"], "1.0.0")},
    NATIVE: {},
    "toy-pty": {},
    "toy-other": {"os": ["aix"]},
}
TOY = Npm("toy")


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.strip("/").removesuffix(".tgz")
        if name not in MANIFESTS or self.path in self.server.failing:
            self.send_error(503)
            return
        manifest = {"name": name, "version": "1.0.0", **MANIFESTS[name]}
        body = tarball(manifest) if self.path.endswith(".tgz") else self.listing(manifest)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def listing(self, manifest):
        version = manifest | {"dist": {"tarball": f"{self.server.url}{manifest['name']}.tgz"}}
        rest = {"dist-tags": {"latest": "1.0.0"}, "time": {"1.0.0": datetime.now(UTC).isoformat()}}
        return json.dumps({"name": manifest["name"], "versions": {"1.0.0": version}, **rest}).encode()

    def log_message(self, *_):
        pass


def tarball(manifest):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in {"package.json": json.dumps(manifest).encode(), "main": b"#!/bin/sh\n"}.items():
            (entry := tarfile.TarInfo(f"package/{name}")).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        server.url, server.failing = f"http://127.0.0.1:{server.server_port}/", set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in [name for name in os.environ if name.lower().startswith("npm_config")]:
            monkeypatch.delenv(name)
        # Should a setting be lost, the request for the default registry ends at this server too.
        base = f"fetch-retries=0\nhttps-proxy={server.url}\nnoproxy=127.0.0.1\ncache={tmp_path}/npm-cache\n"
        (tmp_path / "user.npmrc").write_text(f"{base}prefix={tmp_path}/global\nomit=optional\n")
        (tmp_path / "global/etc").mkdir(parents=True)
        (tmp_path / "global/etc/npmrc").write_text(f"registry={server.url}\n")
        (tmp_path / "project/src").mkdir(parents=True)
        (tmp_path / "project/package.json").write_text("{}")
        monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "user.npmrc"))
        monkeypatch.setenv("TUILAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.chdir(tmp_path / "project/src")
        yield server
        server.shutdown()


def installed():
    release = CachedRelease("toy", "1.0.0")
    with release.use(TOY, lambda root: TOY.program(root, "toy")):
        return sorted(path.name for path in release.folder.glob("node_modules/toy*"))


@pytest.mark.parametrize("failing", [f"/{NATIVE}", "/toy-pty.tgz"])
def test_a_release_that_lost_an_optional_dependency_is_not_kept(registry, failing):
    registry.failing.add(failing)
    with pytest.raises(TuilabError, match=f"npm left out {failing[1:].removesuffix('.tgz')},"):
        installed()
    assert not CachedRelease("toy", "1.0.0").folder.exists()


def test_another_platforms_package_may_be_missing_from_the_registry(tmp_path):
    names = ["toy-freebsd-s390x", "toy-pty"]
    planned = {"": {"optionalDependencies": names}} | {f"node_modules/{name}": {} for name in names}
    assert list(_dropped(tmp_path, planned)) == ["toy-pty"]


@pytest.mark.parametrize(("others", "dropped"), [([], ["toy-linuxmusl-x64"]), (["toy-linux-x64"], [])])
def test_the_build_for_another_c_library_may_be_missing_beside_ours(tmp_path, monkeypatch, others, dropped):
    monkeypatch.setattr("tuilab.install.platforms.words_of_this_machine", lambda: {"linux", "glibc", "x64"})
    names = ["toy-linuxmusl-x64", *others]
    planned = {"": {"optionalDependencies": names}} | {f"node_modules/{name}": {} for name in names}
    (tmp_path / "node_modules/toy-linux-x64").mkdir(parents=True)
    assert list(_dropped(tmp_path, planned)) == dropped


def test_one_that_was_sealed_without_its_program_is_installed_again(registry):
    registry.failing.add(f"/{NATIVE}")
    with pytest.MonkeyPatch.context() as unchecked:
        unchecked.setattr(Npm, "_lacking", lambda *_: [])
        # npm 11 also plans a package whose listing has failed.
        unchecked.setattr("tuilab.install.npm._dropped", lambda *_: [])
        assert installed() == ["toy", "toy-pty"]
    registry.failing.clear()
    assert installed() == ["toy", NATIVE, "toy-pty"]


def test_a_projects_registry_lists_and_installs_whatever_its_dev_engines(registry, tmp_path):
    (tmp_path / "global/etc/npmrc").rename(tmp_path / "project/.npmrc")
    only_pnpm = {"devEngines": {"packageManager": {"name": "pnpm", "onFail": "error"}}}
    (tmp_path / "project/package.json").write_text(json.dumps(only_pnpm))
    assert TOY.published() == (["1.0.0"], "1.0.0")
    assert installed() == ["toy", NATIVE, "toy-pty"]
    kept = [path for path in (tmp_path / "cache").rglob("*") if path.name in (".npmrc", "package-lock.json")]
    assert kept == []


@pytest.mark.parametrize(
    "setting", ["before=2020-01-01", pytest.param("min-release-age=7", marks=pytest.mark.soak)]
)
def test_a_release_that_is_too_young_names_the_setting(registry, tmp_path, setting):
    if "age" in setting and "min-release-age" not in subprocess.getoutput("npm config ls -l"):
        pytest.skip("this npm has no min-release-age")
    (tmp_path / "project/.npmrc").write_text(setting)
    with pytest.raises(TuilabError, match="`min-release-age` or `before` holds it back"):
        installed()
