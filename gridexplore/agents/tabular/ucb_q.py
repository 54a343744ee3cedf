"""Q-learning with UCB (Jin, Allen-Zhu, Bubeck and Jordan 2018). On the n-th try of a pair at step h:

Q_h(s, a) ← Q_h(s, a) + α_n·(r + V_{h+1}(s′) + b/√n - Q_h(s, a)),    α_n = (H + 1)/(H + n)
V_h(s) = min(H, max_a Q_h(s, a)),    b = c·√(H³·ln(S·A·H·T/δ))
"""

import math
from typing import Annotated

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import greedy_choice, greedy_policy, largest
from gridexplore.agents.config import USUAL_DELTA, AgentConfig, Delta, Preset
from gridexplore.agents.protocol import Agent, Layers
from gridexplore.agents.tabular.bonuses import moss_log_term
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import compiled
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem

_SEVERAL = -1
_SHORTEST_OUTLOOK = 20  # steps; a steeper discount would change which action is best


def step_size(horizon: float, n: float) -> float:
    """α_n. It is far longer than 1/n, so that old targets are forgotten."""
    return (horizon + 1) / (horizon + n)


@compiled
class PrintedUcbQAgent:
    """`preset=textbook`, with a table for each step."""

    def __init__(self, problem: Problem, rng: Generator, c: float, delta: float) -> None:
        self.horizon, self.rng = problem.horizon, rng
        self.v_max = problem.horizon * max(1.0, problem.reward_range[1])
        self.n = np.zeros((problem.horizon, problem.states, problem.actions))
        self.q = np.full_like(self.n, self.v_max)
        confidence = math.log(self.n.size * problem.episodes / delta)
        self.b = c * problem.reward_width * math.sqrt(problem.horizon**3 * confidence)

    def begin_episode(self) -> None:
        pass

    def act(self, step: int, state: int) -> int:
        return greedy_choice(self.q[step, state], self.rng)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        entry, is_last = (step, state, action), terminated or step + 1 == self.horizon
        v_next = 0.0 if is_last else min(self.v_max, largest(self.q[step + 1, next_state]))
        self.n[entry] += 1
        target = reward + v_next + self.b / math.sqrt(self.n[entry])
        self.q[entry] += step_size(self.horizon, self.n[entry]) * (target - self.q[entry])

    def layers(self, step: int) -> Layers:
        n = self.n[step]
        return {"value": self.q[step], "bonus": self.b / np.sqrt(np.maximum(n, 1)), "count": n}

    def policy(self) -> Floats:
        """With a table for each step, what an episode learns cannot change its own later actions."""
        return greedy_policy(self.q)

    def recommend(self) -> Floats:
        return greedy_policy(np.where(self.n > 0, self.q, -np.inf))


@compiled
class UcbQAgent:
    """The default, with one table for all steps and a far smaller bonus.

    The long step α_n leaves Q so noisy that, with a small bonus, a run of bad luck could bury an action. So
    rewards and endings are plain means, and the long step is kept for V(s′), which alone goes out of date:

        Q = mean reward + γ·(share of tries that went on)·(running V(s′)) + w/(H·√n)

    Here w is c times the span of returns, and γ wears the first optimism down. The agent acts on
    Q + w·√(L/n)/4, with the L of bonuses.py.
    """

    def __init__(self, problem: Problem, rng: Generator, c: float) -> None:
        shape, self.horizon = (problem.states, problem.actions), float(problem.horizon)
        self.v_max = float(problem.return_ceiling().max())
        self.w = c * max(problem.reward_width, self.v_max - max(float(problem.return_floor()[0]), 0.0))
        self.gamma = 1 - 1 / max(problem.horizon, _SHORTEST_OUTLOOK)
        self.noisy_horizon = problem.horizon ** (2 / 3)  # a shorter step, for a pair whose s′ varies
        self.q, self.score = np.full((2, *shape), self.v_max)  # the score is as of the last visit
        self.n, self.n_went_on, self.mean_reward, self.v_next, self.estimate = np.zeros((5, *shape))
        self.next_state = np.zeros(shape, np.int64)  # where every try has led, or _SEVERAL
        self.episode, self.rng = 0, rng

    def begin_episode(self) -> None:
        self.episode += 1

    def act(self, step: int, state: int) -> int:
        score, n = self.score[state], self.n[state]
        for action in range(len(score)):
            score[action] = self.q[state, action]
            log_term = moss_log_term(self.episode, self.q.size, n[action])
            if log_term > 0:
                score[action] += 0.25 * self.w * math.sqrt(log_term / n[action])
        return greedy_choice(score, self.rng)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        pair = state, action
        self.n[pair] += 1
        n = self.n[pair]
        self.mean_reward[pair] += (reward - self.mean_reward[pair]) / n
        if not terminated:
            self.n_went_on[pair] += 1
            is_sure = self.n_went_on[pair] == 1 or self.next_state[pair] == next_state
            self.next_state[pair] = next_state if is_sure else _SEVERAL
            alpha = step_size(self.horizon if is_sure else self.noisy_horizon, self.n_went_on[pair])
            self.v_next[pair] += alpha * (min(self.v_max, largest(self.q[next_state])) - self.v_next[pair])
        self.estimate[pair] = (
            self.mean_reward[pair] + self.gamma * self.n_went_on[pair] / n * self.v_next[pair]
        )
        self.score[pair] = self.q[pair] = self.estimate[pair] + self.w / self.horizon / math.sqrt(n)

    def layers(self, step: int) -> Layers:
        bonus = self.score - self.estimate
        return {"value": self.score, "estimate": self.estimate, "bonus": bonus, "count": self.n}

    def recommend(self) -> Floats:
        return greedy_policy(np.where(self.n > 0, self.estimate, -np.inf))


class UcbQ(AgentConfig, frozen=True, kw_only=True):
    """Q-learning from optimistic values, with a bonus for little-tried actions and no model of the map."""

    c: Annotated[NonNegative, doc("Multiplies the bonus")] = 1.0
    delta: Annotated[Delta, doc("textbook: δ, the chance that a bound may fail")] = USUAL_DELTA
    preset: Preset = "default"

    def unused_options(self) -> dict[str, str]:
        return {} if self.preset == "textbook" else {"delta": "with preset=textbook"}

    def table_bytes(self, problem: Problem) -> int:
        return problem.states * problem.actions * (16 * problem.horizon if self.preset == "textbook" else 64)

    def build(self, problem: Problem, rng: Generator) -> Agent:
        if self.preset == "textbook":
            return PrintedUcbQAgent(problem, rng, self.c, self.delta)
        return UcbQAgent(problem, rng, self.c)
