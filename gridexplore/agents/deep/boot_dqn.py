"""boot-dqn: bootstrapped DQN with random priors (Osband et al. 2018).

There are K heads. Each is a trained network fₖ plus a prior pₖ, which is a random network that is never trained.

    values      Qₖ = fₖ + pₖ
    TD target   yₖ = r + γ·max_a′ (fₖ_target + pₖ)(s′, a′), or yₖ = r if the step ended the episode
    loss        Σₖ mₖ·(Qₖ(s, a) - yₖ)², where the mask mₖ is a coin that was tossed once for the step
    action      argmax_a Qₖ(s, a), for a head k that is drawn at the start of each episode

The heads disagree where data is scarce, so following one for a whole episode explores as posterior sampling does.

Many seeds are trained at once, with the heads stacked as if they were more seeds: [seed × head, row, action].
"""

from dataclasses import replace

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import mse_loss

from gridexplore.agents.choosing import uniform_choice
from gridexplore.agents.deep.dqn import DqnActor, DqnLearner
from gridexplore.agents.deep.engine.batch import Batch, of_action
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.learner import Actor
from gridexplore.agents.deep.engine.networks import Frozen, random_mlp
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats


class BootLearner(DqnLearner):
    """`q` and `q_target` of the DQN are the trained parts, fₖ and fₖ_target."""

    def __init__(
        self, context: BuildContext, *, heads: int, prior: float, gamma: float, rate: float, target_every: int
    ) -> None:
        stack = context.stack.repeated(heads)
        super().__init__(replace(context, stack=stack), gamma, rate, target_every)
        self.heads, self.prior_sd = heads, prior
        self.prior = Frozen(random_mlp(stack, context.layer_sizes(context.problem.actions), output_sd=prior))
        self.bit_of_head = (2 ** torch.arange(heads, device=stack.device))[:, None]

    def td_target(self, batch: Batch) -> Tensor:
        best_next = (self.q_target(batch.next_obs) + self.prior(batch.next_obs)).amax(2)
        return batch.reward.addcmul(batch.not_done, best_next, value=self.gamma)  # r + γ·not_done·best_next

    def loss(self, batch: Batch) -> Tensor:
        mask = batch.bootstrap_mask.long()[:, None] & self.bit_of_head > 0  # [seed, head, row]
        batch = Batch(*map(self._for_each_head, batch))
        q_taken = of_action(self.q(batch.obs) + self.prior(batch.obs), batch.action)
        return (self._by_seed(mse_loss(q_taken, self.td_target(batch), reduction="none")) * mask).sum(1)

    def read(self, obs: Tensor) -> Tensor:
        """What the actor is given: Qₖ(s, ·) for every head."""
        obs = self._for_each_head(obs)
        return self._by_seed(self.q(obs) + self.prior(obs)).transpose(1, 2)

    def actor(self, rng: Generator) -> Actor:
        return BootActor(self.context, rng, self.heads, self.prior_sd)

    def _for_each_head(self, by_seed: Tensor) -> Tensor:
        return by_seed[:, None].expand(-1, self.heads, *by_seed.shape[1:]).flatten(0, 1)

    def _by_seed(self, by_head: Tensor) -> Tensor:
        return by_head.view(-1, self.heads, *by_head.shape[1:])


class BootActor(DqnActor):
    def __init__(self, context: BuildContext, rng: Generator, heads: int, prior_sd: float) -> None:
        super().__init__(context, rng)
        self.heads, self.prior_variance = heads, prior_sd**2 or 1.0
        self.k = 0

    def begin_episode(self) -> None:
        super().begin_episode()
        self.k = uniform_choice(self.heads, self.rng)

    def value(self, readings: Floats) -> Floats:
        """It acts on this episode's head."""
        return readings[..., self.k, :]

    def q_of(self, readings: Floats) -> Floats:
        """Its estimate is the mean over the heads."""
        mean: Floats = readings.mean(axis=-2)
        return mean

    def novel_chance(self, reading: Floats, action: int) -> float:
        """How much the heads still disagree, as a share of how much their priors do."""
        return float(reading[:, action].var()) / self.prior_variance

    def layers(self, readings: Floats) -> Layers:
        layers = super().layers(readings)
        noise = layers["value"] - layers["estimate"]
        return layers | {"noise": noise, "uncertainty": self.reward_unit * readings.std(axis=1)}
