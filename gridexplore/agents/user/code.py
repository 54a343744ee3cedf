"""A user's function or class: in a file, in an installed module, or given as an object.

It is trusted code, and runs with the user's rights. Nothing here runs it until `load` is called.
"""

import ast
import io
import linecache
import marshal
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from gridexplore.agents.user.crashes import guarded
from gridexplore.agents.user.imports import import_from, imported_sources
from gridexplore.errors import AgentError, InputError, suggest
from gridexplore.support.files import is_file
from gridexplore.support.shell import relative_path
from gridexplore.support.textfiles import read_text

Objects = Mapping[str, Any]  # the objects of a running program, by the labels that stand for them


@dataclass(frozen=True, eq=False)
class UserCode:
    label: str  # WHERE::name, as the user wrote it

    @property
    def name(self) -> str:
        return self.label.rpartition("::")[2]

    @property
    def reference(self) -> str:
        """A label that finds the code from the current folder, as one from a suite may not."""
        return self.label

    def load(self) -> Any:
        """The function or class. Any failure is an AgentError."""
        raise NotImplementedError

    def sources(self) -> bytes:
        """As much of the code's text as can be found, for a manifest to hash."""
        raise NotImplementedError

    def check_options(self, options: Mapping[str, Any]) -> None:
        """Refuse an option that an agent's class is known not to take."""


@dataclass(frozen=True, eq=False)
class FileCode(UserCode):
    """It carries the file's text, so that a worker on another machine needs no copy of it."""

    path: str
    source: str
    fault: str = ""  # found in the file, for each run to report

    @property
    def reference(self) -> str:
        return f"{relative_path(Path(self.path))}::{self.name}"

    def load(self) -> Any:
        if self.fault:
            raise AgentError(self.fault)
        return guarded(self._run_file)

    def _run_file(self) -> Any:
        """The file runs afresh each time, so that no run can leave anything in its globals for the next."""
        module = ModuleType("gridexplore_user_code")
        module.__file__, sys.modules[module.__name__] = self.path, module
        import_from(Path(self.path).parent)
        linecache.cache[self.path] = len(self.source), None, self.source.splitlines(keepends=True), self.path
        exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
        return getattr(module, self.name)

    def sources(self) -> bytes:
        return b"\0".join([self.source.encode(), *imported_sources(self.source, Path(self.path).parent)])

    def check_name(self) -> None:
        nodes = _parse(self.source)
        defined = [node.name for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef)]
        if not self.name:
            file = self.label.removesuffix("::")
            raise InputError(f"name the class or function too, as in {file}::{[*defined, 'MyAgent'][0]}")
        mentioned = {
            getattr(inner, field, None)
            for node in nodes
            for inner in ast.walk(node)
            for field in ("id", "name", "asname")
        }
        if nodes and not mentioned & {self.name, "*"}:
            raise InputError(f"it defines no {self.name!r}; {suggest(self.name, defined)}")

    def check_options(self, options: Mapping[str, Any]) -> None:
        classes = [n for n in _parse(self.source) if isinstance(n, ast.ClassDef) and n.name == self.name]
        for node in classes[-1].body if classes else ():
            if isinstance(node, ast.FunctionDef) and node.name == "__init__" and not node.args.kwarg:
                known = [argument.arg for argument in node.args.args[3:] + node.args.kwonlyargs]
                for option in options.keys() - known:
                    raise InputError(f"{self.name} has no option {option!r}; {suggest(option, known)}")


@dataclass(frozen=True, eq=False)
class ModuleCode(UserCode):
    """The module must be installed wherever the code runs, or lie in the folder that it was named from."""

    folder: str

    def load(self) -> Any:
        return guarded(self._import)

    def _import(self) -> Any:
        import_from(Path(self.folder))
        return reduce(getattr, self.name.split("."), import_module(self.label.partition("::")[0]))

    def sources(self) -> bytes:
        return self.label.encode()


@dataclass(frozen=True, eq=False)
class ObjectCode(UserCode):
    """From a notebook or a script. It travels to workers by value, with the globals that it uses."""

    target: Any

    def load(self) -> Any:
        return self.target

    def sources(self) -> bytes:
        return self.label.encode()

    def __reduce__(self) -> tuple[Any, ...]:
        pickler = _Pickler(pickled := io.BytesIO())
        try:
            pickler.dump(self.target)
            return _PickledCode, (self.label, pickled.getvalue(), pickler.lines, list(sys.path))
        except Exception as error:  # an object is free to raise anything at being pickled
            raise InputError(f"{self.label}: cannot be sent to a worker process: {error}") from None


@dataclass(frozen=True, eq=False)
class _PickledCode(UserCode):
    """An `ObjectCode` as a worker gets it. Each run unpickles a copy of its own."""

    pickled: bytes
    lines: dict[str, list[str]]  # of the files or notebook cells that it was written in
    import_path: list[str]  # the sender's, for the modules that the object refers to

    def load(self) -> Any:
        sys.path += [folder for folder in self.import_path if folder not in sys.path]
        for file, lines in self.lines.items():
            linecache.cache[file] = 0, None, lines, file
        return guarded(lambda: cloudpickle.loads(self.pickled))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps the code's file names and lines, so that a worker's tracebacks can show them."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.lines: dict[str, list[str]] = {}

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, CodeType):
            return super().reducer_override(value)
        self.lines[value.co_filename] = linecache.getlines(value.co_filename)
        return marshal.loads, (marshal.dumps(value),)


def is_code_label(text: object) -> bool:
    return isinstance(text, str) and ("::" in text or text.lower().endswith(".py"))


def find_code(
    label: str,
    folder: Path,
    objects: Objects,
    options: Mapping[str, Any] | None = None,
    *,
    one_of_many: bool = False,
) -> UserCode:
    """Check what can be checked without running the code. `options` are those given to an agent's class.

    Among many files, such as a class's homework, a fault within one fails its own runs and holds up no other.
    """
    if label in objects:
        return ObjectCode(label, objects[label])
    where, _, name = label.partition("::")
    if _names_module(where, folder):
        return _find_module(where, name, folder)
    label, path = f"{where}::{name}", str((folder / where).absolute())
    try:
        code = FileCode(label, path, read_text(folder / where))
        code.check_name()
        code.check_options(options or {})
    except InputError as error:
        if not (one_of_many and name and is_file(path)):
            raise InputError(f"{where}: {error}") from None
        return FileCode(label, path, "", fault=f"{where}: {error}")
    return code


def _names_module(where: str, folder: Path) -> bool:
    is_dotted = all(part.isidentifier() for part in where.split("."))
    return is_dotted and not where.lower().endswith(".py") and not is_file(str(folder / where))


def _find_module(module: str, name: str, folder: Path) -> ModuleCode:
    package = module.partition(".")[0]
    if package == "__main__" or not (PathFinder.find_spec(package, [str(folder)]) or find_spec(package)):
        raise InputError(f"{module}: no such file or installed module; a file's name ends in .py")
    if not name:
        raise InputError(f"{module}: name the class or function too, as in {module}::MyAgent")
    return ModuleCode(f"{module}::{name}", str(folder.absolute()))


def _parse(source: str) -> list[ast.stmt]:
    """Nothing if the file is not valid Python. That is a crash like any other, which each run reports."""
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return []
