"""The two halves of a neural method: the networks of all seeds, and each seed's way of acting on them."""

from typing import NamedTuple

from numpy.random import Generator
from torch import Tensor

from gridexplore.agents.deep.adam import Adam
from gridexplore.agents.deep.networks import Stack
from gridexplore.agents.deep.retina import Retina
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.world.problem import Problem


class Setting(NamedTuple):
    """What the networks are built for."""

    problem: Problem
    stack: Stack
    retina: Retina

    @property
    def reward_unit(self) -> float:
        """Networks learn rewards as multiples of this, so that their step sizes suit every level."""
        return max(map(abs, self.problem.reward_range)) or 1.0


class Lesson(NamedTuple):
    """Replayed transitions, each [seed, row] unless it is an input of `Mlp`."""

    seen: Tensor
    action: Tensor
    reward: Tensor  # in reward units
    next_seen: Tensor
    going_on: Tensor  # 0 after an ending, and 1 otherwise, also where the time ran out
    lot: Tensor  # random bits that stay with a transition
    weight: Tensor  # see `Replay.sample`
    beta: Tensor  # [seed, 1]
    steps: Tensor  # [seed, 1], taken so far


class Chooser:
    """One seed's way from readings to actions.

    A reading is what the networks say of a state, [quantity, action]. Each method has its own quantities.
    """

    beta = 0.0  # the present weight of novelty, which the next update uses too

    def begin_episode(self) -> None:
        raise NotImplementedError

    def choose(self, reading: Floats) -> int:
        raise NotImplementedError

    def novelty(self, reading: Floats, action: int) -> float:
        """The chance that a step is kept as a discovery: see `Replay`."""
        return 0.0

    def layers(self, readings: Floats) -> Layers:
        """From readings of the whole map, [state, quantity, action]."""
        raise NotImplementedError

    def recommend(self, readings: Floats) -> Floats:
        raise NotImplementedError


class Learner:
    """The networks of all seeds. On CUDA `read` and `loss` are captured, so they only launch kernels."""

    optimisers: list[Adam]
    needs_even_weights = False  # see `Replay.sample`

    def chooser(self, rng: Generator) -> Chooser:
        raise NotImplementedError

    def read(self, seen: Tensor, steps: Tensor) -> Tensor:
        """[seed, row, quantity, action]."""
        raise NotImplementedError

    def loss(self, lesson: Lesson) -> Tensor:
        """[seed, row]."""
        raise NotImplementedError

    def after_update(self, updates: int) -> None:
        """Whatever is not done at every update."""


def of_action(values: Tensor, action: Tensor) -> Tensor:
    """The entries of [member, row, action] values for [member, row] actions."""
    return values.gather(2, action[..., None]).squeeze(2)
