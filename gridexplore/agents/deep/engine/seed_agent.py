"""One seed of a `SeedBatch`, as the ordinary agent that the loop expects."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import uniform_choice
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.learner import Actor
from gridexplore.agents.deep.engine.replay_buffer import MASK_BITS, ReplayRow
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.world.observations import Television


class SeedAgent:
    """Acts on the reading that its batch gave it, and leaves its last step for the batch to learn from."""

    def __init__(
        self,
        context: BuildContext,
        actor: Actor,
        television: Television,
        rng: Generator,
        read_all_states: Callable[[], tuple[Floats, Layers]],
    ) -> None:
        self.actor = actor
        self.television = television
        self.reading: Floats = np.empty(0)  # of the state that it is in
        self.last = ReplayRow()
        self.last_was_novel = False
        self.between_episodes = True
        self.steps = 0
        self._rng = rng
        self._reward_unit = context.reward_unit
        self._last_step = context.problem.horizon - 1
        self._read_all_states = read_all_states

    def begin_episode(self) -> None:
        self.actor.begin_episode()

    def act(self, step: int, state: int) -> int:
        return self.actor.choose(self.reading)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        picture = self.television.picture(state)
        self.television.follow(state, action, next_state)
        next_picture, mask = self.television.picture(next_state), uniform_choice(2**MASK_BITS, self._rng)
        reward /= self._reward_unit
        self.last = ReplayRow(state, picture, action, reward, next_state, next_picture, not terminated, mask)
        self.last_was_novel = self._rng.random() < self.actor.novel_chance(self.reading, action)
        self.between_episodes = terminated or step == self._last_step
        self.steps += 1

    def layers(self, step: int) -> Layers:
        readings, more_layers = self._read_all_states()
        return more_layers | self.actor.layers(readings)

    def recommend(self) -> Floats:
        return self.actor.recommend(self._read_all_states()[0])
