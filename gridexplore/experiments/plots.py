"""Figures from a folder of results: curves with 95% bands, and regret against an option."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gridexplore.errors import InputError, printable, suggest
from gridexplore.experiments.statistics import Estimate, log_log_slope, mean_and_margin
from gridexplore.experiments.store import Row, Store
from gridexplore.runs.run import curve_marks
from gridexplore.support.arrays import Floats
from gridexplore.support.files import atomic_write
from gridexplore.support.labels import join_options, split_options

_FORMATS = ("png", "svg", "pdf")
_MOST_PANELS = 24
_TITLES = {
    "regret": "Cumulative regret",
    "reward": "Reward per episode",
    "optimal": "Optimal actions (%)",
    "coverage": "State-action pairs tried (%)",
}
# Okabe and Ito's colours, which stay apart for colour-blind readers; the dashes do so in print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_PAPER: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
}


class Series(NamedTuple):
    row: Row
    regret: Estimate
    mean: Floats  # [mark], of the measure shown
    margin: Floats


class _Pen:
    """Gives each label one look throughout a figure, and one legend entry."""

    def __init__(self) -> None:
        self._looks = zip(cycle(_COLOURS), cycle(_DASHES))
        self._by_label: dict[str, Any] = defaultdict(lambda: next(self._looks))
        self.handles: dict[str, Any] = {}

    def draw(self, axes: Axes, label: str, x: Any, mean: Any, margin: Any, **style: Any) -> None:
        colour, dashes = self._by_label[label]
        (self.handles[label],) = axes.plot(
            x, mean, **{"color": colour, "linestyle": dashes, "lw": 1.4} | style
        )
        if np.isfinite(margin).all():
            axes.fill_between(
                x, np.subtract(mean, margin), np.add(mean, margin), color=colour, alpha=0.18, lw=0
            )


Panel = Callable[[Axes, _Pen], None]


def plot_results(
    folder: Path, out: Path, show: str = "regret", against: str | None = None, overwrite: bool = False
) -> None:
    kind = out.suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise InputError(f"{out}: the name must end in .png, .svg or .pdf")
    with matplotlib.rc_context(_PAPER):
        figure = draw_figure(Store.open(folder), show, against)
        with atomic_write(out, overwrite=overwrite) as file:
            figure.savefig(file, format=kind, dpi=200)


def draw_figure(store: Store, show: str = "regret", against: str | None = None) -> Figure:
    """By default, each level's curves, and regret against any agent option that takes three values or more."""
    series = [found for number in range(len(store.experiment.rows)) if (found := _load(store, number, show))]
    if not series:
        raise InputError(f"{store.folder}: no run has finished yet")
    if against == "episodes" and not _lengths_vary(series):
        raise InputError("--against episodes: every run has the same length; give a suite a list of them")
    if against == "episodes" or (
        against is None and len({(s.row.level, s.row.agent) for s in series}) < len(series)
    ):
        panels: list[Panel] = [partial(_draw_rates, series)]
    elif against:
        panels = _sensitivity_panels(series, against)
    else:
        by_level = _grouped(series, lambda s: s.row.level)
        panels = [partial(_draw_curves, level, group, show) for level, group in by_level.items()]
        panels += [panel for option in _swept(series) for panel in _sensitivity_panels(series, option)]
    if len(panels) > _MOST_PANELS:
        raise InputError(f"{store.folder}: {len(panels)} panels are too many; use --against to fold them")

    columns = len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else 3
    rows = -(-len(panels) // columns)
    figure, pen = Figure(layout="constrained"), _Pen()
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.grid(alpha=0.25, lw=0.5)
        panel(axes, pen)
    width = max(3.3 * columns, 4.4)
    across = max(1, min(len(pen.handles), int(width / (0.6 + 0.065 * max(map(len, pen.handles))))))
    figure.set_size_inches(width, 2.7 * rows + 0.2 * -(-len(pen.handles) // across))
    labels = map(_literal, pen.handles)
    figure.legend(pen.handles.values(), labels, loc="outside lower center", ncols=across, frameon=False)
    return figure


def _load(store: Store, number: int, show: str) -> Series | None:
    row, totals, measures = store.experiment.rows[number], [], []
    for outcome in store.load(number):
        assert outcome.curve is not None
        totals.append(outcome.curve[-1, 0])
        measures.append(_measure(outcome.curve, row, show))
    return Series(row, Estimate.of(totals), *mean_and_margin(np.array(measures))) if totals else None


def _measure(curve: Floats, row: Row, show: str) -> Floats:
    _, reward, steps, best_steps, _ = np.diff(curve, axis=0, prepend=0).T
    measures = {
        "regret": curve[:, 0].copy(),
        "reward": reward / np.diff(curve_marks(row.episodes), prepend=0),
        "optimal": 100 * best_steps / steps,
        "coverage": 100 * curve[:, 4] / row.pairs,
    }
    measure: Floats = measures[show]
    return measure


def _draw_curves(level: str, series: Sequence[Series], show: str, axes: Axes, pen: _Pen) -> None:
    # Dashes cannot be told on a curve that is itself ragged.
    style = {"linestyle": "-", "lw": 0.7} if show in ("reward", "optimal") else {}
    for each in series:
        pen.draw(axes, each.row.agent, curve_marks(each.row.episodes), each.mean, each.margin, **style)
    axes.set(title=_literal(level), xlabel="Episode", ylabel=_TITLES[show], xlim=(0, None))
    if show != "reward":
        axes.set_ylim(bottom=0)


def _draw_rates(series: Sequence[Series], axes: Axes, pen: _Pen) -> None:
    for agent, group in _grouped(series, lambda s: s.row.agent).items():
        by_length = dict(sorted(_grouped(group, lambda s: s.row.episodes).items()))
        mean, margin = zip(*(max(s.regret for s in each) for each in by_length.values()), strict=True)
        slope = f", slope {log_log_slope(list(by_length), mean):.2f}" if len(by_length) > 1 else ""
        pen.draw(axes, agent + slope, list(by_length), mean, margin, marker="o", markersize=3.5)
    axes.set(xlabel="Episodes in the run", ylabel="Regret on the worst level", xscale="log", yscale="log")


def _sensitivity_panels(series: Sequence[Series], option: str) -> list[Panel]:
    """The option may be an agent's or a level's. It is taken out of the labels, and becomes the x axis."""
    lines: dict[str, dict[str, dict[float, Estimate]]] = defaultdict(lambda: defaultdict(dict))
    offered = set()
    for each in series:
        (level, of_level), (agent, of_agent) = split_options(each.row.level), split_options(each.row.agent)
        offered |= of_level.keys() | of_agent.keys()
        value = of_agent.pop(option, None) if option in of_agent else of_level.pop(option, None)
        if isinstance(value, int | float):
            lines[join_options(level, of_level)][join_options(agent, of_agent)][value] = each.regret
    if not lines:
        offered |= {"episodes"} if _lengths_vary(series) else set()
        raise InputError(
            f"--against {option}: no number of that name varies; {suggest(option, sorted(offered))}"
        )
    return [partial(_draw_sensitivity, level, option, by_agent) for level, by_agent in lines.items()]


def _draw_sensitivity(
    level: str, option: str, lines: dict[str, dict[float, Estimate]], axes: Axes, pen: _Pen
) -> None:
    for agent, points in lines.items():
        mean, margin = zip(*(points[x] for x in sorted(points)), strict=True)
        pen.draw(axes, agent, sorted(points), mean, margin, marker="o", markersize=3.5)
    xs = [x for points in lines.values() for x in points]
    ys = [estimate.mean for points in lines.values() for estimate in points.values()]
    axes.set(
        title=_literal(level),
        xlabel=_literal(option),
        ylabel="Total regret",
        xscale=_scale(xs),
        yscale=_scale(ys),
    )


def _scale(values: Sequence[float]) -> str:
    return "log" if 0 < 20 * min(values) <= max(values) else "linear"


def _lengths_vary(series: Sequence[Series]) -> bool:
    return len({each.row.episodes for each in series}) > 1


def _swept(series: Sequence[Series]) -> list[str]:
    values: dict[tuple[str, str], set[float]] = defaultdict(set)
    for each in series:
        agent, options = split_options(each.row.agent)
        for option, value in options.items():
            values[agent, option] |= {value} if isinstance(value, int | float) else set()
    return list(dict.fromkeys(option for (_, option), found in values.items() if len(found) >= 3))


def _grouped(series: Sequence[Series], key: Callable[[Series], Any]) -> dict[Any, list[Series]]:
    groups = defaultdict(list)
    for each in series:
        groups[key(each)].append(each)
    return groups


def _literal(text: str) -> str:
    """Matplotlib would read text between dollars as mathematics."""
    return printable(text).replace("$", r"\$")
