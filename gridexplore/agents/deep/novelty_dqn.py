"""novelty-dqn: a DQN that is drawn to whatever a novelty module finds new.

The module is one of rnd_dqn.py, count_dqn.py and icm_dqn.py, or a user's own. There are two ways to use it.

The printed form (`preset=textbook`) adds the module's intrinsic reward r_int to the level's reward r:

    TD target   y = r + β·r_int + γ·max_a′ Q_target(s′, a′)
    action      argmax_a Q(s, a)

That rewards a step only after it has been taken, so it cannot attract the agent to an action that it has never
tried. The tuned form (the default) adds a bonus to the values instead (Rashid et al. 2020). It needs the
module's novelty u(s, a), which is about 1 for something unseen and near 0 for something familiar:

    bonus       b(s, a) = min(β·u(s, a), max(v_max - Q(s, a), 0.02)), for the highest possible return v_max
    TD target   y = r + γ·max_a′ [Q_target(s′, a′) + b(s′, a′)]
    action      argmax_a [Q(s, a) + b(s, a)]

In both, Q is a network that minimises (Q(s, a) - y)² on replayed steps, and Q_target is a copy of it that is
refreshed every few updates. The term in γ is dropped if the step ended the episode. With chance ε, which is 0
by default, the action is random. r_int and u are worked out afresh each time that a step is replayed.

Many seeds are trained at once, so a tensor of values is [seed, row, action], with one row for each step.
"""

from collections.abc import Callable
from typing import TypeVar

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import mse_loss

from gridexplore.agents.choosing import epsilon_greedy_choice
from gridexplore.agents.deep.dqn import DqnActor, DqnLearner
from gridexplore.agents.deep.engine.batch import Batch, of_action
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.learner import Actor
from gridexplore.agents.deep.engine.novelty import Novelty
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats

Values = TypeVar("Values", Tensor, Floats)


# What the two forms share. The learner trains the networks, and an actor chooses one seed's actions.


class NoveltyLearner(DqnLearner):
    novelty: Novelty

    def __init__(
        self,
        context: BuildContext,
        make_novelty: Callable[[], Novelty],
        *,
        beta: float,
        half_life: float | None,
        gamma: float,
        rate: float,
        target_every: int,
    ) -> None:
        super().__init__(context, gamma, rate, target_every)  # makes self.q and self.q_target
        self.novelty = make_novelty()
        self.optimisers += self.novelty.optimisers
        self.first_beta, self.half_life = beta, half_life
        # The most that can be collected in the 1/(1 - γ) steps that the discount looks ahead.
        steps_ahead = round(1 / max(1 - gamma, 1 / context.problem.horizon))
        self.v_max = float(context.problem.return_ceiling()[-steps_ahead]) / context.reward_unit

    def loss(self, batch: Batch) -> Tensor:
        """(Q(s, a) - y)², plus the novelty module's own loss. The two share no weights.

        engine/seed_batch.py takes one step of Adam on this loss.
        """
        with torch.no_grad():
            y = self.td_target(batch)
        q_taken = of_action(self.q(batch.obs), batch.action)
        return mse_loss(q_taken, y, reduction="none") + self.novelty.loss(batch)

    def read(self, obs: Tensor) -> Tensor:
        """What the actor is given as a `reading` of a state: Q(s, ·) and u(s, ·)."""
        q = self.q(obs)
        return torch.stack([q, self.novelty(obs).expand_as(q)], dim=2)


class NoveltyActor(DqnActor):
    def __init__(self, learner: NoveltyLearner, rng: Generator) -> None:
        super().__init__(learner.context, rng)
        self.beta = self.first_beta = learner.first_beta
        self.half_life, self.v_max = learner.half_life, learner.v_max
        self.episode = 0

    def begin_episode(self) -> None:
        """If there is a half-life, β decays, which shifts the agent from exploring to exploiting."""
        super().begin_episode()
        if self.half_life:
            self.beta = self.first_beta * 0.5 ** (self.episode / self.half_life)
        self.episode += 1

    def u_of(self, readings: Floats) -> Floats:
        return readings[..., 1, :]

    def choose(self, reading: Floats) -> int:
        """The action: the argmax of `value`, or with chance ε a random one."""
        return epsilon_greedy_choice(self.value(reading).tolist(), self.epsilon.current(), self.rng)


# The printed form.


class PrintedNoveltyLearner(NoveltyLearner):
    def td_target(self, batch: Batch) -> Tensor:
        """y = r + β·r_int + γ·max Q_target(s′, ·)."""
        reward = batch.reward + batch.beta * self.novelty.intrinsic_reward(batch)
        best_next = self.q_target(batch.next_obs).amax(2)
        return reward.addcmul(batch.not_done, best_next, value=self.gamma)  # reward + γ·not_done·best_next

    def actor(self, rng: Generator) -> Actor:
        return PrintedNoveltyActor(self, rng)


class PrintedNoveltyActor(NoveltyActor):
    def value(self, readings: Floats) -> Floats:
        """It acts on Q(s, ·) alone, which has learned the intrinsic rewards along with the others."""
        return self.q_of(readings)

    def layers(self, readings: Floats) -> Layers:
        return super().layers(readings) | {
            "bonus": self.reward_unit * (self.beta * self.u_of(readings).mean(1))
        }


# The tuned form.


def bonus(q: Values, beta_u: Values, v_max: float) -> Values:
    """b = min(β·u, v_max - Q).

    Without the cap, bonuses would add up along known loops until these looked better than untried actions.
    The cap is at least 0.02, so that novelty still counts where Q has reached v_max.
    """
    return beta_u.clip(None, (v_max - q).clip(0.02, None))


def tuned_novelty(action_novelty: Tensor, state_novelty: Tensor | None = None) -> Tensor:
    """u(s, a) = (novelty of the action)³ + 0.003·(novelty of the state), as the built-in modules define it.

    Both start near 1. The cube removes the small errors that every network keeps, which would outweigh a distant
    reward. The second term pulls gently towards states that were seldom visited, since one try can mislead.
    """
    u = action_novelty**3
    return u if state_novelty is None else u.add_(state_novelty, alpha=0.003)


class TunedNoveltyLearner(NoveltyLearner):
    def td_target(self, batch: Batch) -> Tensor:
        """y = r + γ·max [Q_target(s′, ·) + b(s′, ·)]."""
        q, u = self.q_target(batch.next_obs), self.novelty(batch.next_obs)
        best_next = (q + bonus(q, batch.beta[..., None] * u, self.v_max)).amax(2)
        return batch.reward.addcmul(batch.not_done, best_next, value=self.gamma)  # r + γ·not_done·best_next

    def actor(self, rng: Generator) -> Actor:
        return TunedNoveltyActor(self, rng)


class TunedNoveltyActor(NoveltyActor):
    def value(self, readings: Floats) -> Floats:
        """It acts on Q(s, ·) + b(s, ·)."""
        return self.q_of(readings) + self.b_of(readings)

    def b_of(self, readings: Floats) -> Floats:
        return bonus(self.q_of(readings), self.beta * self.u_of(readings), self.v_max)

    def novel_chance(self, reading: Floats, action: int) -> float:
        """With this chance the step is replayed more often, so that its value soon reaches the start."""
        return self.first_beta * float(self.u_of(reading)[action])

    def layers(self, readings: Floats) -> Layers:
        return super().layers(readings) | {"bonus": self.reward_unit * self.b_of(readings)}
