"""Where each thing is on the site, from its root."""

import hashlib
import re

from tuilab.report.document import file_name
from tuilab.report.screens import variant
from tuilab.results.result import FactText, Result, Series
from tuilab.results.steps import Step


def slug(*parts: str) -> str:
    """Safe as a file's name and in a link, whatever the parts hold."""
    whole = "-".join(parts)
    safe = re.sub(r"[^a-z0-9._-]+", "_", whole.lower()).lstrip(".")[:100]
    return safe if safe == whole else f"{safe}-{hashlib.sha256(whole.encode()).hexdigest()[:6]}"


def fact(text: FactText) -> str:
    return f"facts/{slug(file_name(text).removesuffix('.md'))}.html"


def fact_on(text: FactText, series: Series, release: str) -> str:
    return f"facts/{slug(text.number, series.agent, release, *variant(series))}.html"


def fact_data(text: FactText) -> str:
    return f"data/facts/{slug(text.number)}.json"


def step_anchor(result: Result, step: Step) -> str:
    # By identity, since two steps may be equal.
    number = next(number for number, one in enumerate(result.steps, 1) if one is step)
    return slug(result.agent, result.case_id, str(number))


def agent(name: str) -> str:
    return f"agents/{slug(name)}.html"


def upgrade(series: Series, release: str) -> str:
    return f"changes/{slug(series.agent, release, *variant(series))}.html"


def chooser(series: Series) -> str:
    return f"compare/{slug(series.agent, *variant(series))}.html"


def screen(agent: str, name: str) -> str:
    return f"screens/{slug(agent, name)}.html"


def screen_data(full_name: str, suffix: str) -> str:
    return f"data/screens/{slug(*full_name.split('/', 1))}{suffix}"
