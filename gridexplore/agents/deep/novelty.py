"""What a measure of novelty gives the DQN."""

from torch import Tensor

from gridexplore.agents.deep.adam import Adam
from gridexplore.agents.deep.learner import Lesson


class Novelty:
    """By default, novelty is that of a state and action. With `preset=textbook`, it is that of an arrival."""

    optimisers: list[Adam]
    extras: tuple[str, ...] = ()  # the names of further layers

    def read(self, seen: Tensor, steps: Tensor) -> list[Tensor]:
        """The bonus and then the extras, each [seed, row, action], or [seed, row, 1] if it is a state's."""
        raise NotImplementedError

    def loss(self, lesson: Lesson) -> Tensor:
        """[seed, row]."""
        raise NotImplementedError

    def of_arrival(self, lesson: Lesson) -> Tensor:
        """[seed, row]: what the textbook adds to the reward."""
        return self.read(lesson.next_seen, lesson.steps)[0].squeeze(2) * lesson.going_on
