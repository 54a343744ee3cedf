"""`gridexplore plot`."""

from pathlib import Path

import click

from gridexplore.cli.common import FILE, FOLDER, force_option, say


@click.command("plot")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--out", type=FILE, required=True, help="A .png, .svg or .pdf file.")
@click.option(
    "--show",
    type=click.Choice(["regret", "reward", "optimal", "coverage"]),
    help="What to measure; regret by default.",
)
@click.option("--against", metavar="OPTION", help="Plot whole runs against an option, or against episodes.")
@force_option
def command(folder: Path, out: Path, show: str | None, against: str | None, force: bool) -> None:
    """Draw a figure from the results of `bench --out DIR`."""
    from gridexplore.experiments.plots import plot_results

    say(*plot_results(folder, out, show, against, overwrite=force))
