"""The planners' regret against its targets: python benchmarks/regret.py [table] [mazes] [lock-in]."""

import tempfile
from pathlib import Path

import numpy as np
import tomli_w
from harness import Scorecard, baseline, level

import gridexplore

LEVELS = ("rooms", "rooms-slip", "lake", "river-swim")
TARGETS = {
    "ucb-vi": (50, 45, 43, 25),
    "ucb-vi-replan": (12, 15, 38, 22),
    "ps-vi": (60, 55, 95, 47),
    "psrl": (175, 135, 95, 47),
}
SEEDS = 20
STARTER = Path(gridexplore.__file__).parent / "starters" / "bonus.py"


def mean_regret(name: str, agent: str, seeds: int = SEEDS) -> float:
    return float(gridexplore.bench(level(name), agent, seeds=seeds).results[0].regret.mean())


def best_baseline(task: str, seeds: int) -> float:
    """Its best scale is chosen for each level, with hindsight."""
    arguments = "--task", task, "--episodes", 1000, "--seeds", seeds
    return min(
        float(np.mean(baseline("ucbvi_numpy.py", *arguments, "-c", c)["exact_regret"]))
        for c in (0.01, 0.1, 1)
    )


def table(card: Scorecard) -> None:
    card.section(f"Mean regret over {SEEDS} seeds of 1,000 episodes (target)", "Agent", *LEVELS)
    card.row("NumPy UCB-VI, best scale, 3 seeds", *(f"{best_baseline(name, 3):.0f}" for name in LEVELS))
    for agent, targets in TARGETS.items():
        pairs = [(mean_regret(name, agent), target) for name, target in zip(LEVELS, targets, strict=True)]
        card.row(
            agent, *(f"{ours:.1f} ({target})" for ours, target in pairs), met=all(a <= b for a, b in pairs)
        )
    for bonus in ("hoeffding", "bernstein", f"{STARTER}::my_bonus"):
        regrets = [mean_regret(name, f"ucb-vi:bonus={bonus}") for name in LEVELS]
        cells = (f"{regret:.0f}" + " (250)" * (place < 2) for place, regret in enumerate(regrets))
        card.row(f"ucb-vi:bonus={bonus.rpartition('::')[2]}", *cells, met=max(regrets[:2]) < 250)
    for agent in ("oppo", "ucb-q", "q-learning"):
        card.row(agent, *(f"{mean_regret(name, agent):,.0f}" for name in LEVELS))


def mazes(card: Scorecard) -> None:
    card.section(
        "Generated mazes: at most half the baseline's regret", "Level", "ucb-vi", "Baseline", "Ratio"
    )
    with tempfile.TemporaryDirectory() as folder:
        for options in ("size=9,seed=41", "size=13,seed=42", "size=11,seed=43,slip=0.1"):
            for name in (f"maze:{options}", f"maze:{options},decoy=0.1"):
                path = Path(folder, "maze.toml")
                path.write_text(gridexplore.load(name).to_toml())
                ours, theirs = mean_regret(name, "ucb-vi", 5), best_baseline(str(path), 2)
                card.row(name, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}", met=ours <= theirs / 2)


def rescaled(folder: Path) -> dict[str, str]:
    """The four levels and two arms as they are, with rewards times 100, and with rewards made negative."""
    tables = {}
    for name in LEVELS:
        plain = gridexplore.load(level(name)).table()
        for form, scale, shift in (("", 1, 0), (" × 100", 100, 0), (" - 1", 1, -1)):
            if (
                plain["kind"] == "grid"
            ):  # the shift is paid once, on ending, and spread over the steps otherwise
                tiles = {"G": {"reward": scale + shift, "ends": True}, "H": {"reward": shift, "ends": True}}
                changes = {"tiles": tiles, "step_reward": shift / plain["horizon"]}
            else:
                changes = {
                    "transitions": [
                        t | {"reward": t.get("reward", 0) * scale + shift} for t in plain["transitions"]
                    ]
                }
            tables[name + form] = plain | changes
    for form, low, high in (("", 0, 1), (" × 100", 0, 100), (" - 1", -1, 0)):
        means = [low + chance * (high - low) for chance in (0.5, 0.7)]
        tables[f"arms (0.5, 0.7){form}"] = {"kind": "bandit", "payouts": [low, high], "means": means}
    for number, contents in enumerate(tables.values()):
        (folder / f"{number}.toml").write_text(tomli_w.dumps(contents))
    return {name: str(folder / f"{number}.toml") for number, name in enumerate(tables)}


def lock_in(card: Scorecard) -> None:
    title = (
        f"Seeds of {SEEDS} with final regret under 5% of the uniform policy's at 10,000 episodes (target 19)"
    )
    card.section(title, "Level", *TARGETS)
    with tempfile.TemporaryDirectory() as folder:
        for name, path in rescaled(Path(folder)).items():
            uniform = gridexplore.figures(gridexplore.run(path, "random", 1)).suboptimality
            results = gridexplore.bench(path, list(TARGETS), episodes=10_000, seeds=SEEDS).results
            free = [int((result.values("final_regret") < 0.05 * uniform).sum()) for result in results]
            card.row(name, *free, met=min(free) >= SEEDS - 1)


if __name__ == "__main__":
    Scorecard().run({"table": table, "mazes": mazes, "lock-in": lock_in})
