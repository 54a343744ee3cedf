"""A starter agent: Q-learning with a count bonus. gridexplore runs this file as trusted code.

gridexplore watch four-rooms -a THIS_FILE::MyAgent:rate=0.5
gridexplore bench --headless -l four-rooms -a THIS_FILE::MyAgent -a ucb-vi
"""

import numpy as np

from gridexplore import Problem


class MyAgent:
    def __init__(
        self, problem: Problem, rng: np.random.Generator, rate: float = 0.5, bonus: float = 0.1
    ) -> None:
        """`problem` has states, actions, horizon and episodes. Draw from `rng`, so that seeds repeat."""
        self.rng, self.rate, self.bonus = rng, rate, bonus
        self.q = np.ones((problem.states, problem.actions))
        self.counts = np.zeros((problem.states, problem.actions))

    def begin_episode(self) -> None:
        """Optional: a planner would plan here."""

    def act(self, step: int, state: int) -> int:
        scores = self.q[state] + self.bonus / np.sqrt(1 + self.counts[state])
        return int(self.rng.choice(np.flatnonzero(scores == scores.max())))

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """`terminated` is false when the horizon cuts an episode, so the next state still counts."""
        target = reward if terminated else reward + 0.95 * self.q[next_state].max()
        self.q[state, action] += self.rate * (target - self.q[state, action])
        self.counts[state, action] += 1

    def layers(self, step: int) -> dict[str, np.ndarray]:
        """Optional: arrays over states, or over states and actions, for the app to draw."""
        bonus = self.bonus / np.sqrt(1 + self.counts)
        return {"value": self.q + bonus, "estimate": self.q, "bonus": bonus}
