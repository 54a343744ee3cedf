"""icm-dqn: the intrinsic curiosity module (Pathak et al. 2017).

An encoder gives features φ(s). It is trained only so that an inverse model can tell the action from φ(s) and
φ(s′), so it need not keep what no action changes, such as a noisy TV. A forward model φ̂ predicts φ(s′).

    intrinsic reward   r_int = ‖φ̂(φ(s), a) - φ(s′)‖² / k, where k = 8 is the number of features
    forward loss       that same error, with φ held fixed
    inverse loss       -ln p(a | φ(s), φ(s′))

r_int is known only after a step. So one more network learns to expect it, as e(s, a), which starts at 1. The
printed form (`PrintedIcm`, `preset=textbook`) uses e only for its heatmap. The default, `TunedIcm`, uses it as the
novelty. How their outputs enter the TD target and the choice of action is in novelty_dqn.py.

Many seeds are trained at once, so tensors are [seed, row, ...], with one row for each step.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from gridexplore.agents.deep.engine.adam import Adam
from gridexplore.agents.deep.engine.batch import Batch, of_action
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.networks import HeadedMlp, Mlp
from gridexplore.agents.deep.engine.novelty import Novelty
from gridexplore.agents.deep.engine.sizes import ICM_FEATURES
from gridexplore.agents.deep.novelty_dqn import tuned_novelty

_MODEL_RATE = 0.1  # a share of `novelty_rate`: features must change slowly, or they could not be predicted


class Icm(Novelty):
    """The networks and their losses, which both forms use."""

    def __init__(self, context: BuildContext, rate: float) -> None:
        super().__init__()
        stack, sizes, actions, k = context.stack, context.layer_sizes, context.problem.actions, ICM_FEATURES
        sd = context.hidden[-1] ** -0.5
        self.encoder = Mlp(stack, sizes(k), 1.0, sd)
        self.inverse_model = Mlp(stack, sizes(actions, inputs=2 * k), 1.0, sd)
        self.forward_model = Mlp(stack, sizes(k, inputs=k + actions), 1.0, sd)
        self.familiarity = HeadedMlp(stack, sizes(actions), heads=actions)  # 1 - √e, so it starts near 0
        weights = self.encoder.weights + self.inverse_model.weights + self.forward_model.weights
        self.optimisers = [Adam(weights, rate * _MODEL_RATE), *self.familiarity.optimisers(rate)]
        self.actions = torch.arange(actions, device=stack.device)

    def encode(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """φ(s), φ(s′) and the one-hot action. Features have length 1, or errors would grow with them."""
        both = normalize(self.encoder(torch.cat([batch.obs, batch.next_obs], 1)), dim=2)
        phi, next_phi = both.chunk(2, dim=1)
        return phi, next_phi, (batch.action[..., None] == self.actions).float()

    def forward_error(self, phi: Tensor, next_phi: Tensor, a: Tensor) -> Tensor:
        """‖φ̂(φ(s), a) - φ(s′)‖² / k."""
        return (self.forward_model(torch.cat([phi, a], 2)) - next_phi).square().mean(2)

    def expected_error(self, obs: Tensor) -> Tensor:
        """e(s, ·)."""
        return (1 - self.familiarity(obs)).square()

    def loss(self, batch: Batch) -> Tensor:
        """A step that ends the episode has no s′, so the two models skip it, and its error counts as 0."""
        phi, next_phi, a = self.encode(batch)
        inverse_loss = -(self.inverse_model(torch.cat([phi, next_phi], 2)).log_softmax(2) * a).sum(2)
        forward_loss = self.forward_error(phi.detach(), next_phi.detach(), a) * batch.not_done
        root_of_e = 1 - of_action(self.familiarity(batch.obs), batch.action)
        expectation_loss = (root_of_e - forward_loss.detach().sqrt()).square()
        return inverse_loss * batch.not_done + forward_loss + expectation_loss


class PrintedIcm(Icm):
    def forward(self, obs: Tensor) -> Tensor:
        return self.expected_error(obs)

    def intrinsic_reward(self, batch: Batch) -> Tensor:
        return self.forward_error(*self.encode(batch)) * batch.not_done


class TunedIcm(Icm):
    def forward(self, obs: Tensor) -> Tensor:
        """u(s, a) = e(s, a)³."""
        return tuned_novelty(action_novelty=self.expected_error(obs))
