"""What a measure of novelty gives the DQN."""

from torch import Tensor

from gridexplore.agents.deep.adam import Adam
from gridexplore.agents.deep.learner import Lesson

_STATE_SHARE = 0.003


def combine(untried: Tensor, unfamiliar: Tensor | None = None) -> Tensor:
    """Novelty, from how new an action is in a state and how new the state is, each about 1 at first.

    The cube silences the small errors that every network keeps, which would outshine a distant reward.
    The state's share is a gentle pull to where the agent has seldom been, since one try can mislead.
    """
    novelty = untried**3
    return novelty if unfamiliar is None else novelty.add_(unfamiliar, alpha=_STATE_SHARE)


class Novelty:
    """By default, novelty is that of a state and action. With `preset=textbook`, it is that of an arrival."""

    optimisers: list[Adam]
    needs_even_weights = False  # see `Replay.sample`
    extras: tuple[str, ...] = ()  # the names of further layers

    def read(self, seen: Tensor, steps: Tensor) -> list[Tensor]:
        """The novelty and then the extras, each [seed, row, action], or [seed, row, 1] if it is a state's."""
        raise NotImplementedError

    def loss(self, lesson: Lesson) -> Tensor:
        """[seed, row]."""
        raise NotImplementedError

    def of_arrival(self, lesson: Lesson) -> Tensor:
        """[seed, row]: what the textbook adds to the reward."""
        return self.read(lesson.next_seen, lesson.steps)[0].squeeze(2) * lesson.going_on
