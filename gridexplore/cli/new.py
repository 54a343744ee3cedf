"""`gridexplore new`."""

from pathlib import Path

import click

from gridexplore.cli.common import FILE, force_option, say
from gridexplore.errors import InputError

_NEXT = {  # the command that tries each starter, with the argument that holds the file's name
    "level": ("gridexplore preview", "{}"),
    "suite": ("gridexplore bench --headless", "{}"),
    "agent": ("gridexplore watch four-rooms -a", "{}::MyAgent"),
    "bonus": ("gridexplore watch four-rooms -a", "ucb-vi:bonus={}::my_bonus"),
    "novelty": ("gridexplore watch four-rooms -a", "novelty-dqn:novelty={}::MyNovelty"),
}


@click.command("new")
@click.argument("what", type=click.Choice(list(_NEXT)))
@click.argument("file", type=FILE, required=False)
@click.option("--compiled", is_flag=True, help="For an agent: one that runs as machine code.")
@force_option
def command(what: str, file: Path | None, compiled: bool, force: bool) -> None:
    """Write a commented starter file for a level, a suite, an agent, a bonus or a novelty module.

    A level without a FILE goes in your own levels folder, and so appears on the home screen wherever you are.
    """
    from importlib.resources import files

    from gridexplore.levels.catalogue import own_levels_folder
    from gridexplore.support.files import atomic_write, make_folder
    from gridexplore.support.shell import shell_quote

    if compiled and what != "agent":
        raise InputError("--compiled only applies to an agent")
    suffix = ".toml" if what in ("level", "suite") else ".py"
    if file is None:
        file = own_levels_folder() / "my-level" if what == "level" else Path(f"my_{what}")
    file = file if file.suffix else file.with_suffix(suffix)
    make_folder(file.parent)
    with atomic_write(file, overwrite=force) as stream:
        stream.write(
            files("gridexplore").joinpath("starters", "compiled_" * compiled + what + suffix).read_bytes()
        )
    words, argument = _NEXT[what]
    say(f"wrote {file}", f"try it: {words} {shell_quote(argument.format(file))}")
