import pytest

from tuilab.agents.build import Build
from tuilab.agents.registry import adapter_for
from tuilab.lab.lab import Lab


@pytest.fixture
def fake_build(project):
    """Gives the fake agent, with these lines put into its profile."""

    def build(lines="", name="fake"):
        text = (project.root / "agents/fake.toml").read_text().replace('["fake"]', f'["{name}"]')
        adapter = adapter_for(str(project.write(f"other/{name}.toml", f"{lines}\n{text}")))
        return Build(adapter, "1.9.0", "fake", adapter.own_program(project.agent))

    return build


@pytest.fixture
def fake_lab(fake_build):
    with Lab(fake_build()) as lab:
        yield lab
