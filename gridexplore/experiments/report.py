"""A finished bench, as a table, JSON or JUnit XML."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from gridexplore.errors import printable
from gridexplore.experiments.experiment import Experiment
from gridexplore.experiments.results import Result, paired_difference
from gridexplore.experiments.statistics import Estimate
from gridexplore.experiments.verdicts import Verdict, judge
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

    @classmethod
    def of(cls, experiment: Experiment, results: Sequence[Result]) -> "Report":
        return cls(results, judge(experiment.gates, results))

    @property
    def exit_status(self) -> int:
        if any(result.failures for result in self.results):
            return 3
        return 0 if all(verdict.passed for verdict in self.verdicts) else 1

    def comparisons(self) -> dict[Result, tuple[Result, Estimate]]:
        """Each result against the one with the least regret on its level, paired by seed."""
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
        return self.table()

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

    def complaints(self) -> Iterator[str]:
        """Each distinct failure of an agent, and each failed gate."""
        for result in self.results:
            seeds_by_failure = defaultdict(list)
            for seed, failure in sorted(result.failures.items()):
                seeds_by_failure[failure].append(str(seed))
            for failure, seeds in list(seeds_by_failure.items())[:3]:
                yield f"{result.entry}, seed{'s' * (len(seeds) > 1)} {', '.join(seeds)}: {failure}"
            if len(seeds_by_failure) > 3:
                yield f"{result.entry}: {len(result.failures)} seeds failed in all"
        for verdict in self.verdicts:
            if not verdict.passed:
                yield f"gate failed: {verdict.subject}: {verdict.rule}: {_explanation(verdict)}"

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
        """A test case for each entry, which is an error if any run failed, and one for each verdict."""
        errors = [bool(result.failures) for result in self.results]
        failures = [not verdict.passed for verdict in self.verdicts]
        counts = {"tests": len(errors + failures), "errors": sum(errors), "failures": sum(failures)}
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(
            root, "testsuite", {k: str(v) for k, v in counts.items()}, name="gridexplore"
        )

        def add_case(subject: str, name: str, fault: str, text: str | None) -> None:
            case = ElementTree.SubElement(
                suite, "testcase", classname=printable(subject), name=printable(name)
            )
            if text is not None:
                lines = [printable(line) for line in text.split("\n")]
                ElementTree.SubElement(case, fault, message=lines[0]).text = "\n".join(lines)

        for result in self.results:
            first = min(result.failures.items(), default=None)
            name = f"runs {result.entry.episodes} episodes"
            add_case(str(result.entry), name, "error", f"seed {first[0]}: {first[1]}" if first else None)
        for verdict in self.verdicts:
            add_case(
                verdict.subject, verdict.rule, "failure", None if verdict.passed else _explanation(verdict)
            )
        ElementTree.indent(root)
        document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
        return document


def _with_margin(estimate: Estimate) -> str:
    return short_number(estimate.mean) + (
        f" +/- {short_number(estimate.margin)}" if estimate.interval else ""
    )


def _explanation(verdict: Verdict) -> str:
    return verdict.detail + (f"\n  watch the worst seed: {verdict.watch}" if verdict.watch else "")
