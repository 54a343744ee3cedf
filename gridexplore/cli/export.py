"""`gridexplore export`."""

from pathlib import Path

import click

from gridexplore.cli.common import FILE, force_option


@click.command("export")
@click.argument("level")
@click.option("--out", type=FILE, required=True, help="The TOML file to write.")
@force_option
def command(level: str, out: Path, force: bool) -> None:
    """Write any generated or imported level in full, as TOML."""
    from gridexplore import api
    from gridexplore.support import limits
    from gridexplore.support.files import atomic_write

    text = api.load(level).to_toml()
    limits.refuse_above(limits.FILE_BYTES, len(text), "characters for a level file")
    with atomic_write(out, overwrite=force) as file:
        file.write(text.encode(errors="replace"))
