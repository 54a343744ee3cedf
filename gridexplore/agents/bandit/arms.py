"""What bandit agents share: a count and a mean for each arm, and pulling the arm with the highest score."""

import functools
import math

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import greedy_choice, greedy_policy
from gridexplore.agents.config import AgentConfig
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import compiled
from gridexplore.world.problem import Problem


@compiled
class BanditAgent:
    """A method is a subclass with its own `score_arms`. Tables are [context, arm]."""

    def __init__(
        self, problem: Problem, rng: Generator, initial: float = 0.0, prior_count: float = 0.0
    ) -> None:
        """Each mean starts at `initial`, which counts as much as `prior_count` pulls."""
        shape = problem.states, problem.actions
        self.arms, self.prior_count, self.rng = problem.actions, float(prior_count), rng
        self.t = np.zeros(problem.states)  # pulls in each context
        self.n = np.zeros(shape)
        self.mean = np.full(shape, float(initial))
        self.inverse_root_n = np.full(shape, prior_count**-0.5 if prior_count else np.inf)  # with the prior
        self.score = self.mean.copy()  # as of the last choice in that context
        self.last_arm = np.zeros(problem.states, np.uint32)

    def begin_episode(self) -> None:
        pass

    def score_arms(self, context: int) -> None:
        raise NotImplementedError

    def act(self, step: int, state: int) -> int:
        self.score_arms(state)
        # Usually the last arm is still alone in the lead, and checking that is much quicker than a search.
        score, contenders = self.score[state], 0
        lead = score[self.last_arm[state]]
        for arm in range(len(score)):
            contenders += score[arm] >= lead
        if contenders > 1:
            self.last_arm[state] = greedy_choice(score, self.rng)
        return int(self.last_arm[state])

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.update_mean(state, action, reward, 1.0)

    def update_mean(self, context: int, arm: int, reward: float, pulls: float) -> None:
        """Add a pull to an arm's mean, or with `pulls` at -1 take it out again."""
        self.t[context] += pulls > 0
        self.n[context, arm] += pulls
        n = self.n[context, arm] + self.prior_count
        self.inverse_root_n[context, arm] = 1 / math.sqrt(n) if n else math.inf
        if n:
            self.mean[context, arm] += pulls * (reward - self.mean[context, arm]) / n

    def score_by_count(self, context: int, scale: float) -> None:
        """score = mean + scale/√n, which is infinite while n is 0."""
        score, mean, inverse_root_n = self.score[context], self.mean[context], self.inverse_root_n[context]
        scale = max(scale, 1e-300)
        for arm in range(len(score)):
            score[arm] = mean[arm] + scale * inverse_root_n[arm]

    def layers(self, step: int) -> Layers:
        bonus = np.maximum(self.score - self.mean, 0)
        return self.common_layers() | {"bonus": bonus, "uncertainty": bonus}

    def common_layers(self) -> Layers:
        return {"value": self.score, "estimate": self.mean, "count": self.n}

    def sampling_layers(self, deviation: Floats) -> Layers:
        return self.common_layers() | {"noise": self.score - self.mean, "uncertainty": deviation}

    def policy(self) -> Floats:
        return greedy_policy(self.score)

    def recommend(self) -> Floats:
        return greedy_policy(np.where(self.n > 0, self.mean, -np.inf))


def root_log(t: int, table: Floats) -> float:
    """√(ln t). Looking it up in `root_log_table` saves a tenth of a pull's time."""
    return table[max(t, 0)] if t < len(table) else math.sqrt(math.log(max(t, 1)))


@functools.cache
def root_log_table() -> Floats:
    no_table = np.zeros(0)
    return np.array([root_log(t, no_table) for t in range(2**16)])


def nearest_to_zero(problem: Problem) -> float:
    """The possible mean that is nearest to 0."""
    low, high = problem.reward_range
    return min(max(0.0, low), high)


def not_a_bandit(problem: Problem) -> str | None:
    if problem.horizon > 1:
        return f"it is for bandits, and this level's episodes last up to {problem.horizon} steps"
    return None


class BanditConfig(AgentConfig, frozen=True, kw_only=True):
    def unsupported_reason(self, problem: Problem) -> str | None:
        return not_a_bandit(problem)


class BoundedBanditConfig(AgentConfig, frozen=True, kw_only=True):
    def unsupported_reason(self, problem: Problem) -> str | None:
        unbounded = None if problem.reward_support else "it needs bounded rewards, and these are Gaussian"
        return not_a_bandit(problem) or unbounded
