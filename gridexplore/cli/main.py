"""The `gridexplore` command. Each subcommand's module imports what it needs only when it runs."""

import contextlib
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

import click

from gridexplore.cli import agents, bench, export, levels, new, play, plot, preview, replay, solve, watch
from gridexplore.cli.common import device_option, require_terminal
from gridexplore.cli.progress import ProgressLine
from gridexplore.cli.status import SIGNALLED, errors_as_statuses
from gridexplore.cli.streams import prepare_streams
from gridexplore.support import progress


class _Commands(click.Group):
    """Catches errors before Click's own handling can, both in reading the arguments and in the command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = args.copy()
        with self._guarded(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with self._guarded(ctx):
            return super().invoke(ctx)

    @contextlib.contextmanager
    def _guarded(self, ctx: click.Context) -> Iterator[None]:
        with errors_as_statuses():
            try:
                yield
            except click.UsageError:
                bench.mark_report_unfinished(ctx.meta["arguments"])
                raise


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="gridexplore")
@device_option
@click.pass_context
def cli(context: click.Context, device: str | None) -> None:
    """A terminal game and laboratory for exploration in reinforcement learning.

    With no command, it opens on its home screen. LEVEL and AGENT are NAME or NAME:option=value,option=value,
    and a level's name may be a path.
    """
    if context.invoked_subcommand is None:
        require_terminal()
        from gridexplore.agents.deep.devices import check_device
        from gridexplore.support.device_choice import requested_device
        from gridexplore.tui.app import launch
        from gridexplore.tui.screens.home import HomeScreen

        check_device(requested_device(device))
        launch(HomeScreen, device)


for _module in (play, watch, replay, bench, plot, solve, export, preview, new, levels, agents):
    cli.add_command(_module.command)


def run(arguments: list[str] | None = None) -> int:
    """Run a command line, and return its exit status. status.py lists them."""
    return int(cli.main(arguments, "gridexplore", standalone_mode=False) or 0)


def _exit_on_signal(number: int, _frame: Any) -> None:
    """Exit through an exception, so that recordings are saved and no half-written file is left."""
    raise SystemExit(SIGNALLED + number)


def main() -> None:
    gc.set_threshold(50_000)  # importing Numba would otherwise spend a fifth of its time in collections
    prepare_streams()
    progress.reporter.set(ProgressLine())
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _exit_on_signal)
    status = run()
    if threading.active_count() > 1:
        # Everything is saved, but a thread may be deep in the compiler or in PyTorch, where it cannot be stopped.
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
