"""`gridexplore bench`."""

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
    "--jobs",
    metavar="N",
    type=click.IntRange(1, 4096),
    help="Runs at once; by default one a core, if they fit in memory.",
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
@click.option("--out", type=FOLDER, help="Keep results here. Built-in agents' stored runs are reused.")
@click.option("--resume", is_flag=True, help="Also reuse the stored runs of your own code.")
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

    SUITE is a TOML file, or one of quick (the default), testbed, rates and deep-sea. Options override it.
    """
    from gridexplore.experiments.junit import is_bench_report, mark_unfinished
    from gridexplore.support.files import atomic_write, make_folder, refuse_to_overwrite

    if junit:
        make_folder(junit.parent)
        if not force and not is_bench_report(junit):
            refuse_to_overwrite(junit)
        mark_unfinished(junit)

    from gridexplore import api

    bench = api.prepare_bench(overwrite=force, on_cluster=bool(scheduler), **keys)
    say(*bench.notes)
    said = len(bench.notes)
    run = _run_headless if headless or not common.on_terminal() else _run_live
    try:
        report = run(bench, jobs, scheduler)
    except (KeyboardInterrupt, click.Abort):
        say(bench.describe_stop())
        raise

    try:
        if junit:  # first, because printing stops at a closed pipe
            with atomic_write(junit, overwrite=True) as file:
                file.write(report.to_junit())
    finally:
        if as_json:
            common.print_json(report.to_json())
        else:
            click.echo(report.table())
        say(*report.notes[said:], *report.conclusions())
    return report.exit_status


def mark_report_unfinished(arguments: list[str]) -> None:
    """Find --junit in a command line that Click has refused, so that its earlier report does not stand."""
    from gridexplore.experiments.junit import mark_unfinished

    lenient = click.Command("bench", params=[click.Option(["--junit"], type=FILE)], add_help_option=False)
    context = lenient.make_context("bench", arguments, resilient_parsing=True, ignore_unknown_options=True)
    if isinstance(junit := context.params.get("junit"), Path):
        mark_unfinished(junit)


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
    launch(lambda: BenchScreen(job), common.given_device())
    if job.error:
        raise job.error
    if job.report is None:
        raise click.Abort
    return job.report
