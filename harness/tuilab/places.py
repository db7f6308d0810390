"""Where the user's lab, the packaged one and the cache are."""

import os
from pathlib import Path

lazy import platformdirs

LAB_FILE = "tuilab.toml"

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the book inside the package. A checkout has it at its root.
BUILT_IN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent.parent


def find_lab(start: Path) -> Path | None:
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / LAB_FILE).is_file()), None)


def cache_folder() -> Path:
    return Path(os.environ.get("TUILAB_CACHE") or platformdirs.user_cache_dir("tuilab")).absolute()
