"""The transitions that one update learns from."""

from typing import NamedTuple

from torch import Tensor


class Batch(NamedTuple):
    """Observations are [seed, row, feature], and the rest [seed, row]. A user's module gets no seed axis.

    On the CPU, built-in networks get a one-hot observation as the index of its 1, which is [seed, row] too.
    """

    obs: Tensor  # s
    action: Tensor  # a
    reward: Tensor  # r, as a multiple of the level's largest reward
    next_obs: Tensor  # s′. It repeats s if the step ended the episode
    not_done: Tensor  # 0 if the step ended the episode. It is 1 otherwise, even if the time ran out
    episodic: Tensor  # what a novelty module's `observe` returned when the step was taken
    bootstrap_mask: Tensor  # random bits, drawn once when the step was taken
    weight: Tensor  # 0 for an extra replay of a novel step, and otherwise positive: see `ReplayBuffer.sample`
    beta: Tensor  # β, the present weight of novelty


def of_action(values: Tensor, action: Tensor) -> Tensor:
    """Pick [seed, row] entries out of [seed, row, action] values, such as Q(s, a) out of Q(s, ·)."""
    return values.gather(2, action[..., None]).squeeze(2)
