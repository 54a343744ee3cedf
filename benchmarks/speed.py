"""Speed against baselines: python benchmarks/speed.py [rates] [hooks] [gpu] [start] [wide].

The JAX baseline needs `pip install jax`, here or in the interpreter named by JAX_PYTHON.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import GRIDEXPLORE, HERE, Scorecard, baseline, level, timed

REPEATS = 3
LIKE_FOR_LIKE_RND = "rnd-dqn:depth=2,update_every=1,target_every=500"
DENSE_UCB_VI = "ucbvi_numpy.py --no-regret --episodes 1000 --seeds 2"
IDLE_AGENT = """class Idle:
    def __init__(self, problem, rng): pass
    def act(self, step, state): return 0
    def learn(self, step, state, action, reward, next_state, terminated): pass
"""


def bench(name: str, agent: str, episodes: int, seeds: int, *more: object) -> list[object]:
    sizes = "--episodes", episodes, "--seeds", seeds
    return [
        *GRIDEXPLORE,
        "bench",
        "--headless",
        "--json",
        "--device",
        "cpu",
        "-l",
        level(name),
        "-a",
        agent,
        *sizes,
        *more,
    ]


def our_rate(name: str, agent: str, episodes: int, seeds: int, unit: str) -> float:
    """Per CPU second, with the start-up of a run of one episode subtracted."""
    start_up = min(timed(*bench(name, agent, 1, min(seeds, 2), "--jobs", 1)).cpu for _ in range(2))
    run = timed(*bench(name, agent, episodes, seeds, "--jobs", 1))
    work = episodes * seeds if unit == "episodes" else json.loads(run.output)["results"][0]["steps"]
    return float(work / (run.cpu - start_up))


def rates(card: Scorecard) -> None:
    card.section(
        f"Per CPU second on one thread, the best of {REPEATS}", "Work", "Ours", "Baseline", "Ratio", "Target"
    )

    def compare(
        work: str, target: float, ours: tuple[str, str, int, int, str], script: str, key: str, **how: str
    ) -> None:
        # The two take turns, so that both meet the same machine.
        pairs = [
            (our_rate(*ours), baseline(*script.split(), **how)[f"{key}_per_cpu_s"]) for _ in range(REPEATS)
        ]
        mine, theirs = map(max, zip(*pairs, strict=True))
        cells = f"{work}, {ours[-1]}", f"{mine:,.0f}", f"{theirs:,.0f}", f"{mine / theirs:.1f}×", f"{target}×"
        card.row(*cells, met=mine >= target * theirs)

    sparse = "ucbvi_numpy.py --no-regret --episodes 1000 --seeds 1 --task open30 --sparse"
    for agent, target in (("ucb-vi", 20), ("ps-vi", 16), ("psrl", 8)):
        compare(
            f"{agent} on rooms-slip",
            target,
            ("rooms-slip", agent, 1000, 60, "episodes"),
            DENSE_UCB_VI,
            "episodes",
        )
    compare("ucb-vi on open30", 8, ("open30", "ucb-vi", 1000, 6, "episodes"), sparse, "episodes")
    jax = os.environ.get("JAX_PYTHON", sys.executable)
    if timed(jax, "-c", "import jax", may_fail=True).status:
        card.row("q-learning: JAX is not installed", "", "", "", "2×", met=False)
    else:
        ours = "rooms-slip", "q-learning", 20_000, 64, "steps"
        compare("q-learning on rooms-slip", 2, ours, "qlearn_jax.py --episodes 10000", "steps", python=jax)
    for agent, theirs in (("ucb1", "ucb1"), ("beta-thompson", "thompson")):
        ours = "ten-arms", agent, 10_000, 2000, "steps"
        compare(f"{agent} on ten-arms", 2, ours, f"bandit_numpy.py {theirs} --steps 10000", "pulls")
    for seeds, target in ((16, 4), (1, 1)):
        ours = "rooms", LIKE_FOR_LIKE_RND, 100, seeds, "steps"
        compare(
            f"rnd-dqn on {seeds} seed{'s' * (seeds > 1)}", target, ours, "dqn_torch.py --rnd --fused", "steps"
        )
    _gymnasium_row(card)


def hooks(card: Scorecard) -> None:
    """Users' code in benchmarks/user_code.py. The first run compiles it, and is not the best of the three."""
    card.section(
        f"Users' code per CPU second, the best of {REPEATS}", "Work", "Ours", "Baseline", "Ratio", "Target"
    )
    file = HERE / "user_code.py"

    def compare(work: str, target: float, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
        mine, other = map(max, zip(*((ours(), theirs()) for _ in range(REPEATS)), strict=True))
        card.row(
            work,
            f"{mine:,.0f}",
            f"{other:,.0f}",
            f"{mine / other:.2f}×",
            f"{target}×",
            met=mine >= target * other,
        )

    def numpy_rate() -> float:
        return float(baseline(*DENSE_UCB_VI.split())["episodes_per_cpu_s"])

    for name, target in (("by_count", 8), ("by_room", 8), ("by_variance", 4)):
        ours = partial(our_rate, "rooms-slip", f"ucb-vi:bonus={file}::{name}", 1000, 40, "episodes")
        compare(f"the bonus `{name}` against NumPy UCB-VI, episodes", target, ours, numpy_rate)
    mine, builtin = (
        partial(our_rate, "rooms-slip", agent, 100_000, 16, "steps")
        for agent in (f"{file}::QLearning", "q-learning")
    )
    compare("a compiled Q-learning against the built-in one, steps", 0.8, mine, builtin)


def _gymnasium_row(card: Scorecard) -> None:
    import gymnasium

    def rate(env: gymnasium.Env[int, int], steps: int = 100_000) -> float:
        env.reset(seed=0)
        began = time.process_time()
        for step in range(steps):
            _, _, terminated, truncated, _ = env.step(step % 4)
            if terminated or truncated:
                env.reset()
        return steps / (time.process_time() - began)

    ours, theirs = (
        gymnasium.make("gridexplore.gym:gridexplore/Level-v0", level=level("lake")),
        gymnasium.make("FrozenLake-v1"),
    )
    mine, other = map(max, zip(*((rate(ours), rate(theirs)) for _ in range(REPEATS)), strict=True))
    card.row(
        "Gymnasium `step` on the lake",
        f"{mine:,.0f}",
        f"{other:,.0f}",
        f"{mine / other:.1f}×",
        "2×",
        met=mine >= 2 * other,
    )


def gpu(card: Scorecard) -> None:
    card.section("Steps a second on a GPU", "Work", "Ours", "Baseline", "Ratio", "Target")
    if timed(*bench("rooms", "dqn", 1, 1, "--device", "cuda"), may_fail=True).status:
        card.row("unmeasured: there is no CUDA device", "", "", "", "20×")
        return
    start_up, run = (timed(*bench("rooms", LIKE_FOR_LIKE_RND, n, 256, "--device", "cuda")) for n in (1, 200))
    mine = json.loads(run.output)["results"][0]["steps"] / (run.wall - start_up.wall)
    theirs = baseline("dqn_torch.py", "--rnd", "--fused", "--device", "cuda")["steps_per_wall_s"]
    card.row(
        "rnd-dqn, 256 seeds",
        f"{mine:,.0f}",
        f"{theirs:,.0f}",
        f"{mine / theirs:.0f}×",
        "20×",
        met=mine >= 20 * theirs,
    )


def start(card: Scorecard) -> None:
    card.section("Start-up, parallel work and memory", "Work", "Measured", "Target")

    def at_most(work: str, value: float, target: float, unit: str) -> None:
        card.row(work, f"{value:.3g} {unit}", f"{target:g} {unit}", met=value <= target)

    at_most("`--help`", min(timed(*GRIDEXPLORE, "--help").wall for _ in range(5)), 0.15, "s")
    for agent, first_run in (("q-learning", 5), ("ucb-vi", 8)):
        small = bench("four-rooms", agent, 1000, 10)
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (timed(*small, env={"NUMBA_CACHE_DIR": cache}).wall for _ in range(1 + REPEATS))
        at_most(f"10 seeds of {agent} on four-rooms, first run", cold, first_run, "s")
        at_most("the same, warm", min(warm), 1, "s")
    with tempfile.TemporaryDirectory() as cache:
        cold, again = (
            timed(*GRIDEXPLORE, "bench", "--headless", env={"NUMBA_CACHE_DIR": cache}).wall for _ in range(2)
        )
    at_most("the quick suite, first run", cold, 15, "s")
    at_most("the same, warm", again, 15, "s")

    long = bench("rooms-slip", "psrl", 2000, 200)
    pairs = [[timed(*long, "--jobs", jobs).wall for jobs in (1, 2)] for _ in range(REPEATS)]
    one, two = map(min, zip(*pairs, strict=True))
    card.row("`--jobs 2` against `--jobs 1`", f"{one / two:.2f}×", "1.8×", met=one / two >= 1.8)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "idle.py")).write_text(IDLE_AGENT)
        idle = our_rate("rooms-slip", f"{file}::Idle", 10_000, 2, "steps")
    card.row("a Python agent that does nothing", f"{idle:,.0f} steps/s", "150,000", met=idle >= 150_000)
    at_most(
        "1,000 seeds of 100,000 pulls", timed(*bench("ten-arms", "ucb1", 100_000, 1000)).megabytes, 500, "MB"
    )


def wide(card: Scorecard) -> None:
    """Every agent and command on a small and a large input, to show up outliers. There are no targets."""
    import gridexplore
    from gridexplore.agents.registry import AGENTS, choose_agent

    pairs = [
        ("maze:size=7,seed=9", "rooms:size=40,rooms=4,slip=0.1,horizon=300"),
        ("three-arms", "testbed:arms=500"),
    ]
    pairs += [
        ("linear-arms:arms=5", "linear-arms:arms=200,dimensions=20,contexts=50"),
        ("dial", "dial:positions=2000"),
    ]
    card.section(
        "Steps per CPU second through the Python API", "Agent", "Small level", "Rate", "Large level", "Rate"
    )
    for agent in AGENTS:
        fits = [
            pair
            for pair in pairs
            if not choose_agent(agent).unsupported_reason(gridexplore.load(pair[0]).world.problem(1))
        ]
        cells: list[str] = []
        for name in (
            ("linear-mdp", "linear-mdp:states=500,dimensions=20,horizon=40") if "lsvi" in agent else fits[0]
        ):
            if choose_agent(agent).unsupported_reason(gridexplore.load(name).world.problem(10**6)):
                cells += [name, "cannot run"]
                continue
            run, steps = gridexplore.start(name, agent, 10**10, device="cpu"), 64
            run.advance(steps)
            began = time.process_time()
            while time.process_time() - began < 0.5:
                run.advance(steps := 2 * steps)
            cells += [name, f"{run.progress.steps / (time.process_time() - began):,.0f}"]
        card.row(agent, *cells)

    card.section("Commands, in seconds", "Command", "Small", "Large")
    small = "maze:size=7,seed=9", 100, 2
    large = "rooms:size=256,rooms=2,slip=0.1,horizon=1000", 1000, 2
    times: dict[str, list[str]] = {}
    for name, episodes, seeds in (small, large):
        with tempfile.TemporaryDirectory() as folder:
            replay = f"{folder}/replays/*"
            commands = {
                "solve": [*GRIDEXPLORE, "solve", name],
                "export": [*GRIDEXPLORE, "export", name, "--out", f"{folder}/level.toml"],
                "bench q-learning": bench(name, "q-learning", episodes, seeds),
                "with --record --out": bench(
                    name, "q-learning", episodes, seeds, "--record", f"{folder}/replays", "--out", folder
                ),
                "plot": [*GRIDEXPLORE, "plot", folder, "--out", f"{folder}/figure.pdf"],
                "replay --csv": [*GRIDEXPLORE, "replay", replay, "--csv"],
                "replay --gif": [*GRIDEXPLORE, "replay", replay, "--gif", f"{folder}/run.gif"],
            }
            for title, command in commands.items():
                words = [next(Path(replay).parent.iterdir()) if word == replay else word for word in command]
                times.setdefault(title, []).append(f"{timed(*words).wall:.2f}")
    for title, cells in times.items():
        card.row(title, *cells)


if __name__ == "__main__":
    Scorecard().run({"rates": rates, "hooks": hooks, "gpu": gpu, "start": start, "wide": wide})
