"""UCB-VI as a student might hand it in."""

import numpy as np

from gridexplore.world.problem import Problem


class Agent:
    def __init__(self, problem: Problem, rng: np.random.Generator, c: float = 0.1) -> None:
        states, actions, horizon = problem.states, problem.actions, problem.horizon
        self.rng, self.c = rng, c
        self.tries = np.zeros((states, actions))
        self.rewards = np.zeros((states, actions))
        self.arrivals = np.zeros((states, actions, states))
        self.q = np.zeros((horizon, states, actions))

    def begin_episode(self) -> None:
        n, v = np.maximum(self.tries, 1), np.zeros(len(self.tries))
        for step in reversed(range(len(self.q))):
            most = len(self.q) - step
            optimistic = (self.rewards + self.arrivals @ v) / n + self.c / np.sqrt(n)
            self.q[step] = np.where(self.tries > 0, np.minimum(optimistic, most), most)
            v = self.q[step].max(axis=1)

    def act(self, step: int, state: int) -> int:
        q = self.q[step, state]
        return int(self.rng.choice(np.flatnonzero(q == q.max())))

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.tries[state, action] += 1
        self.rewards[state, action] += reward
        if not terminated:
            self.arrivals[state, action, next_state] += 1
