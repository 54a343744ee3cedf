"""Exit statuses, and the message and status that each kind of error gets."""

import contextlib
import errno
import os
import signal
import sys
import traceback
from collections.abc import Iterator

import click

from gridexplore.cli.common import say
from gridexplore.cli.streams import discard_output
from gridexplore.errors import AgentError, ClusterError, InputError

# 0 is success. 1 means that a gate failed, so no error may ever give it.
BAD_INPUT = 2
AGENT_FAILED = 3  # or the cluster that ran it
INTERNAL_ERROR = 4
SIGNALLED = 128  # plus the signal's number, as a shell reports it
CLOSED_PIPE = SIGNALLED + 13

_DEBUG_VARIABLE = "GRIDEXPLORE_DEBUG"


@contextlib.contextmanager
def errors_as_statuses() -> Iterator[None]:
    """Report any error in the block, and raise `click.exceptions.Exit` with its status.

    Left alone, Click would exit 1 on a closed pipe, and take an EOFError for Ctrl-C.
    """
    try:
        yield
        sys.stdout.flush()
    except click.exceptions.Exit:
        raise
    except BaseException as error:
        raise click.exceptions.Exit(_report(error)) from error


def _report(error: BaseException) -> int:
    match error:
        case KeyboardInterrupt() | click.Abort():
            return SIGNALLED + signal.SIGINT
        case SystemExit(code=int(status)) if status > SIGNALLED:
            return status
        case click.ClickException():
            say("error: " + " ".join(error.format_message().split()))
            return BAD_INPUT
        case InputError():
            say(f"error: {error}")
            return BAD_INPUT
        case AgentError():
            say(*f"error: the agent failed: {error}".split("\n"))
            return AGENT_FAILED
        case ClusterError():
            say(f"error: {error}")
            return AGENT_FAILED
        case OSError():
            return _report_os_error(error)
    if os.environ.get(_DEBUG_VARIABLE):
        say(*"".join(traceback.format_exception(error)).splitlines())
    place = traceback.extract_tb(error.__traceback__)[-1]
    say(
        f"error: unexpected {type(error).__name__} in {place.filename}, line {place.lineno}: {error!s:.500}"
        f" (set {_DEBUG_VARIABLE}=1 to see the traceback)"
    )
    return INTERNAL_ERROR


def _report_os_error(error: OSError) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        discard_output(1)
    # Windows reports a write to a closed pipe as an invalid argument.
    closed_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    if isinstance(error, BrokenPipeError) or closed_on_windows:
        return CLOSED_PIPE
    say(f"error: {error.filename or 'cannot write'}: {error.strerror or error}")
    return BAD_INPUT
