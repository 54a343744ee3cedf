"""Turning whatever a user's code raises into an AgentError, with a traceback of the user's own lines."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from gridexplore.errors import AgentError

T = TypeVar("T")

CRASHES = (Exception, SystemExit)
_LONGEST_PART = 2000  # of a traceback, such as its message, which may quote a whole array
_PACKAGE = str(Path(__file__).parents[2])


def guarded(call: Callable[[], T]) -> T:
    try:
        return call()
    except AgentError:
        raise
    except CRASHES as error:
        raise crash_report(error) from error


def crash_report(error: BaseException) -> AgentError:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_PACKAGE)]
    parts = (part if len(part) <= _LONGEST_PART else part[:_LONGEST_PART] + "…\n" for part in report.format())
    return AgentError("crashed\n" + "".join(parts).rstrip())
