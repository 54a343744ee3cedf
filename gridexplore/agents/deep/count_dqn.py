"""count-dqn: pseudo-counts from a learned density (Bellemare et al. 2016).

A network gives a density ρ(s), and is fitted to the visited states by maximum likelihood. ρ′(s) is what that
density would be after one more visit to s.

    pseudo-count       n̂(s) = ρ·(1 - ρ′) / (ρ′ - ρ)
    intrinsic reward   r_int = 0.1 / √(n̂(s′) + 0.01), which the 0.1 scales to start at 1
    density's loss     -ln ρ(s′) + Σ ρ, where the sum is over all states. At the minimum, ρ sums to 1

The paper takes ρ′ from a trial gradient step, which would make n̂ depend on the step size. Here the new visit is
mixed into the density directly: ρ′ = (1 - w)·ρ + w, with w = 1/(t + 2) after t steps. So n̂ = (t + 1)·ρ, and is
measured in visits.

`PrintedCounts` is that method (`preset=textbook`), and `TunedCounts` is the default. How their outputs enter the
TD target and the choice of action is in novelty_dqn.py.

Many seeds are trained at once, so tensors are [seed, row, ...], with one row for each step.
"""

import math

import torch
from torch import Tensor

from gridexplore.agents.deep.engine.batch import Batch, of_action
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.networks import HeadedMlp
from gridexplore.agents.deep.engine.novelty import Novelty
from gridexplore.agents.deep.novelty_dqn import tuned_novelty

_FLOOR = 0.01  # added to a count, so that the bonus is finite at 0
_LARGEST_LOG_RHO = math.log(0.99)  # a density of 1 could not rise


def pseudo_count(log_rho: Tensor, log_rho_new: Tensor) -> Tensor:
    """n̂ = ρ·(1 - ρ′)/(ρ′ - ρ) = (1 - ρ′)/(ρ′/ρ - 1). It is infinite if the density did not rise."""
    gain = (log_rho_new - log_rho).clamp(min=0)
    return -log_rho_new.expm1() / gain.expm1()


def count_bonus(count: Tensor) -> Tensor:
    """0.1 / √(n̂ + 0.01)."""
    return (count + _FLOOR).rsqrt() * math.sqrt(_FLOOR)


class Density(Novelty):
    """The density and its counts, which both forms use. It has one output for a state, or one for each action."""

    needs_even_weights = True  # a density must count every remembered step alike

    def __init__(self, context: BuildContext, rate: float, outputs: int) -> None:
        super().__init__()
        self.context = context
        self.network = HeadedMlp(context.stack, context.layer_sizes(outputs), heads=outputs, last_sd=0.3)
        self.optimisers = self.network.optimisers(rate)

    def t(self) -> Tensor:
        """The steps taken so far."""
        return self.context.steps[..., None]

    def log_rho(self, obs: Tensor) -> Tensor:
        # With this offset, the network's output for a state need not change while other states are visited.
        return self.network(obs) + (_FLOOR / (self.t() + 1)).log()

    def count(self, obs: Tensor) -> Tensor:
        log_rho, w = self.log_rho(obs).clamp(max=_LARGEST_LOG_RHO), 1 / (self.t() + 2)
        log_rho_new = torch.logaddexp(log_rho + (-w).log1p(), w.log())  # ρ′ = (1 - w)·ρ + w
        return pseudo_count(log_rho, log_rho_new)

    def density_loss(self, log_rho_visited: Tensor, batch: Batch) -> Tensor:
        """-ln ρ + Σ ρ. The sum is estimated from a different part of the space at each update."""
        updates = self.context.steps // self.context.update_every
        some_obs, each_stands_for = self.context.encoder.sweep(updates, batch.bootstrap_mask)
        log_rho = self.log_rho(some_obs)
        rho = log_rho.clamp(max=0).exp() + log_rho.relu()  # above 1 it is linear, so that it cannot overflow
        return each_stands_for * rho.sum(2) - batch.weight * log_rho_visited

    def layers(self, obs: Tensor) -> dict[str, Tensor]:
        return {"pseudo-count": self.count(obs).minimum(self.t())}


class PrintedCounts(Density):
    def __init__(self, context: BuildContext, rate: float) -> None:
        super().__init__(context, rate, outputs=1)

    def forward(self, obs: Tensor) -> Tensor:
        return count_bonus(self.count(obs))

    def intrinsic_reward(self, batch: Batch) -> Tensor:
        """A step that ends the episode reaches no state, so it gets none."""
        return count_bonus(self.count(batch.next_obs)).squeeze(2) * batch.not_done

    def loss(self, batch: Batch) -> Tensor:
        return self.density_loss(self.log_rho(batch.next_obs).squeeze(2), batch)

    def layers(self, obs: Tensor) -> dict[str, Tensor]:
        return {name: layer.squeeze(2) for name, layer in super().layers(obs).items()}


class TunedCounts(Density):
    """Its density is over pairs of a state and an action, so it counts n̂(s, a).

    An action's novelty is its count bonus. A state's is 30 / (30 + Σ_a n̂(s, a)), which halves in 30 visits.
    """

    def __init__(self, context: BuildContext, rate: float) -> None:
        super().__init__(context, rate, outputs=context.problem.actions)

    def forward(self, obs: Tensor) -> Tensor:
        n = self.count(obs)
        return tuned_novelty(action_novelty=count_bonus(n), state_novelty=30 / (n.sum(2, keepdim=True) + 30))

    def loss(self, batch: Batch) -> Tensor:
        return self.density_loss(of_action(self.log_rho(batch.obs), batch.action), batch)
