"""Checking gates against results. Each verdict is a pass, or says by how much the result missed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gridexplore.experiments.experiment import gated_entries
from gridexplore.experiments.gates import Gate
from gridexplore.experiments.results import Result, paired_difference, result_titles
from gridexplore.experiments.statistics import log_log_slope


class Verdict(NamedTuple):
    subject: str
    rule: str
    passed: bool
    detail: str
    watch: str = ""  # the command that shows the worst seed


def judge(gates: Sequence[Gate], results: Sequence[Result]) -> list[Verdict]:
    verdicts: list[Verdict] = []
    by_entry = {result.entry: result for result in results}
    by_key = {(r.entry.level, r.entry.agent.label, r.entry.episodes): r for r in results}
    titles = result_titles(results)
    for gate in gates:
        covered = [by_entry[entry] for entry in gated_entries(gate, list(by_entry))]
        for result in covered:
            rival = by_key.get((result.entry.level, gate.beats, result.entry.episodes))
            verdicts += _judge_result(gate, titles[result], result, rival)
        if gate.rate:
            verdicts += _judge_rates(gate.rate, gate.level, covered)
    return verdicts


def _judge_result(gate: Gate, title: str, result: Result, rival: Result | None) -> Iterator[Verdict]:
    def verdict(rule: str, passed: bool, detail: str, seed: int) -> Verdict:
        return Verdict(title, rule, passed, detail, result.watch_command(seed))

    def at_most(what: str, limit: float, value: float, figure: str) -> Verdict:
        detail = f"{what} is {value:.4g}" + (f", over by {value - limit:.4g}" if value > limit else "")
        return verdict(f"{what} at most {limit:g}", value <= limit, detail, result.worst_seed(figure))

    if failed := result.failures:
        yield verdict("every run finishes", False, f"{len(failed)} did not", min(failed))
        return
    if gate.max_regret is not None:
        yield at_most("mean regret", gate.max_regret, float(result.regret.mean()), "regret")
    if gate.max_final_regret is not None:
        final = float(result.values("final_regret").mean())
        yield at_most("mean final regret", gate.max_final_regret, final, "final_regret")
    if gate.max_growth is not None:
        yield at_most("the power of regret's growth", gate.max_growth, _growth(result), "final_regret")
    if rival:
        rule, difference = f"less regret than {gate.beats}", paired_difference(result, rival)
        if difference is None or difference.interval is None:
            yield verdict(
                rule, False, "a paired interval needs at least two seeds of both", result.worst_seed()
            )
            return
        low, high = difference.interval
        detail = f"the difference is {difference.mean:+.4g} (95%: {low:+.4g} to {high:+.4g})"
        worst = max(sorted(rival.runs), key=lambda seed: result.runs[seed].regret - rival.runs[seed].regret)
        yield verdict(rule, high < 0, detail + (f", over by {high:.4g}" if high >= 0 else ""), worst)


def _growth(result: Result) -> float:
    """The p for which mean regret grew as tᵖ over the second half. 1 is linear, and 0 is no growth."""
    total, halfway = result.regret.mean(), result.values("halfway_regret").mean()
    return math.log2(total / halfway) if halfway else math.inf if total else 0.0


def _judge_rates(bounds: tuple[float, float], level: str, results: Sequence[Result]) -> Iterator[Verdict]:
    """For each agent, fit Tᵖ to its worst mean regret over the levels at each run length T."""
    worst: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for result in results:
        if result.runs:
            by_length, length = worst[result.entry.agent.label], result.entry.episodes
            by_length[length] = max(by_length[length], float(result.regret.mean()))
    where = f" on {level}" if level else ""
    rule = f"worst regret{where} grows as T to a power from {bounds[0]:g} to {bounds[1]:g}"
    for agent, by_length in worst.items():
        if len(by_length) < 2:
            yield Verdict(agent, rule, False, "a rate needs at least two values of episodes")
            continue
        slope = log_log_slope(list(by_length), list(by_length.values()))
        miss = max(bounds[0] - slope, slope - bounds[1])
        yield Verdict(
            agent, rule, miss <= 0, f"the power is {slope:.3f}" + (f", out by {miss:.3f}" * (miss > 0))
        )
