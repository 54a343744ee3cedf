"""`gridexplore bench`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gridexplore.cli import common
from gridexplore.cli.common import EPISODES, FILE, FOLDER, SEED, say

if TYPE_CHECKING:
    from gridexplore.experiments.bench import Bench
    from gridexplore.experiments.report import Report


@click.command("bench")
@click.argument("suite", required=False)
@click.option("--headless", is_flag=True, help="Show no live curves.")
@click.option("-l", "--level", "levels", metavar="LEVEL", multiple=True, help="Repeat it for more.")
@click.option(
    "-a",
    "--agent",
    "agents",
    metavar="AGENT",
    multiple=True,
    help="Also FILE.py::Class, which is trusted code.",
)
@click.option("--episodes", metavar="N", type=EPISODES, help="In each run; 1,000 by default.")
@click.option(
    "--seeds", metavar="K", type=click.IntRange(1), help="Runs of each agent on each level; 10 by default."
)
@click.option("--seed", metavar="FIRST", type=SEED, help="The first seed; 0 by default.")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(1, 4096), help="Runs at once; one a core by default."
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask cluster.")
@common.device_option
@click.option("--shuffle", is_flag=True, default=None, help="Renumber states and actions for each seed.")
@click.option("--max-regret", metavar="X", type=float, help="Exit 1 if any mean regret is higher.")
@click.option(
    "--policy-regret", is_flag=True, default=None, help="Also evaluate each episode's policy exactly."
)
@click.option(
    "--epsilon-optimal",
    metavar="E",
    type=float,
    help="Count the episodes until the recommendation stays within E of V*.",
)
@click.option("--time-limit", metavar="SECONDS", type=float, help="For each run; exit 3 if one passes it.")
@common.json_option
@click.option("--out", type=FOLDER, help="Keep results here; the same command resumes.")
@click.option("--record", type=FOLDER, help="Save each run's replay here.")
@click.option("--junit", type=FILE, help="Write a JUnit report.")
@common.force_option
def command(
    headless: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    junit: Path | None,
    force: bool,
    **keys: Any,
) -> int:
    """Measure agents' regret over many seeds.

    SUITE is a TOML file, or one of quick (the default), testbed, rates and deep-sea. Options replace its keys.
    """
    from gridexplore import api
    from gridexplore.support.files import atomic_write, make_folder, refuse_to_overwrite

    if junit:
        make_folder(junit.parent)
        if not force and not _is_our_report(junit):
            refuse_to_overwrite(junit)
    bench = api.prepare_bench(overwrite=force, **keys)
    say(*bench.experiment.notes)
    if bench.done:
        say(f"resuming: {bench.done:,} of {bench.total:,} runs are done")
    report = (
        _run_headless(bench, jobs, scheduler)
        if headless or not common.on_terminal()
        else _run_live(bench, jobs, scheduler)
    )

    if junit:
        with atomic_write(junit, overwrite=True) as file:
            file.write(report.to_junit())
    if as_json:
        common.print_json(report.to_json())
    else:
        click.echo(report.table())
    say(*bench.notes, *(line for complaint in report.complaints() for line in complaint.split("\n")))
    if report.verdicts:
        say(f"{sum(verdict.passed for verdict in report.verdicts)} of {len(report.verdicts)} gates passed")
    return report.exit_status


def _is_our_report(path: Path) -> bool:
    """Running a gate again may replace its last report, but nothing else."""
    try:
        with path.open("rb") as file:
            return bool(re.search(rb'<testsuite [^>]*name="gridexplore"', file.read(300)))
    except OSError:
        return False


def _run_headless(bench: "Bench", jobs: int | None, scheduler: str | None) -> "Report":
    if not sys.stderr.isatty():
        return bench.run(jobs, scheduler)
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("runs", total=bench.total, completed=bench.done)
        return bench.run(jobs, scheduler, lambda: progress.update(bar, completed=bench.done))


def _run_live(bench: "Bench", jobs: int | None, scheduler: str | None) -> "Report":
    from gridexplore.tui.app import launch
    from gridexplore.tui.screens.bench import BenchJob, BenchScreen

    job = BenchJob(bench, jobs, scheduler)
    launch(lambda: BenchScreen(job))
    if job.error:
        raise job.error
    if job.report is None:
        say(f"stopped after {bench.done:,} of {bench.total:,} runs")
        raise click.Abort
    return job.report
