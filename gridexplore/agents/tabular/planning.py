"""The backward pass that every planner shares.

From the last step to the first, a model gives each pair's mean and variance of r + V′, and

    Q = mean + pull·(hope - mean) + spread·√variance + offset,    clipped to [floor, ceiling],

where hope is the best reward followed by the best state. A method is its choice of pull, spread and offset.
Pairs are numbered action·S + state, so that each loop runs over neighbouring memory.
A stage is a step if the model keeps steps apart, and otherwise always 0.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from gridexplore.agents.choosing import largest
from gridexplore.arrays import Floats
from gridexplore.jit import jitable
from gridexplore.world.problem import Problem

# With time to spare every action ties, and the agent would dawdle. A discount that costs this share of
# the value over a whole episode makes it prefer the sooner, and is too slight to bias slippery levels.
_IMPATIENCE = 0.005


class Plan(NamedTuple):
    pull: Floats  # [stage, pair]
    spread: Floats
    offset: Floats
    mean: Floats  # [step, pair]
    variance: Floats  # [pair], of the step in hand
    q: Floats  # [step, pair]
    v: Floats  # [step + 1, state + 1]; the extra state is the ending, which is worth 0
    followed: Floats  # [step, pair]: the policy to evaluate, or empty to take the best action
    floor: Floats  # [step]
    ceiling: Floats
    best_ongoing: float  # the most that a step pays, if the episode goes on
    best_ending: float  # and if it ends
    discount: float


class Model(Protocol):
    @property
    def tries(self) -> Floats:
        """[stage, pair]: how many steps each estimate rests on."""

    def record(self, stage: int, pair: int, reward: float, successor: int) -> None: ...

    def randomness(self) -> float:
        """From 0 to 1, the share of pairs that have not always done the same thing."""

    def expect(self, stage: int, future: Floats, discount: float, mean: Floats, variance: Floats) -> None:
        """Fill in each pair's mean and variance of reward + discount·future[successor]."""

    def solve(self, plan: Plan, first_step: int) -> None:
        """`backward_pass`, compiled for this kind of model."""


def blank_plan(problem: Problem, textbook: bool) -> Plan:
    horizon, pairs = problem.horizon, problem.states * problem.actions
    if textbook:
        steps_left, (low, high) = np.arange(horizon, 0, -1.0), problem.reward_range
        floor, ceiling, discount = min(low, 0.0) * steps_left, max(high, 1.0) * steps_left, 1.0
    else:
        floor, ceiling, discount = problem.return_floor(), problem.return_ceiling(), 1 - _IMPATIENCE / horizon
    ongoing, ending, pickups, *_ = problem.bounds
    best = ongoing[1] + pickups, ending[1] if ending else -math.inf
    pull, spread, offset = np.zeros((3, horizon if textbook else 1, pairs))
    mean, q = np.zeros((2, horizon, pairs))
    v = np.zeros((horizon + 1, problem.states + 1))
    return Plan(
        pull,
        spread,
        offset,
        mean,
        np.zeros(pairs),
        q,
        v,
        np.zeros((0, pairs)),
        floor,
        ceiling,
        *best,
        discount,
    )


def backward_pass(plan: Plan, model: Model, first_step: int) -> None:
    for step in range(len(plan.q) - 1, first_step - 1, -1):
        stage = min(step, len(plan.pull) - 1)
        model.expect(stage, plan.v[step + 1], plan.discount, plan.mean[step], plan.variance)
        _action_values(plan, step, stage)
        _state_values(plan, step)


@jitable
def _action_values(plan: Plan, step: int, stage: int) -> None:
    floor, ceiling = plan.floor[step], plan.ceiling[step]
    pull, spread, offset = plan.pull[stage], plan.spread[stage], plan.offset[stage]
    mean, q = plan.mean[step], plan.q[step]
    hope = min(ceiling, max(plan.best_ending, plan.best_ongoing + largest(plan.v[step + 1, :-1])))
    for pair in range(len(q)):
        # In this form a pull of 1 gives the hope to the last bit, so untried pairs tie.
        value = (1 - pull[pair]) * mean[pair] + pull[pair] * hope + offset[pair]
        value += spread[pair] * math.sqrt(max(plan.variance[pair], 0.0))
        q[pair] = min(max(value, floor), ceiling)


@jitable
def _state_values(plan: Plan, step: int) -> None:
    states, v = plan.v.shape[1] - 1, plan.v[step]
    for state in range(states):
        v[state] = 0.0 if len(plan.followed) else -math.inf
    for first in range(0, plan.q.shape[1], states):
        q = plan.q[step, first:]
        if len(plan.followed):
            chance = plan.followed[step, first:]
            for state in range(states):
                v[state] += chance[state] * q[state]
        else:
            for state in range(states):
                v[state] = max(v[state], q[state])
