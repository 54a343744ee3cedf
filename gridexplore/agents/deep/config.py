"""The options that every neural agent has, and how its engine is put together from them."""

import functools
import logging
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.deep.devices import NO_TORCH, choose_device, torch_is_installed
from gridexplore.agents.deep.engine.sizes import FOURIER_FREQUENCIES
from gridexplore.agents.epsilon import EpsilonConfig
from gridexplore.agents.protocol import Agent
from gridexplore.support.options import NonNegative, Probability, doc
from gridexplore.world.observations import PICTURE_PIXELS, Observations
from gridexplore.world.problem import Problem

if TYPE_CHECKING:
    from gridexplore.agents.deep.engine.context import BuildContext
    from gridexplore.agents.deep.engine.learner import Learner
    from gridexplore.agents.deep.engine.seed_batch import SeedBatch

_warn_once = functools.cache(logging.getLogger(__name__).warning)

Count = Annotated[int, Meta(ge=1)]
Rate = Annotated[float, Meta(gt=0, le=1)]
UpdateEvery = Annotated[Count, doc("Steps between updates")]


class NeuralConfig(EpsilonConfig, frozen=True, kw_only=True):
    neural: ClassVar[bool] = True

    observation: Annotated[
        Literal["one-hot", "coordinates", "image"], doc("What the networks are shown of a state")
    ] = "one-hot"
    width: Annotated[Count, doc("Units in each hidden layer")] = 64
    depth: Annotated[int, Meta(ge=1, le=16), doc("Hidden layers")] = 1
    rate: Annotated[Rate, doc("Adam's step size for the values")] = 8e-3
    batch: Annotated[Count, doc("Transitions replayed in each update")] = 64
    update_every: UpdateEvery = 4
    memory: Annotated[Count, doc("The most transitions that are remembered")] = 250_000
    recency: Annotated[Probability, doc("The share of each batch that favours recent transitions")] = 0.25
    priority: Annotated[
        NonNegative, doc("How many episodes of ordinary steps a novel step weighs in replay")
    ] = 4.0

    def unsupported_reason(self, problem: Problem) -> str | None:
        if self.observation not in problem.observation_shapes:
            return f"observation={self.observation} needs a level with a map"
        return None if torch_is_installed() else NO_TORCH

    def table_bytes(self, problem: Problem) -> int:
        observed = math.prod(problem.observation_shapes[self.observation])
        inputs = PICTURE_PIXELS + (2 * FOURIER_FREQUENCIES if self.observation == "coordinates" else observed)
        observations = 0 if self.observation == "one-hot" else 3 * problem.states * inputs
        networks, outputs = self.network_sizes(problem)
        weights = self.width * (inputs + (self.depth - 1) * self.width + outputs)
        activations = self.batch * (inputs + 2 * self.depth * self.width + 4 * outputs)
        # Beside each weight are its gradient, Adam's averages, and a target's or a fixed network's weight.
        floats = networks * (7 * weights + activations + problem.states * outputs) + observations
        return 4 * (floats + 18 * self.replay_rows(problem) + 16 * problem.states * problem.actions)

    def replay_rows(self, problem: Problem) -> int:
        return min(self.memory, problem.episodes * problem.horizon)

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        """How many networks each seed trains, and the most outputs of one."""
        return 1, problem.actions

    def build_learner(self, context: "BuildContext") -> "Learner":
        raise NotImplementedError

    def build_seed_batch(
        self, device: str, problem: Problem, observations: Sequence[Observations], rngs: Sequence[Generator]
    ) -> "SeedBatch":
        """One seed for each source of observations and random stream. `device` is PyTorch's name for one."""
        import torch

        from gridexplore.agents.deep.engine.context import BuildContext
        from gridexplore.agents.deep.engine.encoder import ObservationEncoder
        from gridexplore.agents.deep.engine.networks import Stack
        from gridexplore.agents.deep.engine.replay_buffer import ReplayBuffer
        from gridexplore.agents.deep.engine.seed_batch import SeedBatch
        from gridexplore.agents.deep.engine.torch_state import SmallNetworkSettings

        with SmallNetworkSettings():
            stack = Stack(rngs, device)
            context = BuildContext(
                problem,
                stack,
                ObservationEncoder(self.observation, observations, stack),
                hidden=[self.width] * self.depth,
                batch_size=self.batch,
                update_every=self.update_every,
                new_epsilon=lambda: self.build_epsilon(problem),
                steps=torch.zeros(len(rngs), 1, device=device),
            )
            priority = self.priority * (problem.horizon - 1)
            buffer = ReplayBuffer(self.replay_rows(problem), self.recency, priority, rngs)
            return SeedBatch(context, self.build_learner(context), buffer, observations)

    def build_with(self, problem: Problem, rng: Generator, observations: Observations, device: str) -> Agent:
        chosen = choose_device(device)
        from gridexplore.agents.deep.engine.seed_batch import SingleSeedAgent

        if chosen.remark:
            _warn_once(f"neural agents run on {chosen.description}")
        return SingleSeedAgent(self.build_seed_batch(chosen.name, problem, [observations], [rng]))
