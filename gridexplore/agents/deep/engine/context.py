"""What a method is told when it builds its networks."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from gridexplore.agents.deep.engine.encoder import ObservationEncoder
from gridexplore.agents.deep.engine.networks import Stack
from gridexplore.agents.epsilon import Epsilon
from gridexplore.world.problem import Problem


@dataclass(frozen=True)
class BuildContext:
    problem: Problem
    stack: Stack  # makes a network's weights for every seed
    encoder: ObservationEncoder
    hidden: list[int]  # the widths of a network's hidden layers
    batch_size: int
    update_every: int  # steps
    new_epsilon: Callable[[], Epsilon]  # makes one seed's schedule of ε
    steps: Tensor  # [seed, 1]: how many each seed has taken. The engine keeps it up to date

    @property
    def reward_unit(self) -> float:
        """The largest reward. Networks learn rewards as multiples of it, so one step size suits every level."""
        return max(map(abs, self.problem.reward_range)) or 1.0

    def layer_sizes(self, outputs: int, inputs: int | None = None) -> list[int]:
        """For a network whose input is an observation, unless `inputs` gives another size."""
        return [inputs or self.encoder.size, *self.hidden, outputs]
