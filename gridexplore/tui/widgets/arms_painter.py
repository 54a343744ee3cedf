"""Drawing a bandit: a row for each arm, with its pulls, and its interval or posterior on a shared axis."""

from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from gridexplore.rendering.layers import Scale
from gridexplore.rendering.posteriors import Posterior
from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.tables import short_number
from gridexplore.tui.styles import Line, TextStyles

_HEIGHTS = " ▁▂▃▄▅▆▇█"
_ROOM_FOR_NUMBERS = 21  # columns, besides those of an arm's number and count


class ArmValues(NamedTuple):
    """What is drawn for one context's arms. `pulls` and `layers` describe the same moment."""

    pulls: Ints
    layers: dict[str, Floats]  # [arm]
    reward_range: tuple[float, float]
    posterior: Posterior | None = None
    as_of: int | None = None  # the number of pulls at that moment, if the run has moved on since
    truth: Floats | None = None  # the true means, unless they are hidden
    heat: tuple[Scale, Ints] | None = None
    chosen: int | None = None
    cursor: int | None = None


class ArmRows:
    """Which arms a panel shows, and on which lines. Where they do not all fit, it scrolls."""

    def __init__(self, arms: int, height: int, focus: int) -> None:
        room = arms if arms == height - 1 else max(height - 2, 1)  # drop the key rather than an arm
        self.pitch = min(max(room // arms, 1), 3)
        first = min(focus // room * room, max(arms - room, 0))
        self.arms = range(first, min(first + room, arms))
        self.top = max(room - len(self.arms) * self.pitch, 0) // 2

    def arm_at(self, y: int) -> int | None:
        index = (y - self.top) // self.pitch
        return self.arms[index] if 0 <= index < len(self.arms) else None


def paint_arms(arms: ArmValues, rows: ArmRows, width: int, styles: TextStyles, colour: Style) -> list[Line]:
    label_width, count_width = len(str(len(arms.pulls))), len(f"{arms.pulls.max():,}")
    is_narrow = width < label_width + count_width + _ROOM_FOR_NUMBERS  # then the axis alone shows estimates
    swatch, gap = (1, "") if is_narrow else (2, " ")
    left = 1 + len(gap) + label_width + 1 + swatch * bool(arms.heat) + count_width + 2 + len(gap)
    axis = _Axis(*arms.reward_range, max(width - left - 8 * (not is_narrow), 2))
    lines: list[Line] = [[] for _ in range(rows.top)]
    for arm in rows.arms:
        label = f"{'►' if arm == arms.chosen else ' '}{gap}{arm + 1:>{label_width}}"
        estimate = arms.layers["estimate"][arm] if "estimate" in arms.layers else np.nan
        track, below = _marks(arms, arm, axis, styles, colour, separate=rows.pitch > 1)
        lines.append(
            [
                Segment(label, styles.strong + Style(reverse=arm == arms.cursor)),
                Segment(" ", styles.text),
                *(styles.swatch(arms.heat[0], arms.heat[1][arm], swatch) if arms.heat else []),
                Segment(f"{gap}{arms.pulls[arm]:>{count_width},}× ", styles.faint),
                *track,
                Segment(
                    f"{'?' if np.isnan(estimate) else short_number(estimate):>7}" * (not is_narrow),
                    styles.text,
                ),
            ]
        )
        lines += [[Segment(" " * left, styles.text), *below], []][: rows.pitch - 1]
    low, high = (f"{end:g}" for end in arms.reward_range)
    hidden = len(arms.pulls) - len(rows.arms)
    more = f" {hidden} more" if hidden else ""
    ends = low + high.rjust(axis.width - len(low)) if len(low + high) < axis.width else ""
    lines.append([Segment(more.ljust(left) + ends, styles.faint)])
    return [*lines, _key(arms, width, styles)]


class _Axis(NamedTuple):
    low: float
    high: float
    width: int

    def column(self, value: float) -> int:
        return round(
            float(np.clip((value - self.low) / (self.high - self.low or 1), 0, 1)) * (self.width - 1)
        )


def _marks(
    arms: ArmValues, arm: int, axis: _Axis, styles: TextStyles, colour: Style, separate: bool
) -> tuple[Line, Line]:
    """The arm's own line, and the line below it, which has its true mean if `separate` allows."""
    number = {name: float(layer[arm]) for name, layer in arms.layers.items() if not np.isnan(layer[arm])}
    track, below = [Segment("·", styles.edge)] * axis.width, [Segment(" ", styles.text)] * axis.width
    estimate, spread = number.get("estimate"), number.get(_interval_layer(arms), 0.0)
    if arms.posterior:
        density = np.nan_to_num(arms.posterior.curve(arm, np.linspace(axis.low, axis.high, axis.width)))
        for column, height in enumerate((density * (len(_HEIGHTS) - 1)).round().astype(int).tolist()):
            track[column] = Segment(_HEIGHTS[height], colour) if height else track[column]
    elif estimate is not None:
        if spread:
            first, last = axis.column(estimate - spread), axis.column(estimate + spread)
            track[first : last + 1] = [Segment("─", colour)] * (last + 1 - first)
            track[first] = Segment("├" if estimate - spread >= axis.low else "─", colour)
            track[last] = Segment("┤" if estimate + spread <= axis.high else "→", colour)
        if np.isfinite(spread):
            track[axis.column(estimate)] = Segment("●", colour)
    if np.isfinite(draw := number.get("estimate", np.nan) + number.get("noise", np.nan)):
        (below if separate else track)[axis.column(draw)] = Segment("◆", styles.strong)
    if arms.truth is not None:
        (below if separate else track)[axis.column(arms.truth[arm])] = Segment("▲", styles.good)
    return list(Segment.simplify(track)), list(Segment.simplify(below))


def _interval_layer(arms: ArmValues) -> str:
    """An optimistic agent's interval reaches to its bound, the estimate plus the bonus."""
    return "bonus" if "bonus" in arms.layers else "uncertainty"


def _key(arms: ArmValues, width: int, styles: TextStyles) -> Line:
    parts = [] if arms.as_of is None else [f"as of pull {arms.as_of:,}"]
    parts += ["▲ true mean"] * (arms.truth is not None)
    parts += ["◆ draw"] * ({"estimate", "noise"} <= arms.layers.keys())
    if arms.posterior:
        parts.append("▃▇▃ posterior")
    elif "estimate" in arms.layers:
        interval = "├┤ bound" if "bonus" in arms.layers else "├┤ uncertainty"
        parts += ["● estimate", *[interval] * (_interval_layer(arms) in arms.layers)]
    while len("  ".join(parts)) > width:
        parts.pop()
    return [Segment("  ".join(parts).center(width), styles.faint)]
