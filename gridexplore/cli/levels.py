"""`gridexplore levels`."""

import click

from gridexplore.cli.common import json_option, print_json, say
from gridexplore.errors import InputError


@click.command("levels")
@json_option
def command(as_json: bool) -> None:
    """List the built-in levels, and your own."""
    from gridexplore import api
    from gridexplore.levels.catalogue import builtin_files, own_levels
    from gridexplore.levels.kinds import kind_name
    from gridexplore.support.tables import plain_table

    found = []
    for name in {**builtin_files(), **own_levels()}:
        try:
            level = api.load(name)
        except InputError as error:
            say(f"warning: {error}")
            continue
        found.append(
            {
                "name": name,
                "kind": kind_name(level.keys),
                "title": level.name,
                "description": level.description,
            }
        )
    if as_json:
        print_json(found)
    else:
        click.echo(plain_table([[level["name"], level["description"]] for level in found], 2))
