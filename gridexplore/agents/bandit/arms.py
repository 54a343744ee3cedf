"""What bandit agents share: a table of arms, and pulling the one with the highest estimate plus bonus."""

from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import greedy_choice, greedy_policy
from gridexplore.agents.protocol import Layers
from gridexplore.agents.recipe import Recipe
from gridexplore.arrays import Floats
from gridexplore.jit import jitable, method
from gridexplore.world.problem import Problem

Own = TypeVar("Own")


class ArmsAgent(NamedTuple, Generic[Own]):
    """A method is a subclass with its own `score_arms`, and whatever else it needs in `own`."""

    tries: Floats  # [context, arm]
    estimate: Floats  # [context, arm]
    score: Floats  # [context, arm], as of the last choice in that context
    pulls: Floats  # [context]
    rng: Generator
    own: Own

    @classmethod
    def blank(cls, problem: Problem, rng: Generator, own: Own, estimate: float = 0.0) -> Self:
        shape = problem.states, problem.actions
        estimates = np.full(shape, estimate, np.float64)
        return cls(np.zeros(shape), estimates, estimates.copy(), np.zeros(problem.states), rng, own)

    @method
    def begin_episode(self) -> None:
        pass

    @method
    def score_arms(self, context: int) -> None:
        raise NotImplementedError

    @method
    def act(self, step: int, state: int) -> int:
        self.score_arms(state)
        return greedy_choice(self.score[state], self.rng)

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        average_in(self, state, action, reward, 0.0)

    def layers(self, step: int) -> Layers:
        bonus = np.maximum(self.score - self.estimate, 0)
        return self.common_layers() | {"bonus": bonus, "uncertainty": bonus}

    def common_layers(self) -> Layers:
        return {"value": self.score, "estimate": self.estimate, "count": self.tries}

    def sampling_layers(self, deviation: Floats) -> Layers:
        return self.common_layers() | {"noise": self.score - self.estimate, "uncertainty": deviation}

    def policy(self) -> Floats:
        return greedy_policy(self.score)

    def recommend(self) -> Floats:
        return greedy_policy(np.where(self.tries > 0, self.estimate, -np.inf))


@jitable
def average_in(agent: ArmsAgent[Own], context: int, arm: int, reward: float, prior_tries: float) -> None:
    """Count a pull, and keep the estimate the mean of the rewards and `prior_tries` of the first estimate."""
    agent.pulls[context] += 1
    agent.tries[context, arm] += 1
    weight = agent.tries[context, arm] + prior_tries
    agent.estimate[context, arm] += (reward - agent.estimate[context, arm]) / weight


@jitable
def score_by_count(agent: ArmsAgent[Own], context: int, scale: float, prior_tries: float) -> None:
    """Score each arm as estimate + scale / √n, which is infinite while n is 0."""
    for arm in range(agent.score.shape[1]):
        tries = agent.tries[context, arm] + prior_tries
        agent.score[context, arm] = agent.estimate[context, arm] + scale / np.sqrt(tries) if tries else np.inf


def bandit_objection(problem: Problem) -> str | None:
    if problem.horizon > 1:
        return f"it is for bandits, and this level's episodes last up to {problem.horizon} steps"
    return None


class BanditRecipe(Recipe, frozen=True, kw_only=True):
    def objection(self, problem: Problem) -> str | None:
        return bandit_objection(problem)


class BoundedBanditRecipe(Recipe, frozen=True, kw_only=True):
    def objection(self, problem: Problem) -> str | None:
        unbounded = None if problem.reward_support else "it needs bounded rewards, and these are Gaussian"
        return bandit_objection(problem) or unbounded
