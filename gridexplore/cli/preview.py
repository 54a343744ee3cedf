"""`gridexplore preview`."""

import click

from gridexplore.cli.common import given_device, require_terminal


@click.command("preview")
@click.argument("level")
def command(level: str) -> None:
    """Show a level while you edit it. Each save shows its V*, or the error."""
    require_terminal()
    from gridexplore.tui.app import launch
    from gridexplore.tui.screens.home import HomeScreen

    launch(lambda: HomeScreen(level), given_device())
