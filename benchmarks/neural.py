"""The neural agents' long runs, printed as the tables of docs/neural-agents.md.

python benchmarks/neural.py [solving] [novelty] [tv] [deep-sea] [--seeds 10] [--jobs 2] [--device cpu]
"""

import itertools
import math
import multiprocessing
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import click
import numpy as np
from scipy.stats import spearmanr

from gridexplore.agents.deep.devices import resolve_device
from gridexplore.agents.registry import choose_agent
from gridexplore.levels.level import Level
from gridexplore.levels.load import level_from_table, load_level
from gridexplore.runs.batch import RunBatch
from gridexplore.runs.run import Run, final_stretch
from gridexplore.support.device_choice import DEVICES

EPISODES = 1000
TV_EPISODES = 300
SEA_EPISODES = 10_000
# bsuite records a run only at these episodes, so only at these can it find a size solved.
SEA_LOGGED = frozenset(
    tenths * 10**power // 10
    for tenths in (10, 12, 14, 17, 20, 25, 30, 40, 50, 60, 70, 80, 90, 100)
    for power in range(4)
)
SOLVED_BELOW = 0.1
LONG_PATH = 30


class Setup(NamedTuple):
    seeds: range
    device: str

    def batch(self, level: Level | list[Level], agent: str, episodes: int) -> RunBatch:
        return RunBatch(level, choose_agent(agent), episodes, self.seeds, self.device)


Row = Callable[[Setup], list[str]]


def final_regret(run: Run) -> float:
    episodes, regret = run.regret_curve()
    stretch = final_stretch(run.episodes)
    return (regret[-1] - np.interp(run.episodes - stretch, episodes, regret)) / stretch


def solving(agent: str, level: str, setup: Setup) -> list[str]:
    batch = setup.batch(load_level(level), agent, EPISODES)
    batch.advance(EPISODES * batch.runs[0].level.world.horizon)
    finals = np.array([final_regret(run) for run in batch.runs])
    solved = f"{(finals < SOLVED_BELOW).sum()} of {len(finals)}"
    regret = np.mean([run.progress.regret for run in batch.runs])
    return [f"`{agent}`", f"`{level}`", solved, f"{finals.mean():.3f}", f"{regret:.0f}"]


def novelty(agent: str, level: str, setup: Setup) -> list[str]:
    """Rank correlations of the bonus with the true count, as each seed passes the middle of its run."""
    batch, found = setup.batch(load_level(level), agent, EPISODES), {}
    while len(found) < len(batch.runs):
        batch.advance(10)
        for run in batch.runs:
            if run.seed not in found and run.progress.episode >= EPISODES // 2:
                bonus = run.agent.layers(0)["bonus"]
                by_state = spearmanr(bonus.mean(axis=1), run.visits.sum(axis=1)).statistic
                found[run.seed] = by_state, spearmanr(bonus.ravel(), run.visits.ravel()).statistic
    by_state, by_pair = np.array(list(found.values())).T
    figures = by_state.mean(), by_state.max(), by_pair.mean()
    return [f"`{agent}`", f"`{level}`", *(f"{figure:.2f}" for figure in figures)]


def television(agent: str, setup: Setup) -> list[str]:
    """The share of steps taken on the TV's tile, and how many seeds solve the level all the same."""
    passive, switched = load_level("noisy-tv"), load_level("noisy-tv:tv=switched")
    blank = level_from_table("blank screen", passive.table() | {"tiles": {"T": {}}})
    at_screen, cells = passive.world.observations.at_screen, [f"`{agent}`"]
    for level in blank, passive, switched:
        batch = setup.batch(level, agent, TV_EPISODES)
        batch.advance(TV_EPISODES * level.world.horizon)
        share = np.mean([run.visits[at_screen].sum() / run.progress.steps for run in batch.runs])
        cells.append(f"{share:.1%} ({sum(final_regret(run) < SOLVED_BELOW for run in batch.runs)})")
    return cells


def sea_solved_at(size: int, treasures: Sequence[bool], percent: int = 80) -> float:
    """bsuite's rule, given whether each episode so far found the treasure. Infinity means not solved.

    It is the first logged episode by which under `percent` of all episodes have missed the treasure. It must
    come before episode 2^size + 100. bsuite's scoring code has 80%, though the labels of its plots say 90%.
    """
    logged = (episode for episode in SEA_LOGGED if episode <= min(len(treasures), 2**size + 99))
    solved = (episode for episode in logged if 100 * treasures[:episode].count(False) < percent * episode)
    return min(solved, default=math.inf)


def deep_sea(size: int, setup: Setup) -> list[str]:
    seas = [load_level(f"deep-sea:size={size},seed={seed}") for seed in setup.seeds]
    batch = setup.batch(seas, "rnd-dqn", SEA_EPISODES)
    treasures: list[list[bool]] = [[] for _ in seas]
    for episode in range(1, min(SEA_EPISODES, 2**size + 99) + 1):
        for found, steps in zip(treasures, batch.trace(size), strict=True):
            found.append(bool(steps["reward"][-1] > 0))
        if episode in SEA_LOGGED and max(sea_solved_at(size, found) for found in treasures) < math.inf:
            break
    solved_at = [sea_solved_at(size, found) for found in treasures]
    figures = np.median(solved_at), max(solved_at), max(sea_solved_at(size, found, 90) for found in treasures)
    return [
        str(size),
        f"{np.isfinite(solved_at).sum()} of {len(seas)}",
        *(f"{each:,.0f}" for each in figures),
    ]


def long_maze(size: int) -> str:
    """The first maze of a size whose way takes 30 steps or more. Its horizon is four times the way."""
    names = (f"maze:size={size},seed={seed}" for seed in itertools.count())
    return next(name for name in names if load_level(name).world.horizon >= 4 * LONG_PATH)


def solving_rows() -> Iterator[Row]:
    for level in "four-rooms", "key-door", "deep-sea:size=20", "four-rooms:slip=0.1":
        yield partial(solving, "rnd-dqn", level)
    for size in 11, 15:
        yield partial(solving, "rnd-dqn", long_maze(size))
    for agent, level in [
        ("rnd-dqn:observation=coordinates", "four-rooms"),
        ("rnd-dqn:observation=image", "key-door"),
        ("rnd-dqn:preset=textbook", "deep-sea:size=20"),
        ("dqn", "deep-sea:size=20"),
        ("dqn", "four-rooms"),
        ("count-dqn", "deep-sea:size=14"),
        ("count-dqn", "four-rooms"),
        ("boot-dqn", "deep-sea:size=14"),
        ("icm-dqn", "four-rooms"),
        ("ddpg", "dial"),
    ]:
        yield partial(solving, agent, level)


def novelty_rows() -> Iterator[Row]:
    for agent in "rnd-dqn", "count-dqn":
        for level in "four-rooms", "key-door", "deep-sea:size=20":
            yield partial(novelty, agent, level)


def television_rows() -> Iterator[Row]:
    for agent in "dqn", "rnd-dqn", "count-dqn", "icm-dqn", "icm-dqn:preset=textbook", "boot-dqn":
        yield partial(television, agent)


def deep_sea_rows() -> Iterator[Row]:
    for size in *range(10, 31, 2), 40, 50:
        yield partial(deep_sea, size)


TABLES = {
    "solving": (["Agent", "Level", "Seeds that solve it", "Final regret", "Regret"], solving_rows),
    "novelty": (["Agent", "Level", "Across states", "Its weakest seed", "Across pairs"], novelty_rows),
    "tv": (["Agent", "Blank screen", "Passive", "Switched"], television_rows),
    "deep-sea": (
        ["Size", "Seeds that solve it", "Median episode", "Latest episode", "Latest, at 90%"],
        deep_sea_rows,
    ),
}


@click.command(help=__doc__.splitlines()[0])
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
@click.option("--seeds", default=10, type=click.IntRange(1), help="How many seeds.")
@click.option("--seed", default=0, type=click.IntRange(0), help="The first seed.")
@click.option("--jobs", default=1, type=click.IntRange(1), help="Rows worked out at once.")
@click.option("--device", default="auto", type=click.Choice(DEVICES))
def main(tables: tuple[str, ...], seeds: int, seed: int, jobs: int, device: str) -> None:
    setup, began = Setup(range(seed, seed + seeds), resolve_device(device)), time.perf_counter()
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        pending = {name: [pool.submit(row, setup) for row in TABLES[name][1]()] for name in tables or TABLES}
        for name, rows in pending.items():
            header = TABLES[name][0]
            click.echo(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
            for row in rows:
                click.echo(f"| {' | '.join(row.result())} |")
            click.echo()
    click.echo(f"{time.perf_counter() - began:.0f} s on {setup.device}", err=True)


if __name__ == "__main__":
    main()
