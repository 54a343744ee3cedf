import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex

import gridexplore
from gridexplore.experiments.plots import draw_figure
from gridexplore.experiments.store import Store

SWEEP = [f"eps-greedy:epsilon={epsilon}" for epsilon in (0.1, 0.2, 0.4)]


def bench(agents, episodes=50, levels="two-arms"):
    return gridexplore.bench(levels, agents, episodes=episodes, seeds=2, out="out").results


def figure(**options):
    return draw_figure(Store.open(Path("out")), **options)


def legend(drawn):
    return [text.get_text() for text in drawn.legends[0].get_texts()]


def test_curves_have_bands_and_a_sweep_gets_a_panel(cli):
    means = [result.regret.mean() for result in bench(SWEEP)]
    curves, sensitivity = figure().axes
    assert [line.get_ydata()[-1] for line in curves.lines] == pytest.approx(means)
    assert len(curves.collections) == 3
    assert sensitivity.lines[0].get_xydata() == pytest.approx(np.column_stack([[0.1, 0.2, 0.4], means]))
    for suffix, magic in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
        assert cli(f"plot out --show optimal --out a.{suffix}").status == 0
        assert Path(f"a.{suffix}").read_bytes().startswith(magic)
    assert "did you mean 'epsilon'" in cli("plot out --against epsilom --out b.png").err
    assert "same length" in cli("plot out --against episodes --out b.png").err


def test_against_an_option_draws_every_length_and_every_agent():
    results = bench([*SWEEP, "ucb1"], episodes=[300, 20])
    drawn = figure(against="epsilon")
    heights = {axes.get_title(): {y for line in axes.lines for y in line.get_ydata()} for axes in drawn.axes}
    assert heights == {
        f"two-arms, {length} episodes": {r.regret.mean() for r in results if r.entry.episodes == length}
        for length in (300, 20)
    }
    assert legend(drawn) == ["eps-greedy (by epsilon)", "ucb1"]


@pytest.mark.parametrize("against", [None, "epsilon", "episodes"])
def test_show_is_obeyed_in_every_panel(against):
    bench(SWEEP, episodes=[300, 200])
    drawn = figure(show="coverage", against=against)
    assert {axes.get_ylabel() for axes in drawn.axes} == {"State-action pairs tried (%)"}
    assert {line.get_ydata()[-1] for axes in drawn.axes for line in axes.lines} == {100}


def test_a_whole_runs_reward_is_its_mean_per_episode():
    results = bench(SWEEP, episodes=3000)
    means = [np.mean([curve[-1, 1] / 3000 for curve in result.curves.values()]) for result in results]
    assert figure(show="reward", against="epsilon").axes[0].lines[0].get_ydata() == pytest.approx(means)


def test_a_regret_of_zero_is_not_hidden_by_a_log_axis(write):
    bench("random", episodes=[5, 10], levels=write("even.toml", 'kind = "bandit"\nmeans = [1, 1]'))
    assert figure().axes[0].get_yscale() == "linear"


def test_one_colour_means_one_agent():
    bench(["thompson", "eps-greedy", *(f"eps-greedy:epsilon=0.{digit}" for digit in range(1, 10))])
    drawn = figure()
    colours = [to_hex(line.get_color()) for axes in drawn.axes for line in axes.lines]
    assert len(set(colours)) == len(colours) == len(set(legend(drawn))) == 12


def test_runs_that_cannot_be_drawn_are_named(cli):
    bench(["random", "ucb1"])
    next(Path("out/runs").glob("1-*")).unlink()
    assert "ucb1 on two-arms, 50 episodes: 0 of 2 runs finished" in cli("plot out --out a.svg").err


def test_european_letters_show_and_others_get_one_note(cli, write):
    for name, notes in (("café λ лабиринт.txt", 0), ("迷宫 🙂.txt", 1)):
        bench("random", levels=write(name, "S.G"))
        with warnings.catch_warnings(record=True) as raw:
            warnings.simplefilter("always")
            done = cli("plot out --out a.png --force")
        assert (done.status, raw, done.err.count("\n")) == (0, [], notes)
        shutil.rmtree("out")
