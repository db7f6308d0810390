"""A fingerprint of what a case does, which ties its results to its code.

It covers the syntax trees of the case's function, and of the helpers and constants that this uses, in its own
file and in those beside it. Formatting, comments, docstrings, annotations, prose and the case's name are no
part of it, nor is the version of Python.
"""

import ast
import hashlib
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

_PROSE_ARGUMENTS = ("says", "otherwise", "no_effect")
_IGNORED_FIELDS = (
    "ctx",
    "kind",
    "type_comment",
    "annotation",
    "returns",
    "type_params",
    "msg",
    "simple",
    "is_lazy",
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class PythonFile:
    """A scenario file, or a file of helpers."""

    def __init__(self, path: Path, content: bytes, others: dict[Path, PythonFile] | None = None) -> None:
        self._path, self._content = path, content
        self._others = {} if others is None else others
        self._others[path] = self

    def fingerprint(self, function: Callable[..., None]) -> str:
        function = inspect.unwrap(function)
        code = getattr(function, "__code__", None)
        reached: dict[ast.stmt, str] = {}
        for statement in self._statements:
            if (
                isinstance(statement, ast.FunctionDef)
                and code
                and (code.co_filename, code.co_qualname) == (str(self._path), statement.name)
                and _first_line(statement) == code.co_firstlineno
            ):
                wrappers = [one for one in statement.decorator_list if not _declares_a_case(one)]
                own = [wrappers, statement.args, statement.body]
                self._reach_used(statement, own, reached)
                return _digest([_dump(own), *reached.values()])
        # A case that a factory or a loop made may depend on anything in the file.
        self._reach_all(reached)
        return _digest(list(reached.values()))

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        """Without the one that makes the `Fact`, which is all prose."""
        return [one for one in ast.parse(self._content).body if _is_code(one) and not _makes_the_fact(one)]

    @cached_property
    def _by_name(self) -> dict[str, list[ast.stmt]]:
        found = defaultdict(list)
        for statement in self._statements:
            for name in dict.fromkeys(_affected_names(statement)):
                found[name].append(statement)
        return dict(found)

    def _reach(self, name: str, reached: dict[ast.stmt, str], via: tuple[tuple[Path, str], ...] = ()) -> None:
        if (self._path, name) in via:
            return
        via = (*via, (self._path, name))
        for statement in self._by_name.get(name) or self._by_name.get("*", []):
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                self._take(statement, reached)
                continue
            for alias in statement.names:
                if _bound_name(alias) in (name, "*"):
                    self._follow(statement, name if alias.name == "*" else alias.name, reached, via)

    def _take(self, statement: ast.stmt, reached: dict[ast.stmt, str]) -> None:
        if statement in reached:
            return
        reached[statement] = _dump(statement)
        self._reach_used(statement, statement, reached)

    def _reach_used(self, statement: ast.stmt, parts: object, reached: dict[ast.stmt, str]) -> None:
        for name in _outer_names(statement, parts):
            self._reach(name, reached)
        for inner in ast.walk(statement):
            if isinstance(inner, ast.Import | ast.ImportFrom):
                for alias in inner.names:
                    self._follow(inner, alias.name, reached, ())

    def _reach_all(self, reached: dict[ast.stmt, str]) -> None:
        for statement in self._statements:
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                self._take(statement, reached)

    def _follow(
        self,
        statement: ast.Import | ast.ImportFrom,
        name: str,
        reached: dict[ast.stmt, str],
        via: tuple[tuple[Path, str], ...],
    ) -> None:
        module = (statement.module or "") if isinstance(statement, ast.ImportFrom) else ""
        if whole := self._beside(f"{module}.{name}"):
            whole._reach_all(reached)
        elif module and (source := self._beside(module)):
            source._reach(name, reached, via)

    def _beside(self, module: str) -> PythonFile | None:
        """An installed package is not followed, so that upgrading one leaves the results as they are."""
        for folder in self._path.parents[:3]:
            stem = folder.joinpath(*module.strip(".").split("."))
            for path in (stem.with_suffix(".py"), stem / "__init__.py"):
                if module.partition(".")[0] != "tuilab" and path.is_file():
                    return self._others.get(path) or PythonFile(path, path.read_bytes(), self._others)
        return None


def _digest(dumps: list[str]) -> str:
    """Sorted, so that a helper may move."""
    return hashlib.sha256("\n".join(sorted(dumps)).encode()).hexdigest()[:12]


def _first_line(function: ast.FunctionDef) -> int:
    return min([function.lineno, *(one.lineno for one in function.decorator_list)])


def _declares_a_case(decorator: ast.expr) -> bool:
    target = decorator.func if isinstance(decorator, ast.Call) else decorator
    return isinstance(target, ast.Attribute) and target.attr == "case"


def _makes_the_fact(statement: ast.stmt) -> bool:
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return isinstance(value, ast.Call) and ast.unparse(value.func).rpartition(".")[2] == "Fact"


def _bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _affected_names(node: ast.AST) -> Iterator[str]:
    """The names that a statement of a module binds, or whose values it changes."""
    match node:
        case ast.alias():
            yield _bound_name(node)
        case ast.Name(ctx=ast.Store() | ast.Del()):
            yield node.id
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
            yield from _names(node.value)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=changed, attr=method))) if method != "case":
            yield from _names(changed)
        case _ if isinstance(node, _DEFINITIONS):
            yield node.name
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _affected_names(child)


def _is_code(node: object) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return False
        case ast.keyword(arg=name):
            return name not in _PROSE_ARGUMENTS
    return True


def _parts(node: ast.AST) -> Iterator[tuple[str, object]]:
    """Empty fields are left out, because newer versions of Python add some."""
    for field, value in sorted(ast.iter_fields(node), key=lambda pair: pair[0]):
        if isinstance(node, ast.JoinedStr):
            # Some versions put empty strings between the parts.
            value = [one for one in value if not (isinstance(one, ast.Constant) and one.value == "")]
        if field not in _IGNORED_FIELDS and value is not None and value != []:
            yield field, value


def _dump(node: object) -> str:
    if isinstance(node, list):
        return f"[{','.join(_dump(one) for one in node if _is_code(one))}]"
    if isinstance(node, ast.AnnAssign) and node.value:
        return _dump(ast.Assign([node.target], node.value))
    if isinstance(node, ast.AST):
        fields = (f"{field}={text}" for field, value in _parts(node) if (text := _dump(value)) != "[]")
        return f"{type(node).__name__}({','.join(fields)})"
    return ascii(node)


def _outer_names(statement: ast.stmt, parts: object) -> list[str]:
    """A function's own variable is not the helper or the case that happens to have its name."""
    nodes = list(ast.walk(statement)) if isinstance(statement, ast.FunctionDef) else []
    own = {one.arg for one in nodes if isinstance(one, ast.arg)}
    own |= {one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
    own -= {name for one in nodes if isinstance(one, ast.Global) for name in one.names}
    return [name for name in _names(parts) if name not in own]


def _names(node: object) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, list):
        for one in filter(_is_code, node):
            yield from _names(one)
    elif isinstance(node, ast.AST):
        for _, value in _parts(node):
            yield from _names(value)
