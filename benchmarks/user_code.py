"""Bonuses and an agent as a user might write them, for speed.py to time."""

import math

import numpy as np

import gridexplore


def by_count(s):
    confidence = math.log(s.states * s.actions * (s.episode + 1))
    return 0.005 * math.sqrt(confidence / s.n)


def by_room(s):
    room = s.v_max - s.mean
    return 0.1 * room / math.sqrt(s.n)


def by_variance(s):
    return 0.02 * (math.sqrt(s.variance / s.n) + s.v_max / s.n)


@gridexplore.compiled
class QLearning:
    def __init__(self, problem, rng):
        self.q, self.rng = np.zeros((problem.states, problem.actions)), rng

    def act(self, step, state):
        return gridexplore.epsilon_greedy_choice(self.q[state], 0.1, self.rng)

    def learn(self, step, state, action, reward, next_state, terminated):
        target = reward if terminated else reward + 0.97 * gridexplore.largest(self.q[next_state])
        self.q[state, action] += 0.2 * (target - self.q[state, action])
