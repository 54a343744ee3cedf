"""The layers that can be drawn as heatmaps, and their colour scales.

`visits` and `regret` are counted by the run. The others come from the agent's own `layers`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gridexplore.levels.level import Level
from gridexplore.recording.frame import Frame, Snapshot
from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.tables import short_number

SHADES = 24
_ORDER = ("bonus", "value", "uncertainty", "error", "regret", "visits")
# These are drawn as part of another layer, as arrows, or as an arm's posterior.
_NOT_LAYERS = ("noise", "estimate", "count", "policy", "posterior_alpha", "posterior_beta")
_COLOUR_MAPS = {"visits": "viridis", "error": "berlin", "value": "mako", "regret": "rocket"}


class Heat(NamedTuple):
    title: str
    values: Floats  # [state, action] or [state]
    merge: str = "mean"  # how the values of one cell combine: "mean", "max" or "sum"

    def by_state(self) -> Floats:
        merged: Floats = (
            self.values if self.values.ndim == 1 else getattr(np, self.merge)(self.values, axis=1)
        )
        return merged


class Scale(NamedTuple):
    layer: str
    low: float
    high: float

    @property
    def colour_map(self) -> str:
        return _COLOUR_MAPS.get(self.layer, "magma")

    @property
    def curve(self) -> str:
        """Visits span several powers of ten, so they get a log scale. Bonuses and regret get a square root."""
        return (
            {"visits": "log", "bonus": "sqrt", "regret": "sqrt"}.get(self.layer, "") if self.low >= 0 else ""
        )

    def ends(self) -> list[str]:
        return [
            f"{end:,.0f}" if self.layer == "visits" else short_number(end) for end in (self.low, self.high)
        ]

    def shades(self, values: Floats) -> Ints:
        """From 0 to SHADES - 1, or -1 where there is nothing to show."""
        blank = np.isnan(values) | (values == 0 if self.layer in ("visits", "regret") else False)
        within = np.clip(np.where(blank, self.low, values), self.low, self.high)
        if self.curve == "log":
            share = np.log(within) / (np.log(self.high) or 1)
        else:
            share = ((within - self.low) / (self.high - self.low or 1)) ** (0.5 if self.curve else 1)
        return np.where(blank, -1, np.minimum(share * SHADES, SHADES - 1).astype(np.int64))


def layer_names(frame: Frame) -> list[str]:
    """The layers that at least one agent can show, in the order in which Tab goes through them."""
    offered = dict.fromkeys(name for m in frame.snapshots if m.keyframe for name in m.keyframe.layers)
    shown = {
        "regret",
        "visits",
        *offered,
        *["bonus"] * ("noise" in offered),
        *["error"] * ("value" in offered),
    }
    return [name for name in dict.fromkeys([*_ORDER, *offered]) if name in shown and name not in _NOT_LAYERS]


def heat_of(name: str, snapshot: Snapshot, level: Level) -> Heat | None:
    keyframe, layers = snapshot.shown_keyframe, snapshot.layers
    if name == "visits":
        return Heat(name, snapshot.visits.astype(np.float64), "sum")
    if name == "regret":
        return Heat(name, snapshot.regret_by_pair, "sum")
    if name == "bonus" and "bonus" not in layers and "noise" in layers:
        return Heat("noise", np.abs(layers["noise"]))
    if name == "error" and keyframe and "value" in layers:
        if level.world.horizon == 1 and layers["value"].ndim == 2:
            return Heat("value - mean", layers["value"] - level.world.mean_rewards(keyframe.episode))
        optimal = level.solution.state_values(keyframe.step, level.world.phase(keyframe.episode))
        return Heat("value - V*", Heat(name, layers["value"], "max").by_state() - optimal)
    return Heat(name, layers[name], "max" if name == "value" else "mean") if name in layers else None


def greedy_actions(snapshot: Snapshot) -> Ints | None:
    """The agent's greedy action in each state, or -1 where several tie."""
    scores = snapshot.layers.get("policy", snapshot.layers.get("value"))
    if scores is None or scores.ndim == 1:
        return None
    alone = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(alone, scores.argmax(axis=1), -1)


@dataclass
class Scales:
    """Gives all the agents one scale for each layer. A bonus's scale never shrinks, so that it is seen to fade."""

    _peak_bonus: dict[str, float] = field(default_factory=dict)

    def shared(self, layer: str, shown: Sequence[Floats]) -> Scale:
        values = np.concatenate([np.zeros(0), *(each.ravel() for each in shown)])
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
        if layer == "visits":
            return Scale(layer, 1.0, max(high, 2.0))
        if layer == "error":
            return Scale(layer, -max(-low, high, 1e-9), max(-low, high, 1e-9))
        if layer in ("bonus", "uncertainty"):
            high = self._peak_bonus[layer] = max(high, self._peak_bonus.get(layer, 0.0))
        return Scale(layer, min(low, 0.0), high if high > min(low, 0.0) else 1.0)
