"""Showing the progress of long work, such as solving a large level, on standard error."""

import contextlib
import math
import sys
import time

import click

from gridexplore.cli.common import say

_SECONDS_BETWEEN_LINES = 10


class ProgressLine:
    """On a terminal, one line is rewritten and then erased. A log gets a new line now and then."""

    def __init__(self) -> None:
        self._last_line = -math.inf

    def __call__(self, description: str, share: float) -> None:
        text = f"{description}: {math.floor(100 * share)}%"
        if sys.stderr.isatty():
            with contextlib.suppress(OSError):
                click.echo("\r" + (text if share < 1 else " " * len(text) + "\r"), err=True, nl=False)
        elif share < 1 and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            say(text)
