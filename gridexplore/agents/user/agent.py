"""Users' own agents, held to the rules."""

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from gridexplore.agents.config import AgentConfig
from gridexplore.agents.protocol import Layers
from gridexplore.agents.user.code import UserCode
from gridexplore.agents.user.crashes import CRASHES, crash_report, guarded
from gridexplore.errors import AgentError
from gridexplore.support.arrays import Floats
from gridexplore.world.problem import Problem


class UserAgentConfig(AgentConfig, frozen=True, kw_only=True):
    code: UserCode
    options: dict[str, Any]

    def build(self, problem: Problem, rng: Generator) -> "UserAgent":
        return UserAgent(lambda: self.code.load()(problem, rng, **self.options), problem)


class UserAgent:
    """Holds a user's agent to the rules, and turns whatever it raises into an AgentError."""

    def __init__(self, make: Callable[[], Any], problem: Problem) -> None:
        self._problem = problem
        self.inner = guarded(make)
        self._act, self._learn = guarded(lambda: (self.inner.act, self.inner.learn))
        self._begin_episode = getattr(self.inner, "begin_episode", None)
        self._actions = problem.actions

    def begin_episode(self) -> None:
        if self._begin_episode:
            guarded(self._begin_episode)

    def act(self, step: int, state: int) -> int:
        try:  # `guarded` would slow every step by a call
            answer = self._act(step, state)
        except CRASHES as error:
            raise crash_report(error) from error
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
        except CRASHES as error:
            raise crash_report(error) from error

    def layers(self, step: int) -> Layers:
        if not hasattr(self.inner, "layers"):
            return {}
        layers: Layers = guarded(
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
        chances, problem = guarded(lambda: np.asarray(method())), self._problem
        shape = problem.horizon, problem.states, problem.actions
        if chances.shape not in (shape, shape[1:]) or chances.dtype.kind not in "fiub":
            return None
        return chances.astype(np.float64) if chances.min() >= 0 and np.allclose(chances.sum(-1), 1) else None


def _defined_at(function: Any) -> str:
    code = getattr(function, "__code__", None)
    return f'\n  File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}' if code else ""
