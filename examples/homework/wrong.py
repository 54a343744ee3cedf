"""The same UCB-VI with one slip: it does not notice that an episode has ended."""

import right


class Agent(right.Agent):
    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        super().learn(step, state, action, reward, next_state, terminated=False)
