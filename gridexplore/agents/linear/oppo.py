"""OPPO (Cai, Yang, Jin and Wang 2020): evaluate the policy π optimistically, then shift it towards Q.

Before each episode, from the last step h to the first:

    Q_h(s, a) = r̂ + P̂·V_{h+1} + b,    V_h(s) = Σ_a π_h(a | s)·Q_h(s, a)
    π_h(a | s) ∝ π_h(a | s)·exp(α·Q_h(s, a))

Q is LSVI-UCB's. The theory's α is far too small to learn with, so only `preset=textbook` uses it.
"""

import math
from typing import Annotated

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import largest, weighted_choice
from gridexplore.agents.linear.lsvi_ucb import LsviUcb
from gridexplore.agents.linear.ridge import dot
from gridexplore.agents.protocol import Layers
from gridexplore.agents.tabular.planner import Planner
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import compiled
from gridexplore.support.options import Positive, doc
from gridexplore.world.problem import Problem

# No action's weight falls below e⁻²⁰ of the best's, so one that turns out well can come back.
_LOWEST_LOGIT = -20.0


@compiled
class OppoAgent:
    def __init__(self, problem: Problem, rng: Generator, critic: Planner, alpha: float) -> None:
        self.critic, self.alpha, self.rng = critic, alpha, rng
        self.logits = np.zeros((problem.horizon, problem.states, problem.actions))  # ln π, but for a constant
        self.pi = np.full_like(self.logits, 1 / problem.actions)

    def begin_episode(self) -> None:
        critic = self.critic
        critic.episode += 1
        critic.prepare_plan(critic.model)
        for h in range(critic.horizon - 1, -1, -1):
            critic.update_q(critic.model, h)
            for state in range(critic.states):
                q, pi = critic.q[h, state :: critic.states], self.pi[h, state]
                critic.v[h, state] = dot(pi, q)
                mirror_step(self.logits[h, state], q, self.alpha, pi)

    def act(self, step: int, state: int) -> int:
        return weighted_choice(self.pi[step, state], self.rng)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.critic.learn(step, state, action, reward, next_state, terminated)

    def layers(self, step: int) -> Layers:
        return self.critic.layers(step) | {"policy": self.pi[step]}

    def policy(self) -> Floats:
        return self.pi

    def recommend(self) -> Floats:
        return self.critic.recommend()


def mirror_step(logits: Floats, q: Floats, alpha: float, pi: Floats) -> None:
    """π ∝ π·exp(α·Q), for one state."""
    for action in range(len(q)):
        logits[action] += alpha * q[action]
    top, total = largest(logits), 0.0
    for action in range(len(q)):
        logits[action] = max(logits[action] - top, _LOWEST_LOGIT)
        pi[action] = math.exp(logits[action])
        total += pi[action]
    for action in range(len(q)):
        pi[action] /= total


def printed_alpha(problem: Problem) -> float:
    """α = √(2·ln A / (T·H²))."""
    return math.sqrt(2 * math.log(problem.actions) / problem.episodes) / problem.horizon


def default_alpha(problem: Problem) -> float:
    return 20 / (abs(float(problem.return_ceiling()[0])) or problem.reward_width)


class Oppo(LsviUcb, frozen=True, kw_only=True):
    """Shifts a random policy towards the actions that an optimistic evaluation of it favours."""

    alpha: Annotated[Positive | None, doc("α, the policy's step; 20 over the highest return")] = None

    def table_bytes(self, problem: Problem) -> int:
        return super().table_bytes(problem) + 16 * problem.horizon * problem.states * problem.actions

    def build(self, problem: Problem, rng: Generator) -> OppoAgent:  # type: ignore[override]
        usual_alpha = printed_alpha if self.preset == "textbook" else default_alpha
        return OppoAgent(problem, rng, super().build(problem, rng), self.alpha or usual_alpha(problem))
