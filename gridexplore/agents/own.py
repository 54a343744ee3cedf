"""Users' own agents, named `FILE.py::Class`. The file is trusted code, and runs with the user's rights."""

import ast
import inspect
import linecache
import operator
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.random import Generator

from gridexplore.agents.neighbours import import_from, imported_sources
from gridexplore.agents.protocol import Layers
from gridexplore.agents.recipe import Recipe
from gridexplore.arrays import Floats
from gridexplore.errors import AgentError, InputError, suggest
from gridexplore.files import is_file
from gridexplore.textfiles import read_text
from gridexplore.world.problem import Problem

_PACKAGE = str(Path(__file__).parents[1])
_CRASHES = (Exception, SystemExit)


class OwnRecipe(Recipe, frozen=True, kw_only=True):
    """It carries the file's text, so that a worker elsewhere needs no copy of it."""

    path: str
    source: str
    class_name: str
    options: dict[str, Any]
    fault: str = ""  # in the file, for each run to report

    def build(self, problem: Problem, rng: Generator) -> "OwnAgent":
        if self.fault:
            raise AgentError(self.fault)
        return OwnAgent(lambda: self._load_class()(problem, rng, **self.options), problem)

    def all_code(self) -> bytes:
        """The file, and the modules beside it that it imports."""
        return b"\0".join([self.source.encode(), *imported_sources(self.source, Path(self.path).parent)])

    def _load_class(self) -> Any:
        """Run the file afresh, so that no run can leave anything in its globals for the next."""
        module = ModuleType("gridexplore_own_agent")
        module.__file__, sys.modules[module.__name__] = self.path, module
        import_from(Path(self.path).parent)
        linecache.cache[self.path] = (
            len(self.source),
            None,
            self.source.splitlines(keepends=True),
            self.path,
        )
        exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
        return getattr(module, self.class_name)


class ClassRecipe(Recipe, frozen=True, kw_only=True):
    """An agent's class from the running program, such as a notebook."""

    agent_class: Callable[..., Any]

    def build(self, problem: Problem, rng: Generator) -> "OwnAgent":
        return OwnAgent(lambda: self.agent_class(problem, rng), problem)


class OwnAgent:
    """Holds a user's agent to the rules, and turns whatever it raises into an AgentError."""

    def __init__(self, make: Callable[[], Any], problem: Problem) -> None:
        self._problem = problem
        self.inner = _guarded(make)
        self._act, self._learn = _guarded(lambda: (self.inner.act, self.inner.learn))
        self._begin_episode = getattr(self.inner, "begin_episode", None)
        self._actions = problem.actions

    def begin_episode(self) -> None:
        if self._begin_episode:
            _guarded(self._begin_episode)

    def act(self, step: int, state: int) -> int:
        try:  # `_guarded` would slow every step by a call
            answer = self._act(step, state)
        except _CRASHES as error:
            raise _crash(error) from error
        try:
            if 0 <= (action := operator.index(answer)) < self._actions:
                return action
        except TypeError:
            pass
        raise AgentError(
            f"illegal action: act({step}, {state}) returned {answer!r}, "
            f"not a whole number from 0 to {self._actions - 1}{_defined_at(self._act)}"
        )

    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        try:
            self._learn(step, state, action, reward, next_state, ended)
        except _CRASHES as error:
            raise _crash(error) from error

    def layers(self, step: int) -> Layers:
        if not hasattr(self.inner, "layers"):
            return {}
        layers: Layers = _guarded(
            lambda: {str(k): np.array(v, np.float64) for k, v in self.inner.layers().items()}
        )
        return {name: self._at_step(name, layer, step) for name, layer in layers.items()}

    def _at_step(self, name: str, layer: Floats, step: int) -> Floats:
        problem = self._problem
        shapes = (problem.states,), (problem.states, problem.actions)
        if layer.shape in shapes:
            return layer
        if layer.shape[1:] in shapes and len(layer) - problem.horizon in (0, 1):  # tables often end in zeros
            return np.array(layer[step])
        raise AgentError(
            f"layer {name!r} has shape {layer.shape}, not {shapes[0]} or {shapes[1]}, nor that for each step"
        )

    def policy(self) -> Floats | None:
        return self._chances("policy")

    def recommend(self) -> Floats | None:
        return self._chances("recommend")

    def _chances(self, name: str) -> Floats | None:
        """An optional method's policy. Users give these names to other things too, which are passed over."""
        method = getattr(self.inner, name, None)
        if not inspect.ismethod(method) or inspect.signature(method).parameters:
            return None
        chances, problem = _guarded(lambda: np.asarray(method())), self._problem
        shape = problem.horizon, problem.states, problem.actions
        if chances.shape not in (shape, shape[1:]) or chances.dtype.kind not in "fiub":
            return None
        return chances.astype(np.float64) if chances.min() >= 0 and np.allclose(chances.sum(-1), 1) else None


def read_own_agent(name: str, options: dict[str, Any], folder: Path, one_of_many: bool) -> OwnRecipe:
    """Check what can be checked without running the file.

    Among many files, such as a class's homework, a fault within one fails its own runs and holds up no other.
    """
    file, _, class_name = name.partition("::")
    source = fault = ""
    try:
        source = read_text(folder / file)
        _check_class(source, file, class_name, options)
    except InputError as error:
        fault = f"{file}: {error}"
        if not (one_of_many and class_name and is_file(str(folder / file))):
            raise InputError(fault) from None
    path = str((folder / file).absolute())
    return OwnRecipe(path=path, source=source, class_name=class_name, options=options, fault=fault)


def _check_class(source: str, file: str, class_name: str, options: dict[str, Any]) -> None:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return  # a crash like any other, which each run reports
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    if not class_name:
        raise InputError(f"name the class too, as in {file}::{next(iter(classes), 'MyAgent')}")
    if class_name in classes:
        _check_options(classes[class_name], options)
    elif not any(
        class_name in (getattr(n, "id", 0), getattr(n, "name", 0), getattr(n, "asname", 0))
        for n in ast.walk(tree)
    ):
        raise InputError(f"no class {class_name!r}; {suggest(class_name, classes)}")


def _check_options(definition: ast.ClassDef, options: dict[str, Any]) -> None:
    for node in definition.body:
        if isinstance(node, ast.FunctionDef) and node.name == "__init__" and not node.args.kwarg:
            known = [argument.arg for argument in node.args.args[3:] + node.args.kwonlyargs]
            for option in options:
                if option not in known:
                    raise InputError(f"{definition.name} has no option {option!r}; {suggest(option, known)}")


def _guarded(call: Callable[[], Any]) -> Any:
    try:
        return call()
    except _CRASHES as error:
        raise _crash(error) from error


def _crash(error: BaseException) -> AgentError:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_PACKAGE)]
    return AgentError("crashed\n" + "".join(report.format()).rstrip())


def _defined_at(function: Any) -> str:
    code = getattr(function, "__code__", None)
    return f'\n  File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}' if code else ""
