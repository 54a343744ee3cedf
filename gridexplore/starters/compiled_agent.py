"""A starter agent that runs as machine code: optimistic Q-learning. gridexplore runs this file as trusted code.

gridexplore watch four-rooms -a THIS_FILE::MyAgent:alpha=0.5
gridexplore bench --headless -l four-rooms -a THIS_FILE::MyAgent -a q-learning
"""

import numpy as np

import gridexplore
from gridexplore import Problem, epsilon_greedy_choice, largest


@gridexplore.compiled  # remove this line to use print() and a debugger
class MyAgent:
    def __init__(
        self, problem: Problem, rng: np.random.Generator, alpha: float = 0.5, epsilon: float = 0.0
    ) -> None:
        """This is plain Python. The compiled methods can use the numbers, arrays and `rng` that it stores."""
        self.rng, self.alpha, self.epsilon, self.gamma = rng, alpha, epsilon, 0.95
        self.q = np.full((problem.states, problem.actions), problem.reward_range[1], float)

    def begin_episode(self) -> None:
        """Optional, and compiled like the next two."""

    def act(self, step: int, state: int) -> int:
        return epsilon_greedy_choice(self.q[state], self.epsilon, self.rng)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """`terminated` is false when the horizon cuts an episode, so the next state still counts."""
        target = reward if terminated else reward + self.gamma * largest(self.q[next_state])
        self.q[state, action] += self.alpha * (target - self.q[state, action])

    def layers(self, step: int) -> dict[str, np.ndarray]:
        """Optional, and plain Python: arrays over states, or over states and actions, for the app to draw."""
        return {"value": self.q}
