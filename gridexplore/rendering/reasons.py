"""Why an agent took its last action, worked out from its layers alone."""

import math

import numpy as np

from gridexplore.recording.frame import Snapshot
from gridexplore.support.tables import short_number


def why(snapshot: Snapshot) -> str:
    last, layers = snapshot.last, snapshot.keyframe.layers if snapshot.keyframe else {}
    if last is None:
        return ""
    row = {name: layer[last.state] for name, layer in layers.items() if layer.ndim == 2}
    if not snapshot.exact and layers:
        return "The numbers for this very step were not kept."
    action, value, chances = last.action, row.get("value"), row.get("policy")
    if value is None or value[action] < value.max():
        if chances is not None:
            return f"By chance: it had {chances[action]:.0%} of being drawn."
        return "" if value is None else "Not its highest total: it explored by chance."
    if (ties := int((value == value.max()).sum())) > 1:
        return f"A {ties}-way tie for the highest total, broken at random."
    if math.isinf(value[action]):
        return "Exploring: it has never been tried."
    lift = next((name for name in ("bonus", "noise") if name in row and "estimate" in row), None)
    runner_up = np.delete(value, action).max(initial=-math.inf)
    is_lifted = lift is not None and short_number(row[lift][action]) != "0"
    if not is_lifted and short_number(runner_up) == short_number(value[action]):
        return f"The highest total, but only by {value[action] - runner_up:.1g}."
    if lift is None or not is_lifted:
        return f"Its value, {short_number(value[action])}, is the highest."
    parts = f"estimate {short_number(row['estimate'][action])} plus {lift} {short_number(row[lift][action])}"
    if row["estimate"][action] < row["estimate"].max():
        return f"Exploring: {parts} beats a higher estimate."
    return f"The best {parts} comes out top."
