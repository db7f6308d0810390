"""The real pip, against an index in a folder."""

import html
import os
import subprocess
import sys
import zipfile
from itertools import pairwise

import pytest

from tuilab import TuilabError, UsageError
from tuilab.agents.build import Build
from tuilab.agents.registry import adapter_for
from tuilab.install import pypi, releases
from tuilab.install.releases import release_order, select_releases

PROFILE = """
package = "pypi:Toy.Agent"
command = ["toy"]
protocol = "chat"
rule = [{ name = "box", state = "idle", rows = ["^>"] }]
"""
PYTHONS = {"1.0": ">=3", "1.1.0": ">=3", "1.2.0rc1": ">=3", "1.1.1": ">=3.99"}


def wheel(folder, version):
    info = f"toy_agent-{version}.dist-info"
    files = {
        "toy_agent.py": f"def main(): print({version!r})",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: toy-agent\nVersion: {version}\n"
        f"Requires-Python: {PYTHONS[version]}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": "[console_scripts]\ntoy = toy_agent:main\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"toy_agent-{version}-py3-none-any.whl", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def link(file):
    needs = PYTHONS.get([*file.name.split("-"), ""][1], "")
    return f'<a href="{file.name}" data-requires-python="{html.escape(needs)}">.</a>'


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (folder := tmp_path / "index/toy-agent").mkdir(parents=True)
    for version in PYTHONS:
        wheel(folder, version)
    (folder / "toy_agent-1.1.2-cp399-abi3-any.whl").touch()
    with zipfile.ZipFile(folder / "toy_agent-0.9.zip", "w") as archive:
        archive.writestr("toy_agent-0.9/setup.py", f"open({str(tmp_path / 'built')!r}, 'w')")
    (folder / "index.html").write_text("".join(map(link, folder.iterdir())))
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", folder.parent.as_uri())
    monkeypatch.setenv("TUILAB_CACHE", str(tmp_path / "my cache"))
    monkeypatch.setenv(pypi.SETTING, sys.executable)
    (tmp_path / "toy.toml").write_text(PROFILE)
    yield adapter_for(str(tmp_path / "toy.toml"))
    pypi.pythons.cache_clear()
    releases._listing.cache_clear()


def test_releases_follow_pythons_scheme_and_the_latest_is_not_swapped_for_one_that_fits(toy):
    assert select_releases(toy, "latest") == ["1.1.1"]
    assert select_releases(toy, "1.2.0RC1,1.0..1.1.0") == ["1.0", "1.1.0", "1.2.0rc1"]
    with pytest.raises(UsageError, match=r"no release 1\.0\.5; the nearest are 0\.9, 1\.0, 1\.1\.0"):
        select_releases(toy, "1.0,1.0.5")


def test_a_release_runs_from_the_cache_with_the_index_gone(toy, tmp_path):
    build = Build(toy, "1.2.0rc1")
    with build.program():
        (tmp_path / "index").rename(tmp_path / "gone")
    with build.program() as program:
        assert subprocess.check_output(program.command, text=True) == "1.2.0rc1\n"
    assert build.source == "pypi"


@pytest.mark.parametrize(
    ("release", "words"), [("1.1.2", r"needs Python >=3\.99.*TUILAB_PYTHON="), ("0.9", "no fitting wheel")]
)
def test_a_release_that_cannot_be_had_says_what_is_missing_and_builds_nothing(toy, tmp_path, release, words):
    with pytest.raises(TuilabError, match=words), Build(toy, release).program():
        pass
    assert not (tmp_path / "built").exists()


@pytest.mark.parametrize(
    "releases",
    [
        ["1.0.9", "1.0.10-1", "1.0.10-2", "1.0.10-10", "1.0.10-alpha.2", "1.0.10-nightly.1", "1.0.10"],
        ["1.1", "1.2.0.dev1", "1.2.0a1", "1.2.0rc1", "1.2.0", "1.2.0.post1"],
    ],
)
def test_each_scheme_has_its_own_order(releases):
    assert all(release_order(one) < release_order(later) for one, later in pairwise(releases))
