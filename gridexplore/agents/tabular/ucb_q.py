"""Q-learning with UCB (Jin et al. 2018): Q moves by (H + 1)/(H + n) towards r + V(s′) + b/√n.

That is the printed form, with a table for each step and b = c·sqrt(H³·ln(S·A·H·T/δ)). Its long step forgets
stale values, but leaves Q so noisy that only a huge bonus keeps a run of bad luck from burying an action.
The default keeps one table, and spends the long step on V(s′) alone, since nothing else goes stale:

    Q = mean r + γ·(share of tries that went on)·(running V(s′)) + b/√n.

The discount γ wears its optimism down. It acts on Q + w·sqrt(L/n)/4, with L the pair's neglect.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import greedy_choice, greedy_policy, largest
from gridexplore.agents.config import ConfidentConfig
from gridexplore.agents.protocol import Agent, Layers
from gridexplore.agents.tabular.planner import neglect
from gridexplore.agents.tabular.planning import Values
from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.jit import jitable, method
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem

_SEVERAL = -1
_SHORTEST_OUTLOOK = 20  # steps; a steeper discount would change which action is best
_NEGLECT_WEIGHT = 0.25


@jitable
def _step_size(horizon: float, tries: float) -> float:
    return (horizon + 1) / (horizon + tries)


@jitable
def _estimate(mean_reward: Values, gamma: float, went_on: Values, tries: Values, ahead: Values) -> Values:
    return mean_reward + gamma * went_on / tries * ahead


class UcbQAgent(NamedTuple):
    q: Floats  # [state, action]
    score: Floats  # what it chooses by, as of the last visit
    tries: Floats
    mean_reward: Floats
    went_on: Floats  # how many tries did not end the episode
    ahead: Floats  # the running value of the states that these led to
    successor: Ints  # the state that they all led to, or _SEVERAL
    episode: Ints  # one number: how many have begun
    ceiling: float
    width: float  # w, the scale of the bonuses
    gamma: float
    horizon: float
    noisy_horizon: float  # stands in for the horizon in the step of a pair whose successor varies
    rng: Generator

    @method
    def begin_episode(self) -> None:
        self.episode[0] += 1

    @method
    def act(self, step: int, state: int) -> int:
        score, tries = self.score[state], self.tries[state]
        for action in range(len(score)):
            score[action] = self.q[state, action]
            neglected = neglect(self.episode[0], self.q.size, tries[action])
            if neglected > 0:
                score[action] += _NEGLECT_WEIGHT * self.width * math.sqrt(neglected / tries[action])
        return greedy_choice(score, self.rng)

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        pair = state, action
        self.tries[pair] += 1
        n = self.tries[pair]
        self.mean_reward[pair] += (reward - self.mean_reward[pair]) / n
        if not ended:
            self.went_on[pair] += 1
            is_sure = self.went_on[pair] == 1 or self.successor[pair] == next_state
            self.successor[pair] = next_state if is_sure else _SEVERAL
            size = _step_size(self.horizon if is_sure else self.noisy_horizon, self.went_on[pair])
            self.ahead[pair] += size * (min(self.ceiling, largest(self.q[next_state])) - self.ahead[pair])
        estimate = _estimate(self.mean_reward[pair], self.gamma, self.went_on[pair], n, self.ahead[pair])
        self.score[pair] = self.q[pair] = estimate + self.width / self.horizon / math.sqrt(n)

    def layers(self, step: int) -> Layers:
        estimate = _estimate(
            self.mean_reward, self.gamma, self.went_on, np.maximum(self.tries, 1), self.ahead
        )
        return {
            "value": self.score,
            "estimate": estimate,
            "bonus": self.score - estimate,
            "count": self.tries,
        }

    def recommend(self) -> Floats:
        return greedy_policy(np.where(self.tries > 0, self.layers(0)["estimate"], -np.inf))


class PrintedUcbQAgent(NamedTuple):
    q: Floats  # [step, state, action]
    tries: Floats
    ceiling: float
    bonus: float
    rng: Generator

    @method
    def begin_episode(self) -> None:
        pass

    @method
    def act(self, step: int, state: int) -> int:
        return greedy_choice(self.q[step, state], self.rng)

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        horizon, entry = len(self.q), (step, state, action)
        future = (
            0.0 if ended or step + 1 == horizon else min(self.ceiling, largest(self.q[step + 1, next_state]))
        )
        self.tries[entry] += 1
        target = reward + future + self.bonus / math.sqrt(self.tries[entry])
        self.q[entry] += _step_size(horizon, self.tries[entry]) * (target - self.q[entry])

    def layers(self, step: int) -> Layers:
        tries = self.tries[step]
        return {"value": self.q[step], "bonus": self.bonus / np.sqrt(np.maximum(tries, 1)), "count": tries}

    def policy(self) -> Floats:
        """With a table for each step, what an episode learns cannot change its own later actions."""
        return greedy_policy(self.q)

    def recommend(self) -> Floats:
        return greedy_policy(np.where(self.tries > 0, self.q, -np.inf))


class UcbQ(ConfidentConfig, frozen=True, kw_only=True):
    """Q-learning from optimistic values, with a bonus for little-tried actions and no model of the map."""

    c: Annotated[NonNegative, doc("Multiplies the bonus")] = 1.0

    def table_bytes(self, problem: Problem) -> int:
        return problem.states * problem.actions * (16 * problem.horizon if self.textbook else 56)

    def build(self, problem: Problem, rng: Generator) -> Agent:
        shape, horizon = (problem.states, problem.actions), problem.horizon
        if self.textbook:
            ceiling, tries = horizon * max(1.0, problem.reward_range[1]), np.zeros((horizon, *shape))
            confidence = math.log(tries.size * problem.episodes / self.delta)
            bonus = self.c * problem.reward_width * math.sqrt(horizon**3 * confidence)
            return PrintedUcbQAgent(tries + ceiling, tries, ceiling, bonus, rng)
        ceiling = float(problem.return_ceiling().max())
        q, score = np.full((2, *shape), ceiling)
        tries, mean_reward, went_on, ahead = np.zeros((4, *shape))
        return UcbQAgent(
            q,
            score,
            tries,
            mean_reward,
            went_on,
            ahead,
            successor=np.zeros(shape, np.int64),
            episode=np.zeros(1, np.int64),
            ceiling=ceiling,
            width=self.c * max(problem.reward_width, ceiling - max(float(problem.return_floor()[0]), 0.0)),
            gamma=1 - 1 / max(horizon, _SHORTEST_OUTLOOK),
            horizon=float(horizon),
            noisy_horizon=horizon ** (2 / 3),
            rng=rng,
        )
