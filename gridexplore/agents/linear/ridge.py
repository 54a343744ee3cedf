"""Ridge regression on features φ, kept up to date one observation at a time.

Λ = λI + Σ φφᵀ,    θ = Λ⁻¹·Σ φ·y
"""

import numpy as np

from gridexplore.support.arrays import Floats


class Ridge:
    """Several targets y are regressed at once. Each stage has data of its own."""

    def __init__(self, features: Floats, penalty: float, targets: int, stages: int = 1) -> None:
        """`features` is [pair, feature], and the penalty is λ."""
        pairs, size = features.shape
        self.features = np.array(features.T, np.float64, order="C")  # [feature, pair]
        self.inverse = np.tile(np.eye(size) / penalty, (stages, 1, 1))  # Λ⁻¹
        self.theta = np.zeros((stages, targets, size))
        # φᵀΛ⁻¹φ, the squared width of each pair's interval
        self.leverage = np.tile(np.square(features).sum(axis=1) / penalty, (stages, 1))
        self.gain = np.zeros(size)  # Λ⁻¹φ, for the latest observation
        self.by_pair = np.zeros(pairs)  # scratch

    def observe(self, stage: int, pair: int, tracks_leverage: bool) -> None:
        """Add a pair's features with every target at 0, by Sherman and Morrison's formula.

        Follow it with `add_target` for each target that was not 0. The leverages are most of the cost.
        """
        features, inverse, gain = self.features[:, pair], self.inverse[stage], self.gain
        combine(inverse, features, gain)
        share = 1 / (1 + dot(gain, features))
        if tracks_leverage:
            combine(self.features, gain, self.by_pair)
            leverage = self.leverage[stage]
            for other in range(len(leverage)):
                leverage[other] = max(leverage[other] - share * self.by_pair[other] ** 2, 0.0)
        for row in range(len(gain)):
            for column in range(len(gain)):
                inverse[row, column] -= gain[row] * gain[column] * share
        for index in range(len(gain)):
            gain[index] *= share
        for target in range(self.theta.shape[1]):
            self.add_target(stage, target, -dot(self.theta[stage, target], features))

    def add_target(self, stage: int, target: int, value: float) -> None:
        for index in range(len(self.gain)):
            self.theta[stage, target, index] += value * self.gain[index]


def without_units(features: Floats) -> Floats:
    """[pair, feature], with each feature divided by its largest size and then no vector longer than 1.

    One penalty applies to all the features. Without this, one measured in cents would drown out the others.
    """
    sizes = np.abs(features).max(axis=0)
    scaled: Floats = features / np.where(sizes > 0, sizes, 1.0)
    return scaled / (float(np.linalg.norm(scaled, axis=1).max()) or 1.0)


def ridge_bytes(pairs: int, size: int, targets: int, stages: int = 1) -> int:
    return 8 * (2 * pairs * size + stages * (size * (size + targets) + pairs))


def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


def combine(rows: Floats, weights: Floats, out: Floats, first: int = 0) -> None:
    """out = Σ weights[i]·rows[i], for as many columns as `out` has room for, from `first` on."""
    for column in range(len(out)):
        out[column] = 0.0
    for index in range(len(rows)):
        weight, row = weights[index], rows[index, first:]
        if weight:
            for column in range(len(out)):
                out[column] += weight * row[column]
