"""The measurements of a finished run."""

from typing import NamedTuple

import numpy as np

from gridexplore.runs.run import Run, final_stretch
from gridexplore.support.arrays import Floats


class RunMetrics(NamedTuple):
    seed: int
    steps: int
    optimal_value: float
    regret: float  # Σ V*(s) - Q*(s, a) over every step
    realised_regret: float  # Σ V* of each start, less the reward collected
    final_regret: float  # per episode, over the last tenth
    halfway_regret: float
    suboptimality: float | None  # of the policy that the agent would recommend
    policy_regret: float | None = None
    episodes_to_optimal: int | None = None


class PolicyEvaluator:
    """Exact evaluation of an agent's policies, once an episode. It costs far more than the run itself."""

    def __init__(self, run: Run, policy_regret: bool, tolerance: float | None) -> None:
        self._run, self._tolerance = run, tolerance
        self._evaluated = -1
        self.policy_regret = 0.0 if policy_regret else None
        self.optimal_since: int | None = None  # every recommendation from this episode on was ε-optimal

    def observe(self) -> None:
        """Call this at least before each episode's first step, and after the last episode."""
        run = self._run
        if run.progress.episode == self._evaluated:
            return
        self._evaluated = run.progress.episode
        if self._tolerance is not None:
            shortfall = suboptimality(run)
            if shortfall is None or shortfall > self._tolerance:
                self.optimal_since = None
            elif self.optimal_since is None:
                self.optimal_since = run.progress.episode
        if self.policy_regret is not None and not run.finished:
            run.choose()
            policy = _ask(run, "policy")
            # A bandit agent settles its choice only for the context that has come.
            start = run.progress.state if run.level.world.horizon == 1 else None
            lost = None if policy is None else run.level.solution.shortfall(policy, run.phase, start)
            self.policy_regret = None if lost is None else self.policy_regret + lost


def suboptimality(run: Run) -> float | None:
    """J* - J(the recommended policy), over all contexts, and for drifting arms as they are now."""
    policy = _ask(run, "recommend")
    return None if policy is None else run.level.solution.shortfall(policy, run.phase)


def metrics_of(run: Run, evaluator: PolicyEvaluator | None = None) -> RunMetrics:
    totals, episodes, stretch = run.progress, run.episodes, final_stretch(run.episodes)
    return RunMetrics(
        run.seed,
        totals.steps,
        run.level.solution.optimal_value(episodes),
        totals.regret,
        totals.optimal_reward - totals.reward,
        (totals.regret - _regret_after(run, episodes - stretch)) / stretch,
        _regret_after(run, episodes / 2),
        suboptimality(run),
        evaluator.policy_regret if evaluator else None,
        evaluator.optimal_since if evaluator else None,
    )


def _ask(run: Run, optional_method: str) -> Floats | None:
    policy: Floats | None = getattr(run.agent, optional_method, lambda: None)()
    return policy


def _regret_after(run: Run, episodes: float) -> float:
    curve: Floats = run.loop_state.curve
    return float(np.interp(episodes, run.loop_state.marks, curve[:, 0], left=0.0))
