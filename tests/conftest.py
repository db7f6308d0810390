import pytest

pytest.register_assert_rewrite("fake_agent.fixtures")

from fake_agent.fixtures import project  # noqa: E402

__all__ = ["project"]
