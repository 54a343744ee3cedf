"""A finished bench, as a table, JSON or JUnit XML."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gridexplore.errors import printable
from gridexplore.experiments.junit import Case, junit_xml
from gridexplore.experiments.results import Result, paired_difference, result_titles
from gridexplore.experiments.statistics import Estimate
from gridexplore.experiments.verdicts import Verdict
from gridexplore.support.tables import plain_table, short_number

_FIGURES = {
    "median": "median_regret",
    "worst": "worst_regret",
    "final": "mean_final_regret",
    "subopt": "mean_suboptimality",
    "policy regret": "mean_policy_regret",
    "to optimal": "mean_episodes_to_optimal",
}


@dataclass(frozen=True, repr=False)
class Report:
    results: Sequence[Result]
    verdicts: Sequence[Verdict]
    notes: Sequence[str] = ()  # warnings, and anything else that the user should know
    errors: Sequence[str] = ()  # files that could not be written

    @property
    def exit_status(self) -> int:
        """3 if an agent failed, else 2 if a file could not be written, else 1 if a gate failed, else 0."""
        if any(result.failures for result in self.results):
            return 3
        if self.errors:
            return 2
        return 0 if all(verdict.passed for verdict in self.verdicts) else 1

    def comparisons(self) -> dict[Result, tuple[Result, Estimate]]:
        """Compare each result, seed by seed, with the one that has the least regret on its level."""
        rivals: dict[object, list[Result]] = defaultdict(list)
        for result in self.results:
            rivals[result.entry.level, result.entry.episodes] += [result] * bool(result.runs)
        found = {}
        for group in filter(None, rivals.values()):
            best = min(group, key=lambda result: result.regret.mean())
            for result in group:
                if result is not best and (difference := paired_difference(result, best)):
                    found[result] = best, difference
        return found

    def __repr__(self) -> str:
        """All that the command line prints, so that a notebook hides no failure."""
        return "\n".join([*map(printable, self.notes), self.table(), *self.conclusions()])

    def table(self) -> str:
        summaries, comparisons = [result.summary() for result in self.results], self.comparisons()
        figures = {title: key for title, key in _FIGURES.items() if key in summaries[0]}
        rows = [["level", "agent", "episodes", "regret (95%)", *figures, "over the best"]]
        for result, summary in zip(self.results, summaries, strict=True):
            regret = _with_margin(Estimate.of(result.regret)) if result.runs else "failed"
            behind = _with_margin(comparisons[result][1]) if result in comparisons else ""
            numbers = (short_number(summary[key]) for key in figures.values())
            rows.append(
                [summary["level"], summary["agent"], f"{summary['episodes']:,}", regret, *numbers, behind]
            )
        return plain_table(rows if comparisons else [row[:-1] for row in rows], text_columns=2)

    def conclusions(self) -> list[str]:
        """The lines that follow the table: whatever failed, and how many gates passed."""
        messages = list(self._agent_failures())
        messages += (
            f"gate failed: {verdict.subject}: {verdict.rule}: {_explanation(verdict)}"
            for verdict in self.verdicts
            if not verdict.passed
        )
        if self.verdicts:
            messages.append(f"{sum(v.passed for v in self.verdicts)} of {len(self.verdicts)} gates passed")
        messages += (f"error: {error}" for error in self.errors)
        return [printable(line) for message in messages for line in message.split("\n")]

    def _agent_failures(self) -> Iterator[str]:
        """Up to three different failures for each result, with the seeds that had them."""
        for result, title in result_titles(self.results).items():
            seeds_by_failure = defaultdict(list)
            for seed, failure in sorted(result.failures.items()):
                seeds_by_failure[failure].append(str(seed))
            for failure, seeds in list(seeds_by_failure.items())[:3]:
                yield f"{title}, seed{'s' * (len(seeds) > 1)} {', '.join(seeds)}: {failure}"
            if len(seeds_by_failure) > 3:
                yield f"{title}: {len(result.failures)} seeds failed in all"

    def to_json(self) -> dict[str, Any]:
        comparisons = [
            {"level": r.entry.level.label, "episodes": r.entry.episodes, "agent": r.entry.agent.label}
            | {
                "against": best.entry.agent.label,
                "difference": difference.mean,
                "interval": difference.interval,
            }
            for r, (best, difference) in self.comparisons().items()
        ]
        return {
            "results": [result.to_json() for result in self.results],
            "comparisons": comparisons,
            "gates": [verdict._asdict() for verdict in self.verdicts],
        }

    def to_junit(self) -> bytes:
        """One test case for each result, which is an error if any run failed, and one for each verdict."""
        cases = []
        for result, title in result_titles(self.results).items():
            name = f"runs {result.entry.episodes} episodes"
            first = min(result.failures.items(), default=None)
            cases.append(
                Case(title, name, "error", f"seed {first[0]}: {first[1]}") if first else Case(title, name)
            )
        cases += (
            Case(verdict.subject, verdict.rule, None if verdict.passed else "failure", _explanation(verdict))
            for verdict in self.verdicts
        )
        return junit_xml(cases)


def _with_margin(estimate: Estimate) -> str:
    return short_number(estimate.mean) + (
        f" +/- {short_number(estimate.margin)}" if estimate.interval else ""
    )


def _explanation(verdict: Verdict) -> str:
    return verdict.detail + (f"\n  watch the worst seed: {verdict.watch}" if verdict.watch else "")
