"""What bandit agents share: a table of arms, and pulling the one with the highest estimate plus bonus."""

import math
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import greedy_choice, greedy_policy
from gridexplore.agents.config import AgentConfig
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats, Indices
from gridexplore.support.jit import jitable, method
from gridexplore.world.problem import Problem

Own = TypeVar("Own")


class ArmsAgent(NamedTuple, Generic[Own]):
    """A method is a subclass with its own `score_arms`, and whatever else it needs in `own`."""

    tries: Floats  # [context, arm]
    doubt: Floats  # [context, arm]: 1/√n, counting any prior tries
    estimate: Floats  # [context, arm]
    score: Floats  # [context, arm], as of the last choice in that context
    pulls: Floats  # [context]
    latest: Indices  # [context], the arm last chosen
    prior_tries: float  # what the first estimate is worth
    rng: Generator
    own: Own

    @classmethod
    def blank(
        cls, problem: Problem, rng: Generator, own: Own, estimate: float = 0.0, prior_tries: float = 0.0
    ) -> Self:
        tries, doubt, estimates, score = np.zeros((4, problem.states, problem.actions))
        doubt[:], estimates[:], score[:] = prior_tries**-0.5 if prior_tries else np.inf, estimate, estimate
        pulls, latest = np.zeros(problem.states), np.zeros(problem.states, np.uint32)
        return cls(tries, doubt, estimates, score, pulls, latest, float(prior_tries), rng, own)

    @method
    def begin_episode(self) -> None:
        pass

    @method
    def score_arms(self, context: int) -> None:
        raise NotImplementedError

    @method
    def act(self, step: int, state: int) -> int:
        self.score_arms(state)
        # Usually the last arm is still alone in the lead, and checking that is much quicker than a search.
        score, contenders = self.score[state], 0
        lead = score[self.latest[state]]
        for arm in range(len(score)):
            contenders += score[arm] >= lead
        if contenders > 1:
            self.latest[state] = greedy_choice(score, self.rng)
        return int(self.latest[state])

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        average_in(self, state, action, reward)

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
def average_in(agent: ArmsAgent[Own], context: int, arm: int, reward: float, tries: float = 1.0) -> None:
    """Add a pull to an arm's mean, or with `tries` at -1 take it out again."""
    agent.pulls[context] += tries > 0
    agent.tries[context, arm] += tries
    weight = agent.tries[context, arm] + agent.prior_tries
    agent.doubt[context, arm] = 1 / math.sqrt(weight) if weight else math.inf
    if weight:
        agent.estimate[context, arm] += tries * (reward - agent.estimate[context, arm]) / weight


@jitable
def score_by_count(agent: ArmsAgent[Own], context: int, scale: float) -> None:
    """Score each arm as estimate + scale/√n, which is infinite while n is 0."""
    score, estimate, doubt, scale = (
        agent.score[context],
        agent.estimate[context],
        agent.doubt[context],
        max(scale, 1e-300),
    )
    for arm in range(len(score)):
        score[arm] = estimate[arm] + scale * doubt[arm]


class Support(NamedTuple):
    """Of bounded rewards."""

    low: float
    width: float


def bandit_unsupported_reason(problem: Problem) -> str | None:
    if problem.horizon > 1:
        return f"it is for bandits, and this level's episodes last up to {problem.horizon} steps"
    return None


class BanditConfig(AgentConfig, frozen=True, kw_only=True):
    def unsupported_reason(self, problem: Problem) -> str | None:
        return bandit_unsupported_reason(problem)


class BoundedBanditConfig(AgentConfig, frozen=True, kw_only=True):
    def unsupported_reason(self, problem: Problem) -> str | None:
        unbounded = None if problem.reward_support else "it needs bounded rewards, and these are Gaussian"
        return bandit_unsupported_reason(problem) or unbounded
