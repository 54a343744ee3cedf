"""SARSA (Rummery and Niranjan 1994): Q-learning towards r + γ·Q(s′, a′), for the a′ really taken next."""

from numpy.random import Generator

from gridexplore.agents.choosing import epsilon_greedy_choice
from gridexplore.agents.tabular.q_learning import QLearning, QLearningAgent
from gridexplore.support.jit import method
from gridexplore.world.problem import Problem


class SarsaAgent(QLearningAgent):
    @method
    def act(self, step: int, state: int) -> int:
        if step == 0:
            self.future_value(state)
        action: int = self.next_action[0]
        return action

    @method
    def future_value(self, state: int) -> float:
        """Commit to the next action, and give its value."""
        self.next_action[0] = epsilon_greedy_choice(self.q[state], self.epsilon.current(), self.rng)
        value: float = self.q[state, self.next_action[0]]
        return value


class Sarsa(QLearning, frozen=True, kw_only=True):
    """Learns the values of its own ε-greedy policy, so it keeps clear of risks."""

    def build(self, problem: Problem, rng: Generator) -> SarsaAgent:
        return SarsaAgent(*super().build(problem, rng))
