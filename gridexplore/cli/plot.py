"""`gridexplore plot`."""

from pathlib import Path

import click

from gridexplore.cli.common import FILE, FOLDER, force_option


@click.command("plot")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--out", type=FILE, required=True, help="A .png, .svg or .pdf file.")
@click.option(
    "--show",
    type=click.Choice(["regret", "reward", "optimal", "coverage"]),
    default="regret",
    help="What the curves measure.",
)
@click.option("--against", metavar="OPTION", help="Plot total regret against an option, or against episodes.")
@force_option
def command(folder: Path, out: Path, show: str, against: str | None, force: bool) -> None:
    """Draw a figure from the results of `bench --out DIR`."""
    from gridexplore.experiments.plots import plot_results

    plot_results(folder, out, show, against, overwrite=force)
