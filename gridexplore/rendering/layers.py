"""The layers that can be drawn as heat: some come from the run's books, and the others from the agent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gridexplore.levels.level import Level
from gridexplore.recording.frame import Frame, Keyframe, Snapshot
from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.tables import short_number

SHADES = 24
_USUAL = ("bonus", "value", "uncertainty", "error", "regret", "visits")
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
        """Counts span decades, and bonuses fade as their root."""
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
    """Those that at least one agent can show."""
    offered = dict.fromkeys(name for m in frame.snapshots if m.keyframe for name in m.keyframe.layers)
    shown = {
        "regret",
        "visits",
        *offered,
        *["bonus"] * ("noise" in offered),
        *["error"] * ("value" in offered),
    }
    return [name for name in dict.fromkeys([*_USUAL, *offered]) if name in shown and name not in _NOT_LAYERS]


def shown_keyframe(snapshot: Snapshot) -> Keyframe | None:
    return snapshot.plan or snapshot.keyframe


def heat_of(name: str, snapshot: Snapshot, level: Level) -> Heat | None:
    keyframe = shown_keyframe(snapshot)
    layers = keyframe.layers if keyframe else {}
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


def favourite_actions(snapshot: Snapshot) -> Ints | None:
    """The action that the agent likes best in each state, or -1 where several tie."""
    keyframe = shown_keyframe(snapshot)
    scores = keyframe.layers.get("policy", keyframe.layers.get("value")) if keyframe else None
    if scores is None or scores.ndim == 1:
        return None
    alone = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(alone, scores.argmax(axis=1), -1)


@dataclass
class Scales:
    """One scale for all the agents. A bonus's scale never shrinks, or its fading could not be seen."""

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
