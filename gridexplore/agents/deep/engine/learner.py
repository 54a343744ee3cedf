"""The two halves of a neural method. A learner holds the networks of all seeds, and an actor acts for one seed.

They meet in a *reading*: the networks' outputs for one state, as an array of [quantity, action]. Each method has
its own quantities, such as Q and the novelty.
"""

from numpy.random import Generator
from torch import Tensor

from gridexplore.agents.deep.engine.adam import Adam
from gridexplore.agents.deep.engine.batch import Batch
from gridexplore.agents.deep.engine.novelty import Novelty
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats


class Actor:
    beta = 0.0  # the present weight of novelty, which the next update uses too

    def begin_episode(self) -> None:
        raise NotImplementedError

    def choose(self, reading: Floats) -> int:
        raise NotImplementedError

    def novel_chance(self, reading: Floats, action: int) -> float:
        """The chance that the replay buffer keeps this step as a novel one, and so replays it more often."""
        return 0.0

    def layers(self, readings: Floats) -> Layers:
        """Heatmaps, from the readings of every state: [state, quantity, action]."""
        raise NotImplementedError

    def recommend(self, readings: Floats) -> Floats:
        """The policy that it would hand over if learning stopped now."""
        raise NotImplementedError


class Learner:
    """On CUDA, `read` and `loss` are captured as graphs, so they must not branch on a tensor's values."""

    optimisers: list[Adam]
    novelty: Novelty | None = None

    def actor(self, rng: Generator) -> Actor:
        raise NotImplementedError

    def read(self, obs: Tensor) -> Tensor:
        """The readings of some observations, [seed, row, quantity, action]."""
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        """[seed, row]. The optimisers minimise each seed's mean."""
        raise NotImplementedError

    def after_update(self, updates: int) -> None:
        """Work that is not done at every update, and so cannot be part of a captured graph."""
