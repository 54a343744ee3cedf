"""`gridexplore watch`."""

from pathlib import Path

import click

from gridexplore.cli import common


@click.command("watch")
@click.argument("level")
@click.option("-a", "--agent", "agents", metavar="AGENT", multiple=True, help="Up to four race side by side.")
@click.option("--episodes", metavar="N", type=common.EPISODES, default=1000, help="1,000 by default.")
@click.option("--seed", metavar="N", type=common.SEED, default=0, help="0 by default.")
@click.option("--shuffle", is_flag=True, help="Renumber states and actions as bench --shuffle does.")
@common.device_option
@common.record_option
@common.force_option
def command(
    level: str,
    agents: tuple[str, ...],
    episodes: int,
    seed: int,
    shuffle: bool,
    device: str | None,
    record: Path | None,
    force: bool,
) -> None:
    """Watch agents explore a level, live."""
    from gridexplore import api
    from gridexplore.runs.lineup import Lineup
    from gridexplore.support.device_choice import requested_device

    loaded = api.load(level)
    lineup = Lineup(
        loaded.shuffling() if shuffle else loaded, agents, episodes, seed, requested_device(device)
    )
    common.check_record(record, force)
    lineup.choices()  # so that a fault is reported before the app starts
    common.require_terminal()

    from gridexplore.tui.app import launch
    from gridexplore.tui.screens.watch import WatchScreen

    launch(lambda: WatchScreen(lineup, record), lineup.device)
