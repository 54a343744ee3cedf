"""`gridexplore play`."""

from pathlib import Path

import click

from gridexplore.cli import common


@click.command("play")
@click.argument("level")
@click.option(
    "--episodes", metavar="N", type=common.EPISODES, help="Your budget; a few minutes' worth by default."
)
@click.option(
    "--seed",
    metavar="N",
    type=common.SEED,
    help="Fix the luck and the arrangement, which are otherwise fresh.",
)
@click.option("--fog/--no-fog", default=True, help="Whether the map is hidden until you have been there.")
@common.record_option
@common.force_option
def command(
    level: str, episodes: int | None, seed: int | None, fog: bool, record: Path | None, force: bool
) -> None:
    """Play a level yourself, and be ranked against the agents."""
    from gridexplore import api
    from gridexplore.game.challenge import Challenge

    challenge = Challenge.free_play(api.load(level), episodes, seed, fog)
    common.check_record(record, force)
    common.require_terminal()

    from gridexplore.tui.app import launch
    from gridexplore.tui.screens.play import PlayScreen

    launch(lambda: PlayScreen(challenge, record), common.given_device())
