"""OPPO (Cai, Yang, Jin and Wang 2020): play π, evaluate it optimistically, then set π ∝ π·exp(α·Q).

The model and the bonus are LSVI-UCB's. The theory's α, sqrt(2·ln A / (T·H²)), is far too small to learn
with, so only the textbook preset uses it.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import largest, weighted_choice
from gridexplore.agents.linear.lsvi_ucb import LsviUcb
from gridexplore.agents.protocol import Layers
from gridexplore.agents.tabular.planner import Planner
from gridexplore.agents.tabular.planning import state_q
from gridexplore.agents.tabular.ucb_vi import Optimism, UcbVi, set_bonuses
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import jitable, method
from gridexplore.support.options import Positive, doc
from gridexplore.world.problem import Problem

# No action's weight falls below e⁻²⁰ of the best's, so one that turns out well can come back.
_LOWEST_LOGIT = -20.0


class Mirror(NamedTuple):
    optimism: Optimism
    logits: Floats  # [step, pair]
    alpha: float


@jitable
def mirror_step(logits: Floats, q: Floats, alpha: float, chances: Floats) -> None:
    """One state's π ∝ π·exp(α·Q), kept in logs."""
    for action in range(len(q)):
        logits[action] += alpha * q[action]
    top, total = largest(logits), 0.0
    for action in range(len(q)):
        logits[action] = max(logits[action] - top, _LOWEST_LOGIT)
        chances[action] = math.exp(logits[action])
        total += chances[action]
    for action in range(len(q)):
        chances[action] /= total


class OppoAgent(Planner[Mirror]):
    @method
    def begin_episode(self) -> None:
        self.episode[0] += 1
        plan, states = self.plan, self.states
        set_bonuses(plan, self.model, self.episode[0], self.own.optimism)
        self.model.solve(plan, 0)
        for step in range(len(plan.mean)):
            logits, chances = self.own.logits[step], plan.followed[step]
            for state in range(states):
                state_q(plan, step, state, self.q)
                mirror_step(logits[state::states], self.q, self.own.alpha, chances[state::states])

    @method
    def act(self, step: int, state: int) -> int:
        return weighted_choice(self.plan.followed[step, state :: self.states], self.rng)

    def layers(self, step: int) -> Layers:
        return super().layers(step) | {"policy": self.by_state(self.plan.followed[step])}

    def policy(self) -> Floats:
        return self.by_state(self.plan.followed)


class LinearOppoAgent(OppoAgent):
    """A class of its own, as each class is compiled for one type of model."""


class Oppo(UcbVi, frozen=True, kw_only=True):
    """Shifts a random policy towards the actions that an optimistic evaluation of it favours."""

    alpha: Annotated[Positive | None, doc("α, the policy's step; 20 over the highest return")] = None

    def _evaluator(self) -> LsviUcb:
        return LsviUcb(c=self.c, delta=self.delta, preset=self.preset)

    def table_bytes(self, problem: Problem) -> int:
        return (
            self._evaluator().table_bytes(problem) + 16 * problem.horizon * problem.states * problem.actions
        )

    def build(self, problem: Problem, rng: Generator) -> OppoAgent:  # type: ignore[override]
        model, plan, episode, states, q, _, optimism = self._evaluator().build(problem, rng)
        if self.textbook:
            usual = math.sqrt(2 * math.log(problem.actions) / problem.episodes) / problem.horizon
        else:
            usual = 20 / (abs(float(plan.ceiling[0])) or problem.reward_width)
        plan = plan._replace(followed=np.full_like(plan.mean, 1 / problem.actions))
        mirror = Mirror(optimism, np.zeros_like(plan.mean), self.alpha or usual)
        agent = OppoAgent if problem.features is None else LinearOppoAgent
        return agent(model, plan, episode, states, q, rng, mirror)
