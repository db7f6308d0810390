"""Compiles scenarios so that a bare `assert` always runs, and tells the lab when it has held."""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import machinery
from pathlib import Path
from types import CodeType

_listeners: list[Callable[[str], None]] = []
_folders: set[Path] = set()


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """It is given the source of each assert's condition."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def held(source: str) -> None:
    for listener in _listeners:
        listener(source)


class _Reporting(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        call = f"__import__('sys').modules[{__name__!r}].held({ast.unparse(node.test)!r})"
        report = ast.parse(call).body[0]
        for part in ast.walk(report):
            ast.copy_location(part, node)
        return [node, report]


class ScenarioLoader(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # From source: cached bytecode misses an edit of the same length within the same second.
        source = Path(self.path).read_bytes()
        tree = _Reporting().visit(ast.parse(source, self.path)) if b"assert" in source else source
        # With `-O` or PYTHONOPTIMIZE, Python would leave every assert out.
        code: CodeType = compile(tree, self.path, "exec", dont_inherit=True, optimize=0)
        return code


def load_helpers_in(folder: Path) -> None:
    """Have the modules that scenarios import from here and below compiled in the same way."""
    if not _folders:
        sys.path_hooks.insert(0, _finder)
    _folders.add(folder)
    for entry in [entry for entry in sys.path_importer_cache if _has_helpers(entry)]:
        del sys.path_importer_cache[entry]


def _has_helpers(entry: str) -> bool:
    folder = Path(entry).absolute()
    libraries = (Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[1])
    if "site-packages" in folder.parts or any(folder.is_relative_to(one) for one in libraries):
        return False
    # With asserts switched off, one in a helper anywhere else would hold too, whatever it says.
    return bool(sys.flags.optimize) or any(map(folder.is_relative_to, _folders))


def _finder(entry: str) -> machinery.FileFinder:
    if not (Path(entry).is_dir() and _has_helpers(entry)):
        raise ImportError("no scenario imports from here")
    extensions = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
    return machinery.FileFinder(entry, extensions, (ScenarioLoader, machinery.SOURCE_SUFFIXES))
