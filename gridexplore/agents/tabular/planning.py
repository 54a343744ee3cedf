"""The backward pass that every planner shares.

From the last step to the first, a model gives each pair's mean of r + V′, and

    Q = mean + pull·(hope - mean) + offset,    clipped to [floor, ceiling],

where hope is the best reward followed by the best state. A method is its choice of pull and offset.
Pairs are numbered action·S + state, so that each loop runs over neighbouring memory.
A stage is a step if the model keeps steps apart, and otherwise always 0.
"""

import math
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from gridexplore.agents.choosing import largest
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import jitable
from gridexplore.world.problem import Problem

# With time to spare every action ties, and the agent would dawdle. A discount that costs this share of
# the value over a whole episode makes it prefer the sooner, and is too slight to bias slippery levels.
_IMPATIENCE = 0.005

Values = TypeVar("Values", float, Floats)


class Plan(NamedTuple):
    pull: Floats  # [stage, pair]
    offset: Floats
    tries: Floats  # the model's, as the plan was made
    mean: Floats  # [step, pair]
    v: Floats  # [step + 1, state + 1]; the extra state is the ending, which is worth 0
    followed: Floats  # [step, pair]: the policy to evaluate, or empty to take the best action
    hope: Floats  # [step]
    floor: Floats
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
        """From 0 to 1, the chance that a pair's second try goes differently from its first."""

    def expect(self, stage: int, future: Floats, discount: float, out: Floats) -> None:
        """Each pair's mean of reward + discount·future[successor]."""

    def variances(self, future: Floats, out: Floats) -> None:
        """Each pair's variance of reward + future[successor], in stage 0."""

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
    best = float(ongoing[1] + pickups), float(ending[1]) if ending else -math.inf
    pull, offset, tries = np.zeros((3, horizon if textbook else 1, pairs))
    mean, v = np.zeros((horizon, pairs)), np.zeros((horizon + 1, problem.states + 1))
    return Plan(
        pull, offset, tries, mean, v, np.zeros((0, pairs)), ceiling.copy(), floor, ceiling, *best, discount
    )


@jitable
def _unclipped(mean: Values, pull: Values, offset: Values, hope: Values) -> Values:
    # In this form a pull of 1 gives the hope to the last bit, so untried pairs tie.
    return (1 - pull) * mean + pull * hope + offset


@jitable
def state_q(plan: Plan, step: int, state: int, out: Floats) -> None:
    """One state's Q for each action."""
    stage, states = min(step, len(plan.pull) - 1), plan.v.shape[1] - 1
    for action in range(len(out)):
        pair = action * states + state
        mean, pull, offset = plan.mean[step, pair], plan.pull[stage, pair], plan.offset[stage, pair]
        out[action] = min(
            max(_unclipped(mean, pull, offset, plan.hope[step]), plan.floor[step]), plan.ceiling[step]
        )


def all_q(plan: Plan, steps: slice = slice(None)) -> Floats:
    """[step, pair]."""
    pull, offset = (np.broadcast_to(array, plan.mean.shape)[steps] for array in (plan.pull, plan.offset))
    hope, floor, ceiling = (array[steps, None] for array in (plan.hope, plan.floor, plan.ceiling))
    return _unclipped(plan.mean[steps], pull, offset, hope).clip(floor, ceiling)


def backward_pass(plan: Plan, model: Model, first_step: int) -> None:
    for stage in range(len(plan.tries)):
        for pair in range(plan.tries.shape[1]):
            plan.tries[stage, pair] = model.tries[stage, pair]
    for step in range(len(plan.mean) - 1, first_step - 1, -1):
        stage, future = min(step, len(plan.pull) - 1), plan.v[step + 1]
        if plan.best_ending < plan.ceiling[step]:
            hope = max(plan.best_ending, plan.best_ongoing + largest(future[:-1]))
            plan.hope[step] = min(hope, plan.ceiling[step])
        model.expect(stage, future, plan.discount, plan.mean[step])
        _state_values(plan, step, stage)


@jitable
def _state_values(plan: Plan, step: int, stage: int) -> None:
    states, v, evaluating = plan.v.shape[1] - 1, plan.v[step], len(plan.followed) > 0
    hope, floor, ceiling = plan.hope[step], plan.floor[step], plan.ceiling[step]
    for state in range(states):
        v[state] = 0.0 if evaluating else floor
    for first in range(0, plan.mean.shape[1], states):
        mean, pull, offset = plan.mean[step, first:], plan.pull[stage, first:], plan.offset[stage, first:]
        chance = plan.followed[step, first:] if evaluating else mean
        for state in range(states):
            q = min(max(_unclipped(mean[state], pull[state], offset[state], hope), floor), ceiling)
            v[state] = v[state] + chance[state] * q if evaluating else max(v[state], q)
