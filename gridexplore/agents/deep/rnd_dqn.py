"""rnd-dqn: random network distillation (Burda et al. 2019).

There are two networks. The target f_target is random, and is never trained. The predictor f_pred is trained to
give the same outputs on the states that the agent visits. So its error is small on familiar states, and large on
new ones:

    error              e(s) = ‖f_pred(s) - f_target(s)‖² / k, where k = 8 is the number of outputs
    intrinsic reward   r_int = e(s′), for the state s′ that a step reaches
    predictor's loss   e(s′), on replayed steps

Two things differ from the paper: the division by k, and that f_target's outputs are rounded to ±1. As f_pred's
start near 0, anything unseen then has an error near 1. Some texts write r_int as e(s), for the state left.

`PrintedRnd` is that method (`preset=textbook`), and `TunedRnd` is the default. The default has no intrinsic
reward: it adds a bonus to Q instead. novelty_dqn.py shows how each enters the TD target and the choice of action.

Many seeds are trained at once, so tensors are [seed, row, ...], with one row for each step. A *head* is a group
of k outputs with hidden units of its own.
"""

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from gridexplore.agents.deep.engine.batch import Batch
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.networks import Frozen, HeadedMlp, random_mlp
from gridexplore.agents.deep.engine.novelty import Novelty
from gridexplore.agents.deep.engine.sizes import RND_OUTPUTS
from gridexplore.agents.deep.novelty_dqn import tuned_novelty


class Rnd(Novelty):
    """The two networks and their error, which both forms use."""

    def __init__(self, context: BuildContext, rate: float, heads: int) -> None:
        super().__init__()
        sizes = context.layer_sizes(outputs=RND_OUTPUTS * heads)
        self.f_target = Frozen(random_mlp(context.stack, sizes, output_sd=1.0), finish=Tensor.sign)
        self.f_pred = HeadedMlp(context.stack, sizes, heads, last_sd=0.25)
        self.optimisers = self.f_pred.optimisers(rate)  # only the predictor is trained
        self.one_over_k = torch.full((RND_OUTPUTS,), 1 / RND_OUTPUTS, device=context.stack.device)

    def error(self, obs: Tensor) -> Tensor:
        """e(s) = ‖f_pred(s) - f_target(s)‖² / k for each head, as [seed, row, head]."""
        squares = mse_loss(self.f_pred(obs), self.f_target(obs), reduction="none")  # (f_pred - f_target)²
        means = squares.view(-1, RND_OUTPUTS).mv(self.one_over_k)  # a product is quicker than mean()
        return means.view(*obs.shape[:2], -1)


class PrintedRnd(Rnd):
    def __init__(self, context: BuildContext, rate: float) -> None:
        super().__init__(context, rate, heads=1)

    def forward(self, obs: Tensor) -> Tensor:
        """The novelty of a state, for the heatmap."""
        return self.error(obs)

    def intrinsic_reward(self, batch: Batch) -> Tensor:
        """r_int = e(s′). A step that ends the episode reaches no state, so it gets none."""
        return self.error(batch.next_obs).squeeze(2) * batch.not_done

    def loss(self, batch: Batch) -> Tensor:
        """The predictor's loss, e(s′)."""
        return self.error(batch.next_obs).squeeze(2)


class TunedRnd(Rnd):
    """It has a head for the state, with error e(s), and one for each action, with error e(s, a).

        novelty            u(s, a) = e(s, a)³ + 0.003·e(s), which takes the place of r_int
        predictor's loss   e(s, a) on replayed steps, plus 0.15·e(s) on each step once

    So e(s, a) falls quickly, and says whether the action has been tried. e(s) falls over some tens of visits, and
    says how unfamiliar the state is.
    """

    def __init__(self, context: BuildContext, rate: float) -> None:
        heads = 1 + context.problem.actions  # head 0 is the state's, and head 1 + a is action a's
        super().__init__(context, rate, heads)
        shape = len(context.stack.rngs), context.batch_size, heads
        self.state_weights = torch.zeros(shape, device=context.stack.device)
        self.state_weights[:, : context.update_every, 0] = 0.15  # these rows hold steps not yet trained on

    def forward(self, obs: Tensor) -> Tensor:
        """The novelty u(s, ·)."""
        e = self.error(obs)
        return tuned_novelty(action_novelty=e[..., 1:], state_novelty=e[..., :1])

    def loss(self, batch: Batch) -> Tensor:
        """The predictor's loss, as a weighted sum of the heads' errors."""
        # The head of the action taken gets `batch.weight`. That is 1, but 0 for the extra replays of a novel
        # step, which would make a single visit look like hundreds.
        weights = self.state_weights.scatter(2, 1 + batch.action[..., None], batch.weight[..., None])
        return (self.error(batch.obs) * weights).sum(2)
