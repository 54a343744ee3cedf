"""The worker's side of a `WorkerProcess`: a loop that calls each function that it is sent."""

import faulthandler
import os
import pickle
import sys
import traceback
from typing import Any, NoReturn

from gridexplore.errors import AgentError, InputError

answers_descriptor: int | None = None  # the pipe to the parent, if this process is a worker


def serve() -> NoReturn:
    global answers_descriptor

    # Move the pipes off the standard streams, so that `input` reads nothing and `print` cannot corrupt an answer.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # which escapes a character that its encoding lacks, where stdout would raise
    if sys.platform != "win32":  # a forked child that kept the pipe open would hide this process's death
        os.register_at_fork(after_in_child=lambda: os.dup2(0, answers.fileno()))
    answers_descriptor = answers.fileno()
    faulthandler.enable(answers_descriptor)

    while requests.peek(1):
        function, arguments = pickle.load(requests)
        pickle.dump(_call(function, arguments), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
    os._exit(0)  # without waiting for threads that an agent may have left running


def _call(function: Any, arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    """The function's value, or else its error."""
    try:
        return function(*arguments), None
    except (AgentError, InputError) as error:
        return None, error
    except BaseException:
        return None, AgentError("crashed\n" + traceback.format_exc().rstrip())
    finally:
        if sys.__stderr__ and not sys.__stderr__.closed:
            sys.__stderr__.flush()  # the process may be killed as soon as it has answered


def refuse_breakpoint(*_arguments: Any, **_options: Any) -> NoReturn:
    """What `breakpoint()` does in a worker, where a debugger would have no terminal to read from."""
    raise RuntimeError("breakpoint() has no terminal here; to debug, call gridexplore.run from Python")
