"""Users' own agents. A wrapper holds each to the protocol, and turns whatever it raises into an AgentError."""

import contextlib
import dataclasses
import inspect
import operator
import reprlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from gridexplore.agents.config import AgentConfig
from gridexplore.agents.protocol import UNDECIDED, Layers
from gridexplore.agents.user.code import UserCode
from gridexplore.agents.user.crashes import CRASHES, crash_report, guarded
from gridexplore.agents.user.generators import GlobalGenerators
from gridexplore.errors import AgentError
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import compiled, is_compiled
from gridexplore.support.jit.failures import source_line
from gridexplore.support.seeding import seed_of, television_stream
from gridexplore.world.observations import Observations, Observer
from gridexplore.world.problem import Problem


class UserAgentConfig(AgentConfig, frozen=True, kw_only=True):
    code: UserCode
    options: dict[str, Any]

    def build_with(
        self, problem: Problem, rng: Generator, observations: Observations, device: str
    ) -> "UserAgent":
        generators = GlobalGenerators(seed_of(rng))
        observer = Observer(observations, television_stream(seed_of(rng)))
        with generators.in_use():
            agent_class = self.code.load()
            generators.reseed()  # a library may draw as it is imported, which happens for the first seed only
            given = dataclasses.replace(problem, observe=observer.observe)
            inner = guarded(lambda: agent_class(given, rng, **self.options))
        guarded(lambda: (inner.act, inner.learn))
        return _wrapper_for(inner)(inner, problem, observer, generators)


class UserAgent:
    """A KeyboardInterrupt inside the agent is held until the loop has stopped between two steps."""

    def __init__(
        self, inner: Any, problem: Problem, observer: Observer, generators: GlobalGenerators
    ) -> None:
        self.inner, self.actions = inner, problem.actions
        self._problem, self._observer, self._generators = problem, observer, generators
        self._interrupt: KeyboardInterrupt | None = None
        self._has_begun = False  # whether `begin_episode` has been called for the step that comes next

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """The run enters this around each stretch of steps."""
        with self._generators.in_use():
            yield
        interrupt, self._interrupt = self._interrupt, None
        if interrupt:
            raise interrupt

    def begin_episode(self) -> None:
        if self._interrupt or self._has_begun:
            return
        self._observer.state = None
        try:
            guarded(getattr(self.inner, "begin_episode", _do_nothing))
            self._has_begun = True
        except KeyboardInterrupt as interrupt:
            self._interrupt = interrupt

    def act(self, step: int, state: int) -> int:
        if self._interrupt:
            return UNDECIDED
        self._observer.state = state
        try:  # `guarded` would slow every step by a call
            answer = self.inner.act(step, state)
        except CRASHES as error:
            raise crash_report(error) from error
        except KeyboardInterrupt as interrupt:
            self._interrupt = interrupt
            return UNDECIDED
        try:
            if 0 <= (action := operator.index(answer)) < self.actions:
                return action
        except TypeError:
            pass
        raise self._illegal_action(step, state, answer)

    def _illegal_action(self, step: int, state: int, answer: object) -> AgentError:
        code = getattr(self.inner.act, "__code__", None)
        return AgentError(
            f"illegal action: act({step}, {state}) returned {_abridged(answer)}, "
            f"not a whole number from 0 to {self.actions - 1}" + (f"\n{source_line(code)}" if code else "")
        )

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self._has_begun, self._observer.state = False, next_state
        self._observer.television.follow(state, action, next_state)
        try:
            self.inner.learn(step, state, action, reward, next_state, terminated)
        except CRASHES as error:
            raise crash_report(error) from error
        except KeyboardInterrupt as interrupt:
            self._interrupt = interrupt

    def layers(self, step: int) -> Layers:
        """An agent may leave out the argument, and give arrays with the step as their first axis instead."""
        method: Any = getattr(self.inner, "layers", None)
        if not inspect.isroutine(method):  # a network may keep its own layers under this name
            return {}
        arguments = [step] if inspect.signature(method).parameters else []
        layers = self._look(lambda: {str(k): np.array(v, np.float64) for k, v in method(*arguments).items()})
        return {name: self._at_step(name, layer, step) for name, layer in layers.items()}

    def _at_step(self, name: str, layer: Floats, step: int) -> Floats:
        problem = self._problem
        shapes = (problem.states,), (problem.states, problem.actions)
        if layer.shape in shapes:
            return layer
        if layer.shape[1:] in shapes and len(layer) - problem.horizon in (0, 1):  # tables often end in zeros
            return np.array(layer[step])
        raise AgentError(
            f"layer {_abridged(name)} has shape {layer.shape}, not {shapes[0]} or {shapes[1]}, "
            "nor that for each step"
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
        chances, problem = self._look(lambda: np.asarray(method())), self._problem
        shape = problem.horizon, problem.states, problem.actions
        if chances.shape not in (shape, shape[1:]) or chances.dtype.kind not in "fiub":
            return None
        is_policy = chances.min() >= 0 and np.allclose(chances.sum(-1), 1)
        return chances.astype(np.float64) if is_policy else None

    def _look(self, call: Callable[[], Any]) -> Any:
        """Looking at an agent must not change its run, even if the method draws random numbers."""
        with self._generators.in_use(keeps_draws=False):
            return guarded(call)


class _IllegalActionError(AgentError):
    """Compiled code cannot word the message."""


@compiled
class CompiledUserAgent(UserAgent):
    last_step = last_state = last_answer = 0  # of an illegal action

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        try:
            with self._generators.in_use():
                yield
        except _IllegalActionError:
            raise self._illegal_action(self.last_step, self.last_state, self.last_answer) from None

    def begin_episode(self) -> None:
        self.inner.begin_episode()

    def act(self, step: int, state: int) -> int:
        action = self.inner.act(step, state) | 0  # this compiles only for whole numbers
        if not 0 <= action < self.actions:
            self.last_step, self.last_state, self.last_answer = step, state, action
            raise _IllegalActionError
        return int(action)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.inner.learn(step, state, action, reward, next_state, terminated)


class _CompiledWithoutBeginning(CompiledUserAgent):
    def begin_episode(self) -> None:
        pass


def _wrapper_for(inner: object) -> type[UserAgent]:
    if not is_compiled(inner):
        return UserAgent
    if isinstance(inner, tuple) or any(vars(base).get("__slots__") for base in type(inner).__mro__):
        name = type(inner).__name__
        raise AgentError(
            f"cannot be compiled: {name} must be an ordinary class, and not a tuple or have __slots__"
        )
    return CompiledUserAgent if hasattr(inner, "begin_episode") else _CompiledWithoutBeginning


def _do_nothing() -> None:
    pass


def _abridged(value: object) -> str:
    try:
        return " ".join(reprlib.repr(value).split())
    except ValueError:  # Python refuses to print a whole number of thousands of digits
        return "a huge number"
