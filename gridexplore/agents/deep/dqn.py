"""dqn: the deep Q-network (Mnih et al. 2015), which explores by ε-greedy choices.

    TD target   y = r + γ·max_a′ Q_target(s′, a′), or y = r if the step ended the episode
    loss        (Q(s, a) - y)², on steps replayed from a buffer
    action      a random one with chance ε, and otherwise argmax_a Q(s, a)

Q_target is a copy of Q that is refreshed every few updates. Running out of time does not count as an ending,
because it says nothing about the state.

Many seeds are trained at once, so a tensor of values is [seed, row, action], with one row for each step.
"""

from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import mse_loss

from gridexplore.agents.choosing import epsilon_greedy_choice, greedy_policy
from gridexplore.agents.deep.engine.batch import Batch, of_action
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.learner import Actor, Learner
from gridexplore.agents.deep.engine.networks import Frozen, HeadedMlp
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats


class DqnLearner(Learner):
    def __init__(self, context: BuildContext, gamma: float, rate: float, target_every: int) -> None:
        self.context, self.gamma, self.target_every = context, gamma, target_every
        actions = context.problem.actions
        self.q = HeadedMlp(context.stack, context.layer_sizes(actions), heads=actions)
        self.q_target = Frozen(self.q, rows=context.batch_size * target_every)
        self.optimisers = self.q.optimisers(rate)

    def td_target(self, batch: Batch) -> Tensor:
        best_next = self.q_target(batch.next_obs).amax(2)
        return batch.reward.addcmul(batch.not_done, best_next, value=self.gamma)  # r + γ·not_done·best_next

    def loss(self, batch: Batch) -> Tensor:
        y = self.td_target(batch)
        return mse_loss(of_action(self.q(batch.obs), batch.action), y, reduction="none")

    def after_update(self, updates: int) -> None:
        if updates % self.target_every == 0:
            self.q_target.load(self.q)

    def read(self, obs: Tensor) -> Tensor:
        """What the actor is given: Q(s, ·) alone."""
        return self.q(obs)[:, :, None]

    def actor(self, rng: Generator) -> Actor:
        return DqnActor(self.context, rng)


class DqnActor(Actor):
    """ε-greedy on `value`, for one seed. `readings` is [quantity, action] for a state, or that for each state."""

    def __init__(self, context: BuildContext, rng: Generator) -> None:
        self.epsilon = context.new_epsilon()
        self.reward_unit = context.reward_unit
        self.rng = rng

    def begin_episode(self) -> None:
        self.epsilon.begin_episode()

    def q_of(self, readings: Floats) -> Floats:
        """The estimate, without any bonus or noise."""
        return readings[..., 0, :]

    def value(self, readings: Floats) -> Floats:
        """What it takes the argmax of."""
        return self.q_of(readings)

    def choose(self, reading: Floats) -> int:
        return epsilon_greedy_choice(self.value(reading).tolist(), self.epsilon.current(), self.rng)

    def layers(self, readings: Floats) -> Layers:
        value = self.value(readings)
        return {
            "value": self.reward_unit * value,
            "estimate": self.reward_unit * self.q_of(readings),
            "policy": greedy_policy(value, self.epsilon.current()),
        }

    def recommend(self, readings: Floats) -> Floats:
        return greedy_policy(self.q_of(readings))
