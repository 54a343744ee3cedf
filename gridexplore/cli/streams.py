"""Standard input and output, which may be closed, redirected or unable to encode what is printed."""

import io
import os
import sys


def prepare_streams() -> None:
    """Make the three standard streams safe to use.

    One that was closed, as by `2>&-`, is opened on the null device. Otherwise the next file to be opened would
    take its number, and a message could land in that file.
    """
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            discard_output(number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r", encoding="utf-8", closefd=False))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # If colorama is installed, as is usual on Windows, Numba swaps sys.stdout back and forth while it compiles.
    # From another thread, that can undo the app's own swap and lose what is printed afterwards.
    os.environ["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"


def discard_output(descriptor: int) -> None:
    """Point a descriptor at the null device. After a failed write, this stops Python failing again at exit."""
    null = os.open(os.devnull, os.O_RDWR)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
    os.set_inheritable(descriptor, True)
