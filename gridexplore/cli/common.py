"""Options and output that several commands share."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from gridexplore.cli.streams import discard_output
from gridexplore.errors import InputError, encodable, printable
from gridexplore.support import limits
from gridexplore.support.device_choice import DEVICE_VARIABLE, DEVICES

EPISODES = click.IntRange(1, limits.EPISODES)
SEED = click.IntRange(0, 10**15)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
force_option = click.option("--force", is_flag=True, help="Replace files that exist.")
record_option = click.option("--record", type=FILE, help="Save a replay in this file.")


def check_record(path: Path | None, force: bool) -> None:
    """Refuse a --record file that exists, or whose name promises another format."""
    from gridexplore.support.files import refuse_to_overwrite

    if path and not force:
        refuse_to_overwrite(path)
    if path and path.suffix.lower() in (".csv", ".gif", ".html", ".json", ".mp4", ".png"):
        raise InputError(f"{path}: --record writes a replay; name it {path.with_suffix('.replay')}")


def _inherit_device(context: click.Context, _option: click.Parameter, device: str | None) -> str | None:
    """A command's own --device wins over one given before the command. `meta` is shared between the two."""
    context.meta["device"] = device or context.meta.get("device")
    return given_device()


def given_device() -> str | None:
    device: str | None = click.get_current_context().meta.get("device")
    return device


device_option = click.option(
    "--device",
    type=click.Choice(DEVICES, case_sensitive=False),
    callback=_inherit_device,
    help=f"Where neural agents run; ${DEVICE_VARIABLE} by default, or auto, which takes a working CUDA GPU.",
)


def say(*lines: str) -> None:
    """Print notes and errors on standard error. If nobody is reading it, the command still goes on."""
    try:
        for line in lines:
            click.echo(printable(line), err=True)
    except OSError:
        discard_output(2)


def print_json(value: Any) -> None:
    click.echo(json.dumps(encodable(value), indent=2))


def on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_terminal() -> None:
    if not on_terminal():
        raise InputError("this needs a terminal; without one, use bench --headless, solve or replay --csv")
