"""Why an agent took its last action, worked out from its layers alone."""

from gridexplore.replays.frame import Moment


def why(moment: Moment) -> str:
    last, layers = moment.last, moment.beliefs.layers if moment.beliefs else {}
    if last is None:
        return ""
    row = {name: layer[last.state] for name, layer in layers.items() if layer.ndim == 2}
    if not moment.exact and layers:
        return "The numbers for this very step were not kept."
    action, value, chances = last.action, row.get("value"), row.get("policy")
    if value is None or value[action] < value.max():
        if chances is not None:
            return f"By chance: it had {chances[action]:.0%} of being drawn."
        return "" if value is None else "Not its highest total: it explored by chance."
    ties = int((value == value.max()).sum())
    untried = int(moment.visits[last.state, action]) == 1
    if ties > 1:
        return f"A {ties}-way tie for the highest total, broken at random."
    if "estimate" in row and row["estimate"][action] < row["estimate"].max():
        lift = "bonus" if "bonus" in row else "noise"
        return f"Exploring: {'it was untried, so ' * untried}its {lift} lifted it over a better estimate."
    return (
        "It had never tried this one." if untried else "It had the highest total, and the best estimate too."
    )
