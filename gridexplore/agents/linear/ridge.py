"""Ridge regression on features, kept up to date one observation at a time."""

from typing import NamedTuple

import numpy as np

from gridexplore.support.arrays import Floats
from gridexplore.support.jit import jitable


class Ridge(NamedTuple):
    """With Λ = λI + Σφφᵀ, several targets are regressed at once. Each stage has its own data."""

    features: Floats  # [feature, pair]
    inverse: Floats  # [stage, feature, feature]: Λ⁻¹
    weights: Floats  # [stage, target, feature]: Λ⁻¹·Σφy
    leverage: Floats  # [stage, pair]: φᵀΛ⁻¹φ, the squared width of each pair's interval
    gain: Floats  # [feature], scratch
    by_pair: Floats  # [pair], scratch


def blank_ridge(features: Floats, penalty: float, targets: int, stages: int = 1) -> Ridge:
    """`features` is [pair, feature]."""
    pairs, size = features.shape
    return Ridge(
        np.ascontiguousarray(features.T, np.float64),
        np.tile(np.eye(size) / penalty, (stages, 1, 1)),
        np.zeros((stages, targets, size)),
        np.tile(np.square(features).sum(axis=1) / penalty, (stages, 1)),
        np.zeros(size),
        np.zeros(pairs),
    )


def ridge_bytes(pairs: int, size: int, targets: int, stages: int = 1) -> int:
    return 8 * (2 * pairs * size + stages * (size * (size + targets) + pairs))


@jitable
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@jitable
def combine(rows: Floats, weights: Floats, out: Floats, first: int = 0) -> None:
    """out = Σ weights[i]·rows[i], for as many columns as it has room for from `first` on."""
    for column in range(len(out)):
        out[column] = 0.0
    for index in range(len(rows)):
        weight, row = weights[index], rows[index, first:]
        if weight:
            for column in range(len(out)):
                out[column] += weight * row[column]


@jitable
def observe(ridge: Ridge, stage: int, pair: int, tracks_leverage: bool) -> None:
    """Add a pair's features with every target at 0, by Sherman and Morrison's formula.

    Follow it with `add_target` for each target that was not 0. Keeping every pair's leverage is most of the cost.
    """
    features, inverse, gain = ridge.features[:, pair], ridge.inverse[stage], ridge.gain
    combine(inverse, features, gain)
    share = 1 / (1 + dot(gain, features))
    if tracks_leverage:
        combine(ridge.features, gain, ridge.by_pair)
        leverage = ridge.leverage[stage]
        for other in range(len(leverage)):
            leverage[other] = max(leverage[other] - share * ridge.by_pair[other] ** 2, 0.0)
    for row in range(len(gain)):
        for column in range(len(gain)):
            inverse[row, column] -= gain[row] * gain[column] * share
    for index in range(len(gain)):
        gain[index] *= share
    for target in range(ridge.weights.shape[1]):
        add_target(ridge, stage, target, -dot(ridge.weights[stage, target], features))


@jitable
def add_target(ridge: Ridge, stage: int, target: int, value: float) -> None:
    for index in range(len(ridge.gain)):
        ridge.weights[stage, target, index] += value * ridge.gain[index]
