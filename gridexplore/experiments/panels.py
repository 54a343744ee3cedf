"""What a figure shows: stored runs, arranged as panels of lines. plots.py draws them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridexplore.errors import InputError, suggest
from gridexplore.experiments.manifest import Row
from gridexplore.experiments.statistics import Estimate, log_log_slope, mean_and_margin
from gridexplore.experiments.store import Store
from gridexplore.runs.run import curve_marks
from gridexplore.support.arrays import Floats
from gridexplore.support.labels import join_options, split_options
from gridexplore.support.tables import counted

# For each measure, the name of its curve and the name of its value for a whole run.
_AXIS_NAMES = {
    "regret": ("Cumulative regret", "Total regret"),
    "reward": ("Reward per episode", "Reward per episode"),
    "optimal": ("Optimal actions (%)", "Optimal actions (%)"),
    "coverage": ("State-action pairs tried (%)", "State-action pairs tried (%)"),
}


class Series(NamedTuple):
    """One measure of one row, averaged over its seeds. A margin is half the width of a 95% interval."""

    row: Row
    seeds: int  # that finished
    overall: Estimate  # for the whole run
    mean: Floats  # at each point of the curve
    margin: Floats


class Line(NamedTuple):
    label: str
    x: ArrayLike | None  # None for a horizontal line across the panel
    mean: ArrayLike
    margin: ArrayLike


class Panel(NamedTuple):
    title: str
    x_name: str
    y_name: str
    lines: list[Line]
    is_curve: bool = False  # whether x is the episode within a run
    log_x: bool = False
    log_y: bool = False


def load_series(store: Store, measure: str) -> list[Series]:
    """One series for each row that has a finished run."""
    series = []
    for number, row in enumerate(store.experiment.rows):
        runs = [_measure(run.curve, row, measure) for run in store.load(number) if run.curve is not None]
        if runs:
            curves, overall = zip(*runs, strict=True)
            series.append(Series(row, len(runs), Estimate.of(overall), *mean_and_margin(np.array(curves))))
    return series


def _measure(totals: Floats, row: Row, measure: str) -> tuple[Floats, float]:
    """A measure's curve for one run, and its value for the run as a whole."""
    regret, reward, steps, best_steps, pairs_tried = totals.T
    if measure in ("regret", "coverage"):
        curve = regret.copy() if measure == "regret" else 100 * pairs_tried / row.pairs
        return curve, curve[-1]
    amount, per = (reward, curve_marks(row.episodes)) if measure == "reward" else (100 * best_steps, steps)
    return np.diff(amount, prepend=0) / np.diff(per, prepend=0), amount[-1] / per[-1]


def choose_panels(series: Sequence[Series], show: str | None, against: str | None) -> list[Panel]:
    """By default: each level's curves, and a panel for each agent option that takes three values or more.

    If an agent ran on a level for several lengths, the default is regret against length instead.
    """
    measure = show or "regret"
    has_several_lengths = len({(each.row.level, each.row.agent) for each in series}) < len(series)
    if against == "episodes" or (has_several_lengths and not against and not show):
        return [_against_episodes(series, measure)]
    if against:
        return _against_option(series, measure, against, with_others=True)
    panels = [
        Panel(
            title,
            "Episode",
            _AXIS_NAMES[measure][0],
            [Line(each.row.agent, curve_marks(each.row.episodes), each.mean, each.margin) for each in group],
            is_curve=True,
        )
        for title, group in _by_title(series, lambda each: each.row.level).items()
    ]
    for option in _swept_options(series):
        panels += _against_option(series, measure, option, with_others=False)
    return panels


def _against_episodes(series: Sequence[Series], measure: str) -> Panel:
    """Each agent's worst result over the levels, for each length of run."""
    if not _lengths_vary(series):
        raise InputError("--against episodes: every run has the same length; give a suite a list of them")
    worst, lines = max if measure == "regret" else min, []
    for agent, group in _grouped(series, lambda each: each.row.agent).items():
        by_length = _grouped(group, lambda each: each.row.episodes)
        points = {length: worst(each.overall for each in same) for length, same in by_length.items()}
        means = [point.mean for point in points.values()]
        has_slope = measure == "regret" and len(points) > 1 and min(means) > 0
        slope = f", slope {log_log_slope(list(points), means):.2f}" if has_slope else ""
        lines.append(_line(agent + slope, points))
    levels = _grouped(series, lambda each: each.row.level)
    title = series[0].row.level if len(levels) == 1 else f"The worst of {len(levels)} levels"
    log_y = measure == "regret" and min(np.min(line.mean) for line in lines) > 0  # a log axis would hide a 0
    return Panel(title, "Episodes in the run", _AXIS_NAMES[measure][1], lines, log_x=True, log_y=log_y)


class _Point(NamedTuple):
    """Where a series goes in a plot against an option. The option is taken out of the label that had it."""

    level: str
    agent: str
    x: float | None  # None if the series does not have the option


def _against_option(series: Sequence[Series], measure: str, option: str, with_others: bool) -> list[Panel]:
    """With `with_others`, an agent that lacks the option is drawn as a horizontal line."""
    if all(_place(each.row, option).x is None for each in series):
        labels = (label for each in series for label in (each.row.level, each.row.agent))
        offered = {name for label in labels for name in _numbers(label)}
        offered |= {"episodes"} if _lengths_vary(series) else set()
        raise InputError(
            f"--against {option}: no number of that name varies; {suggest(option, sorted(offered))}"
        )
    panels = []
    for title, group in _by_title(series, lambda each: _place(each.row, option).level).items():
        by_agent: dict[str, dict[float, Estimate]] = defaultdict(dict)
        others = []
        for each in group:
            _, agent, x = _place(each.row, option)
            if x is not None:
                by_agent[agent][x] = each.overall
            elif with_others:
                others.append(Line(agent, None, *each.overall))
        if lines := [*(_line(agent, found) for agent, found in by_agent.items()), *others]:
            log_x = _spans_decades([x for found in by_agent.values() for x in found])
            log_y = measure == "regret" and _spans_decades(np.hstack([line.mean for line in lines]))
            panels.append(Panel(title, option, _AXIS_NAMES[measure][1], lines, log_x=log_x, log_y=log_y))
    return panels


def _place(row: Row, option: str) -> _Point:
    if found := _take_number(row.agent, option):
        # The line needs a name of its own, since the same agent may also have run with its default.
        return _Point(row.level, f"{found[0]} (by {option})", found[1])
    if found := _take_number(row.level, option):
        return _Point(found[0], row.agent, found[1])
    return _Point(row.level, row.agent, None)


def _take_number(label: str, option: str) -> tuple[str, float] | None:
    """If the label gives this option a number, return the label without the option, and the number."""
    for key, value in _numbers(label).items():
        if _option_name(key) == _option_name(option):
            name, options = split_options(label)
            del options[key]
            return join_options(name, options), value
    return None


def _numbers(label: str) -> dict[str, float]:
    return {key: value for key, value in split_options(label)[1].items() if isinstance(value, int | float)}


def _option_name(key: str) -> str:
    return key.lower().replace("-", "_")


def _swept_options(series: Sequence[Series]) -> list[str]:
    values: dict[tuple[str, str], set[float]] = defaultdict(set)
    for each in series:
        for option, value in _numbers(each.row.agent).items():
            values[split_options(each.row.agent)[0], _option_name(option)].add(value)
    return list(dict.fromkeys(option for (_, option), found in values.items() if len(found) >= 3))


def _line(label: str, points: dict[Any, Estimate]) -> Line:
    xs = sorted(points)
    return Line(label, xs, [points[x].mean for x in xs], [points[x].margin for x in xs])


def _spans_decades(values: Sequence[float] | Floats) -> bool:
    return len(values) > 0 and bool(0 < 20 * min(values) <= max(values))


def _lengths_vary(series: Sequence[Series]) -> bool:
    return len({each.row.episodes for each in series}) > 1


def _by_title(series: Sequence[Series], level: Callable[[Series], str]) -> dict[str, list[Series]]:
    """Each level gets a panel for each length of run, as runs of different lengths cannot be compared."""
    if not _lengths_vary(series):
        return _grouped(series, level)
    return _grouped(series, lambda each: f"{level(each)}, {counted(each.row.episodes, 'episode')}")


def _grouped(series: Iterable[Series], key: Callable[[Series], Any]) -> dict[Any, list[Series]]:
    groups = defaultdict(list)
    for each in series:
        groups[key(each)].append(each)
    return groups
