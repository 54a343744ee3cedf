"""`gridexplore new`."""

from pathlib import Path

import click

from gridexplore.cli.common import FILE, force_option, say

_NEXT = {
    "level": "gridexplore preview {}",
    "agent": "gridexplore watch four-rooms -a {}::MyAgent",
    "suite": "gridexplore bench --headless {}",
}


@click.command("new")
@click.argument("what", type=click.Choice(list(_NEXT)))
@click.argument("file", type=FILE, required=False)
@force_option
def command(what: str, file: Path | None, force: bool) -> None:
    """Write a commented starter file for a level, an agent or a suite.

    A level without a FILE goes in your own levels folder, and so appears on the home screen wherever you are.
    """
    from importlib.resources import files

    from gridexplore.levels.catalogue import own_levels_folder
    from gridexplore.support.files import atomic_write, make_folder
    from gridexplore.support.shell import shell_quote

    suffix = ".py" if what == "agent" else ".toml"
    if file is None:
        file = own_levels_folder() / "my-level" if what == "level" else Path(f"my_{what}")
    file = file if file.suffix else file.with_suffix(suffix)
    make_folder(file.parent)
    with atomic_write(file, overwrite=force) as stream:
        stream.write(files("gridexplore").joinpath("starters", what + suffix).read_bytes())
    say(f"wrote {file}", "try it: " + _NEXT[what].format(shell_quote(str(file))))
