"""The `gridexplore` command. Each subcommand's module imports what it needs only when it runs."""

import contextlib
import gc
import io
import os
import signal
import sys
import threading
from typing import Any

import click

from gridexplore.cli import agents, bench, export, levels, new, play, plot, preview, replay, solve, watch
from gridexplore.cli.common import device_option, require_terminal, say
from gridexplore.errors import AgentError, InputError

_CLOSED_PIPE = 141  # as a shell reports SIGPIPE


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Click would exit 1 on a closed pipe, and here 1 means that a gate failed."""
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python fails again, flushing on its way out
            if isinstance(error, BrokenPipeError):
                return _CLOSED_PIPE
            raise InputError(f"{error.filename or 'cannot write'}: {error.strerror or error}") from error
        return status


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
        from gridexplore.tui.app import launch
        from gridexplore.tui.screens.home import HomeScreen

        launch(HomeScreen, device)


for _module in (play, watch, replay, bench, plot, solve, export, preview, new, levels, agents):
    cli.add_command(_module.command)


def run(arguments: list[str] | None = None) -> int:
    """The exit status: 0 done, 1 a gate failed, 2 bad input, 3 an agent crashed or ran out of time."""
    try:
        return int(cli.main(arguments, "gridexplore", standalone_mode=False) or 0)
    except click.ClickException as error:
        say("error: " + " ".join(error.format_message().split()))
        return 2
    except InputError as error:
        say(f"error: {error}")
        return 2
    except AgentError as error:
        say(*f"error: the agent failed: {error}".split("\n"))
        return 3
    except click.Abort:
        return 128 + signal.SIGINT
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1


def _exit_on_signal(number: int, _frame: Any) -> None:
    """Unwind, so that what was recorded is saved and no half-written file is left."""
    raise SystemExit(128 + number)


def main() -> None:
    gc.set_threshold(50_000)  # importing Numba would otherwise spend a fifth of its time in collections
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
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
