"""`gridexplore agents`."""

import click

from gridexplore.cli.common import json_option, print_json
from gridexplore.errors import InputError, suggest


@click.command("agents")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """List the built-in agents, or one agent's options."""
    from gridexplore.agents.registry import AGENTS, config_type, summary
    from gridexplore.support.options import describe_options
    from gridexplore.support.tables import plain_table

    if name and name not in AGENTS:
        raise InputError(f"{name}: no such agent; {suggest(name, AGENTS)}")
    options = {each: describe_options(config_type(each)) for each in ([name] if name else AGENTS)}
    if as_json:
        print_json(
            [
                {"name": each, "summary": summary(each), "options": [o._asdict() for o in options[each]]}
                for each in options
            ]
        )
    elif name:
        rows = [[f"  {option.setting}", option.full_help] for option in options[name]]
        click.echo(f"{name}: {summary(name)}\n{plain_table(rows, 2) or '  It has no options.'}")
    else:
        click.echo(plain_table([[each, summary(each)] for each in options], 2))
