"""The modules beside a user's agent file. Two students' folders may each have a `utils.py`."""

import ast
import contextlib
import importlib
import os
import sys
from pathlib import Path

_folders: dict[Path, set[str]] = {}  # each agent's folder, and the modules loaded before it was first used


def import_from(folder: Path) -> None:
    """Have imports look in this folder and no other agent's, and forget what any agent has imported."""
    for other, earlier in _folders.items():
        stem = str(other).removesuffix(os.sep) + os.sep
        for name, module in list(sys.modules.items()):
            if (top := name.partition(".")[0]) in earlier or not module:
                continue
            file = vars(module).get("__file__") or ""  # as text, since a Path for each module would be slow
            if file == f"{stem}{top}.py" or file.startswith(f"{stem}{top}{os.sep}"):
                del sys.modules[name]
        with contextlib.suppress(ValueError):
            sys.path.remove(str(other))
    _folders.setdefault(folder, set(sys.modules))
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def imported_sources(source: str, folder: Path) -> list[bytes]:
    """The files in the folder that the source imports, directly or not."""
    found: dict[Path, bytes] = {}
    pending: list[str | bytes] = [source]
    while pending:
        for name in _imported_names(pending.pop()):
            for path in sorted([*folder.glob(f"{name}.py"), *folder.glob(f"{name}/**/*.py")]):
                if path not in found and name != "gridexplore":
                    pending.append(found.setdefault(path, path.read_bytes()))
    return list(found.values())


def _imported_names(source: str | bytes) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return [name.partition(".")[0] for name in names]
