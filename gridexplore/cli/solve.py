"""`gridexplore solve`."""

import click

from gridexplore.cli.common import json_option, print_json, say


@click.command("solve")
@click.argument("level")
@json_option
def command(level: str, as_json: bool) -> None:
    """Print a level's size and its exact optimal value."""
    from gridexplore import api
    from gridexplore.levels.grid import Grid
    from gridexplore.support.tables import plain_table

    loaded = api.load(level)
    world = loaded.world
    say(*(f"warning: {warning}" for warning in loaded.warnings()))
    facts: dict[str, float] = {"states": world.states, "actions": world.actions, "horizon": world.horizon}
    if isinstance(loaded.definition, Grid):
        facts["slip"] = loaded.definition.slip
    facts["optimal_value"] = api.solve(loaded).optimal_value()
    if as_json:
        print_json({"level": level} | facts)
    else:
        click.echo(plain_table([[key.replace("_", " "), f"{value:.9g}"] for key, value in facts.items()], 2))
