"""`gridexplore replay`."""

import sys
from pathlib import Path

import click

from gridexplore.cli import common
from gridexplore.errors import InputError


@click.command("replay")
@click.argument("file", type=common.FILE)
@click.option("--csv", "as_csv", is_flag=True, help="Print the steps instead.")
@click.option("--run", "number", metavar="N", type=click.IntRange(1), help="Which agent of a race, from 1.")
@click.option("--gif", type=common.FILE, help="Write an animated GIF instead.")
@common.force_option
def command(file: Path, as_csv: bool, number: int | None, gif: Path | None, force: bool) -> None:
    """Play a recording back."""
    import dataclasses

    from gridexplore.recording.file import read_replay
    from gridexplore.support.files import refuse_to_overwrite

    if gif and not force:
        refuse_to_overwrite(gif)
    if gif and gif.suffix.lower() != ".gif":
        raise InputError(f"{gif}: --gif writes a GIF, so the name must end in .gif")
    recorded = replay = read_replay(file)
    agents = ", ".join(f"{number} {tape.agent}" for number, tape in enumerate(replay.tapes, 1))
    if number and number > len(replay.tapes):
        raise InputError(f"{file}: it has no run {number}, only {agents}")
    if number:
        replay = dataclasses.replace(replay, tapes=[replay.tapes[number - 1]])
    if gif:
        from gridexplore.recording.playhead import Playhead
        from gridexplore.rendering.gif import write_gif

        write_gif(replay.level, Playhead(replay.level.world, replay.tapes), gif, overwrite=force)
    if as_csv:
        from gridexplore.recording.table import write_csv

        if len(replay.tapes) > 1:
            common.say(f"this is run 1 of a race; choose with --run from {agents}")
        write_csv(replay.level, replay.tapes[0], sys.stdout)
    if gif or as_csv:
        written = replay.tapes if gif else replay.tapes[:1]
        common.say(*filter(None, map(recorded.early_end_note, written)))
    else:
        common.require_terminal()
        from gridexplore.tui.app import launch
        from gridexplore.tui.screens.replay import ReplayScreen

        launch(lambda: ReplayScreen(replay), common.given_device())
