"""The results of one entry: one agent's runs on one level, over all the seeds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gridexplore.experiments.experiment import Entry, Settings
from gridexplore.experiments.statistics import Estimate
from gridexplore.runs.metrics import RunMetrics
from gridexplore.support.arrays import Floats
from gridexplore.support.shell import shell_command
from gridexplore.support.tables import counted


class Outcome(NamedTuple):
    """What one run returns: its metrics and its curve, or the reason why it failed."""

    seed: int
    figures: RunMetrics | None = None
    curve: Floats | None = None  # [mark, `loop.CURVE_COLUMNS`]
    replay: bytes | None = None
    failure: str | None = None


@dataclass(eq=False)
class Result:
    entry: Entry
    settings: Settings
    runs: dict[int, RunMetrics] = field(default_factory=dict)  # by seed
    failures: dict[int, str] = field(default_factory=dict)
    curves: dict[int, Floats] = field(default_factory=dict)  # by seed, if they were asked for
    curve_sum: Floats | float = 0.0  # the regret curves added up, for the live view

    def add(self, outcome: Outcome, keep_curve: bool) -> None:
        if outcome.figures is None or outcome.curve is None:
            self.failures[outcome.seed] = outcome.failure or "failed"
            return
        self.curve_sum = self.curve_sum + outcome.curve[:, 0]
        self.runs[outcome.seed] = outcome.figures
        if keep_curve:
            self.curves[outcome.seed] = outcome.curve

    def values(self, figure: str) -> Floats:
        """One metric of each finished run, in order of seed. None becomes NaN."""
        return np.array([getattr(self.runs[seed], figure) for seed in sorted(self.runs)], np.float64)

    @property
    def regret(self) -> Floats:
        return self.values("regret")

    def worst_seed(self, figure: str = "regret") -> int:
        return sorted(self.runs)[int(self.values(figure).argmax())]

    def watch_command(self, seed: int) -> str:
        level, agent = self.entry.level, self.entry.agent
        words = ["gridexplore", "watch", level.reference, "-a", agent.reference]
        words += ["--episodes", str(self.entry.episodes), "--seed", str(seed)]
        return shell_command([*words, "--shuffle"] if level.shuffles else words)

    def summary(self) -> dict[str, Any]:
        """The row of summary.csv. Its metrics are None if every run failed."""
        entry, regret = self.entry, self.regret
        row = {"level": entry.level.label, "agent": entry.agent.label, "episodes": entry.episodes}
        low, high = (Estimate.of(regret).interval if self.runs else None) or (None, None)
        return row | {
            "finished": len(self.runs),
            "optimal_value": self._mean("optimal_value"),
            "steps": sum(run.steps for run in self.runs.values()),
            "mean_regret": self._mean("regret"),
            "interval_low": low,
            "interval_high": high,
            "median_regret": float(np.median(regret)) if self.runs else None,
            "worst_regret": float(regret.max()) if self.runs else None,
            "worst_seed": self.worst_seed() if self.runs else None,
            "mean_final_regret": self._mean("final_regret"),
            "mean_suboptimality": self._mean("suboptimality"),
            **{f"mean_{figure}": self._mean(figure) for figure in self._evaluated()},
        }

    def to_json(self) -> dict[str, Any]:
        """Lists have an item for every seed, which is None where the run failed."""
        seeds, by_seed = self.settings.seeds, {}
        for figure in ("regret", "realised_regret", "final_regret", "suboptimality", *self._evaluated()):
            by_seed[figure] = [getattr(self.runs.get(seed), figure, None) for seed in seeds]
        fixes_no_policy = all(total is None for total in by_seed.get("policy_regret", [0]))
        return (
            self.summary()
            | {"options": self.entry.agent.options, "seeds": list(seeds)}
            | by_seed
            | ({"policy_regret": None} if fixes_no_policy else {})
            | {"failures": [{"seed": seed, "error": self.failures[seed]} for seed in sorted(self.failures)]}
        )

    def _evaluated(self) -> list[str]:
        """The optional metrics that this bench was asked for."""
        settings = self.settings
        return ["policy_regret"] * settings.policy_regret + ["episodes_to_optimal"] * (
            settings.tolerance is not None
        )

    def _mean(self, figure: str) -> float | None:
        values = self.values(figure)
        return None if not self.runs or np.isnan(values).any() else float(values.mean())


def paired_difference(result: Result, other: Result) -> Estimate | None:
    """How much more regret `result` has than `other`, seed by seed."""
    seeds = sorted(result.runs.keys() & other.runs.keys())
    return Estimate.of([result.runs[s].regret - other.runs[s].regret for s in seeds]) if seeds else None


def result_titles(results: Sequence[Result]) -> dict[Result, str]:
    """A different name for each result: its agent and level, and its length if those two are not enough."""
    uses = Counter(str(result.entry) for result in results)
    titles = {}
    for result in results:
        name, length = str(result.entry), counted(result.entry.episodes, "episode")
        titles[result] = f"{name}, {length}" if uses[name] > 1 else name
    return titles
