"""What every planner does: estimate a model by counting, solve it by value iteration, and act greedily.

Each method supplies `q_value`, which turns the model's estimate r̂ + P̂·V′ into Q. Tables are indexed by the
step h, counted from 0, and by `pair`, which is action·S + state.
"""

from gridexplore.agents.choosing import greedy_choice
from gridexplore.agents.stats import Stats
from gridexplore.agents.tabular.engine.sparse_model import SparseModel
from gridexplore.agents.tabular.engine.tables import Model, PlanTables, max_over_actions
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import compiled
from gridexplore.world.problem import Problem


class CountModel(SparseModel):
    """The empirical model. A `slot` is the place where one next state s′ is stored.

    The printed form keeps the counts of each step h apart, and divides by 1 + n. The default pools all the
    steps in one table, so that h is always 0 here, and divides by n.
    """

    def record(self, h: int, pair: int, reward: float, next_state: int) -> None:
        slot = self.slot_of(pair, next_state)
        self.n[h, pair] += 1  # the tries of (s, a) at step h
        self.n_next[h, slot, pair] += 1  # n(h, s, a, s′)
        self.r_sum[h, pair] += reward  # r(h, s, a)

        n = self.prior_count + self.n[h, pair]  # n(h, s, a) = 1 + tries, as printed
        self.r_hat[h, pair] = self.r_sum[h, pair] / n  # r̂_h(s, a)
        for each in range(self.slots_in_use()):
            self.p_hat[h, each, pair] = self.n_next[h, each, pair] / n  # P̂_h(s′ | s, a)
        self.record_spread(h, slot, pair, reward)

    def estimate(self, h: int, v_next: Floats, gamma: float, out: Floats) -> None:
        """out(s, a) = r̂(s, a) + γ·Σ P̂(s′ | s, a)·V(s′), for every pair. The sum is unrolled for speed."""
        self.expected_value(self.r_hat[h], self.p_hat[h], v_next, gamma, out)


@compiled
class Planner(PlanTables):
    def begin_episode(self) -> None:
        self.episode += 1
        self.value_iteration(self.model, 0)

    def value_iteration(self, model: Model, first_step: int) -> None:
        """From the last step back to `first_step`."""
        self.prepare_plan(model)  # calls the method's `weights`, if it has any, for each tried pair
        self.v[self.horizon, :] = 0.0  # V is 0 after the last step, as it is in a terminal state
        for h in range(self.horizon - 1, first_step - 1, -1):
            self.update_q(model, h)
            max_over_actions(self.q[h], self.v[h])  # V_h(s) = max_a Q_h(s, a)

    def update_q(self, model: Model, h: int) -> None:
        model.estimate(self.stage(h), self.v[h + 1], self.gamma, self.mean[h])  # mean = r̂ + γ·P̂·V_{h+1}
        step = self.prepare_step(model, h, self.reads_variance)
        for pair in range(self.pairs):
            self.q[h, pair] = self.q_value(self.stats(step, pair))
        self.check_step(h)  # for a NaN from a user's bonus

    def q_value(self, s: Stats) -> float:
        """Q_h(s, a), from that pair's statistics at step h."""
        raise NotImplementedError

    def act(self, step: int, state: int) -> int:
        return self.greedy_action(step, state)

    def greedy_action(self, h: int, state: int) -> int:
        """argmax_a Q_h(s, a), with ties broken at random."""
        return greedy_choice(self.q[h, state :: self.states], self.rng)  # the slice is Q_h(s, ·)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        successor = self.end_state if terminated else next_state
        self.model.record(self.stage(step), self.pair(state, action), reward, successor)


def pooled_model(problem: Problem) -> CountModel:
    return CountModel(problem, stages=1, prior_count=0.0)


def printed_model(problem: Problem) -> CountModel:
    return CountModel(problem, stages=problem.horizon, prior_count=1.0)


def slight_discount(problem: Problem) -> float:
    """γ = 1 - 0.005/H, which the default planners use where the printed ones have γ = 1.

    With time to spare every action ties, and the agent dawdles. This makes it prefer the sooner reward, and
    is too slight to change what is best on a slippery level.
    """
    return 1 - 0.005 / problem.horizon
