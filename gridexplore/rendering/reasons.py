"""Why an agent took its last action, worked out from its layers."""

import math

import numpy as np

from gridexplore.recording.frame import Snapshot
from gridexplore.support.tables import short_number


def why(snapshot: Snapshot) -> str:
    last, layers = snapshot.last, snapshot.keyframe.layers if snapshot.keyframe else {}
    if last is None:
        return ""
    row = {name: layer[last.state] for name, layer in layers.items() if layer.ndim == 2}
    if not snapshot.exact and row.keys() & {"value", "policy"}:
        return "The numbers for this step were not kept."
    action, value, chances = last.action, row.get("value"), row.get("policy")
    if value is None or value[action] < value.max():
        if chances is not None:
            return f"By chance: it had {chances[action]:.0%} of being drawn."
        return "" if value is None else "Not its highest total: it explored by chance."
    if (ties := int((value == value.max()).sum())) > 1:
        return f"A {ties}-way tie for the highest total, broken at random."
    if math.isinf(value[action]):
        return "Exploring: it has never been tried."
    addition = next((name for name in ("bonus", "noise") if name in row and "estimate" in row), None)
    runner_up = np.delete(value, action).max(initial=-math.inf)
    has_addition = addition is not None and short_number(row[addition][action]) != "0"
    if not has_addition and short_number(runner_up) == short_number(value[action]):
        return f"The highest total, but only by {value[action] - runner_up:.1g}."
    if addition is None or not has_addition:
        return f"Its value, {short_number(value[action])}, is the highest."
    estimate, added = short_number(row["estimate"][action]), short_number(row[addition][action])
    parts = f"estimate {estimate} plus {addition} {added}"
    if row["estimate"][action] < row["estimate"].max():
        return f"Exploring: {parts} beats a higher estimate."
    return f"The best {parts} comes out top."
