"""Tells a scenario from another project's file without importing either."""

import ast
from pathlib import Path

import pytest

from tuilab.places import find_lab


def is_named_as_a_test(path: Path, config: pytest.Config) -> bool:
    return any(path.match(pattern) for pattern in config.getini("python_files"))


def is_scenario(path: Path, session: pytest.Session) -> bool:
    if path.suffix != ".py" or path.name.startswith(("_", ".", "conftest")):
        return False
    if is_named_as_a_test(path, session.config):
        return _makes_a_fact(path)
    if "scenarios" not in path.parts:
        return session.isinitpath(path) and _makes_a_fact(path)
    lab = find_lab(path.parent)
    return bool(lab and path.resolve().is_relative_to(lab / "scenarios")) or _makes_a_fact(path)


def _makes_a_fact(path: Path) -> bool:
    try:
        source = path.read_bytes()
        statements = ast.parse(source).body if b"tuilab" in source and b"Fact" in source else []
    except OSError, SyntaxError, ValueError:
        return False
    imports = (ast.unparse(one) for one in statements if isinstance(one, ast.Import | ast.ImportFrom))
    values = (one.value for one in statements if isinstance(one, ast.Assign | ast.AnnAssign))
    calls = {ast.unparse(value.func) for value in values if isinstance(value, ast.Call)}
    return bool(calls & {"Fact", "tuilab.Fact"}) and any(line.split()[1] == "tuilab" for line in imports)
