"""Drawing a results folder as a figure, with Matplotlib. panels.py decides what the figure shows."""

import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from itertools import cycle, product
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gridexplore.errors import InputError, printable
from gridexplore.experiments.panels import Line, Panel, Series, choose_panels, load_series
from gridexplore.experiments.store import Store
from gridexplore.support.files import atomic_write
from gridexplore.support.tables import counted

_FORMATS = ("png", "svg", "pdf")
_MOST_PANELS = 60
_MOST_LABELS = 400
# Okabe and Ito's colours, which colour-blind readers can tell apart. Their second blue is left out.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))  # these tell lines apart in grey print
_PAPER: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
}


def plot_results(
    folder: Path, out: Path, show: str | None = None, against: str | None = None, overwrite: bool = False
) -> list[str]:
    """Write the figure. Return notes about anything that it could not show."""
    kind = out.suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise InputError(f"{out}: the name must end in .png, .svg or .pdf")
    store = Store.open(folder)
    series = load_series(store, show or "regret")
    with matplotlib.rc_context(_PAPER), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = _draw(store, series, show, against)
        with atomic_write(out, overwrite=overwrite) as file:
            figure.savefig(file, format=kind, dpi=200)
    notes = list(_missing_runs(store, series))
    # Matplotlib warns once for each character that its font lacks. An SVG is shown in the viewer's fonts.
    if kind != "svg" and any("missing from" in str(warning.message) for warning in caught):
        notes.append("the font lacks some characters of the labels, which show as boxes; a .svg keeps them")
    return notes


def draw_figure(store: Store, show: str | None = None, against: str | None = None) -> Figure:
    return _draw(store, load_series(store, show or "regret"), show, against)


def _missing_runs(store: Store, series: Sequence[Series]) -> Iterator[str]:
    finished, wanted = {id(each.row): each.seeds for each in series}, store.experiment.seeds
    for row in store.experiment.rows:
        if (count := finished.get(id(row), 0)) < wanted:
            name = f"{row.agent} on {row.level}, {counted(row.episodes, 'episode')}"
            yield f"{name}: {count:,} of {wanted:,} runs finished" + ", so it is not drawn" * (not count)


def _draw(store: Store, series: Sequence[Series], show: str | None, against: str | None) -> Figure:
    if not series:
        raise InputError(f"{store.folder}: no run has finished yet")
    panels = choose_panels(series, show, against)
    labels = list(dict.fromkeys(line.label for panel in panels for line in panel.lines))
    if len(panels) > _MOST_PANELS or len(labels) > _MOST_LABELS:
        raise InputError(
            f"{store.folder}: {counted(len(panels), 'panel')} and {counted(len(labels), 'agent')} are too many"
            " for one figure; --against puts an option's values on one axis"
        )
    looks = zip(labels, _distinct_colours(len(labels)), cycle(_DASHES))
    styles = {label: {"color": colour, "linestyle": dashes, "lw": 1.4} for label, colour, dashes in looks}

    columns = len(panels) if len(panels) <= 3 else math.ceil(math.sqrt(len(panels)))
    rows = math.ceil(len(panels) / columns)
    figure, handles = Figure(layout="constrained"), {}
    for number, panel in enumerate(panels, 1):
        # Dashes cannot be made out on a curve that is itself ragged.
        is_ragged = panel.is_curve and show in ("reward", "optimal")
        axes = figure.add_subplot(rows, columns, number)
        for line in panel.lines:
            style = styles[line.label] | ({"linestyle": "-", "lw": 0.7} if is_ragged else {})
            handles[line.label] = _draw_line(axes, line, style, panel.is_curve)
        _finish_axes(axes, panel, from_zero=show != "reward")

    label_width = 0.6 + 0.07 * max(map(len, labels))  # in inches
    width = max(3.3 * columns, 4.4, min(label_width, 20))
    across = max(1, min(len(labels), int(width / label_width)))
    figure.set_size_inches(width, 2.7 * rows + 0.2 * math.ceil(len(labels) / across))
    blanks = [""] * len(labels)  # given the labels, Matplotlib would drop any that starts with "_"
    legend = figure.legend(handles.values(), blanks, loc="outside lower center", ncols=across, frameon=False)
    for text, label in zip(legend.get_texts(), handles, strict=True):
        text.set_text(_literal(label))
    return figure


def _draw_line(axes: Axes, line: Line, style: dict[str, Any], is_curve: bool) -> Line2D:
    """Draw a mean, with its 95% interval if it has one."""
    low, high = np.subtract(line.mean, line.margin), np.add(line.mean, line.margin)
    band: dict[str, Any] = {"color": style["color"], "alpha": 0.18, "lw": 0}
    has_band = np.isfinite(line.margin).any()
    if line.x is None:
        if has_band:
            axes.axhspan(float(low), float(high), **band)
        return axes.axhline(np.asarray(line.mean).item(), label=line.label, **style)
    if has_band:
        axes.fill_between(line.x, low, high, **band)
    marker = "" if is_curve and np.size(line.x) > 1 else "o"
    return axes.plot(line.x, line.mean, label=line.label, marker=marker, markersize=3.5, **style)[0]


def _finish_axes(axes: Axes, panel: Panel, from_zero: bool) -> None:
    axes.grid(alpha=0.25, lw=0.5)
    axes.set(
        title="\n".join(map(_literal, textwrap.wrap(panel.title, 46))),
        xlabel=_literal(panel.x_name),
        ylabel=panel.y_name,
        xscale="log" if panel.log_x else "linear",
        yscale="log" if panel.log_y else "linear",
    )
    if panel.is_curve:
        axes.set_xlim(left=0)
        axes.set_ylim(bottom=0 if from_zero else None)
    elif all(line.x is None for line in panel.lines):
        axes.set(xticks=[], xlabel=_literal(f"no {panel.x_name} here"))


def _distinct_colours(count: int) -> list[str]:
    """Okabe and Ito's colours first. Each further one is as far as it can be from white and from those in use."""
    colours = list(_COLOURS[:count])
    candidates = np.array(list(product(np.linspace(0, 0.9, 10), repeat=3)))
    candidates = candidates[candidates @ (0.3, 0.6, 0.1) < 0.62]  # lighter ones vanish on white paper
    while len(colours) < count:
        used = np.array([to_rgb(colour) for colour in ("white", *colours)])
        distances = ((candidates[:, None] - used) ** 2 @ (3, 4, 2)).min(axis=1)  # weighted as the eye sees
        colours.append(to_hex(candidates[distances.argmax()]))
    return colours


def _literal(text: str) -> str:
    """Matplotlib would read text between dollar signs as mathematics."""
    return printable(text).replace("$", r"\$")
