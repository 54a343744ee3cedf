"""SARSA (Rummery and Niranjan 1994): Q-learning towards the action a′ that is really taken next.

Q(s, a) ← Q(s, a) + α·(r + γ·Q(s′, a′) - Q(s, a))
"""

from numpy.random import Generator

from gridexplore.agents.choosing import epsilon_greedy_choice
from gridexplore.agents.tabular.q_learning import QLearning, QLearningAgent
from gridexplore.world.problem import Problem


class SarsaAgent(QLearningAgent):
    next_action = 0  # a′, which is chosen before Q(s, a) is updated

    def choose(self, state: int) -> int:
        return epsilon_greedy_choice(self.q[state], self.epsilon.current(), self.rng)

    def act(self, step: int, state: int) -> int:
        return self.choose(state) if step == 0 else self.next_action

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward
        if not terminated:
            self.next_action = self.choose(next_state)
            target += self.gamma * self.q[next_state, self.next_action]
        self.q[state, action] += self.alpha * (target - self.q[state, action])


class Sarsa(QLearning, frozen=True, kw_only=True):
    """Learns the values of its own ε-greedy policy, so it keeps clear of risks."""

    def build(self, problem: Problem, rng: Generator) -> SarsaAgent:
        return SarsaAgent(problem, rng, self)
