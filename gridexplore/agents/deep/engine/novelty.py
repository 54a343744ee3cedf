"""The hook through which the DQN of novelty_dqn.py uses a measure of novelty."""

from collections.abc import Sequence

from torch import Tensor, nn

from gridexplore.agents.deep.engine.adam import Adam
from gridexplore.agents.deep.engine.batch import Batch


class Novelty(nn.Module):
    """A novelty module for all seeds at once. Its methods are those of a user's module, with a seed axis.

    The built-in measures subclass it, so that one matrix product serves every seed. `UserNovelty` fills it with
    one ordinary module for each seed.
    """

    optimisers: Sequence[Adam] = ()  # these minimise `loss`
    needs_even_weights = False  # see `ReplayBuffer.sample`

    def forward(self, obs: Tensor) -> Tensor:
        """The novelty u of each action, [seed, row, action]. The printed DQN also takes [seed, row, 1]."""
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        """[seed, row]."""
        raise NotImplementedError

    def intrinsic_reward(self, batch: Batch) -> Tensor:
        """r_int, [seed, row]. Only the printed DQN asks for it."""
        raise NotImplementedError

    def layers(self, obs: Tensor) -> dict[str, Tensor]:
        """More heatmaps by name, each [seed, row] or [seed, row, action]."""
        return {}
