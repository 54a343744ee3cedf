"""Saying why a user's code will not compile, in one message with the line and the cause."""

import linecache
import re
from types import CodeType

from gridexplore.errors import AgentError

_LONGEST_CAUSE = 400
# Common code that Numba does not take, by a word of its complaint. Any other complaint is passed on.
_ADVICE = {
    "NumPyRandomGeneratorType_integers": "give rng.integers both of its ends, as in rng.integers(0, n)",
    "Unknown attribute 'choice'": "rng.choice is missing; use gridexplore.greedy_choice or rng.integers(0, n)",
    "global name 'super'": "super() is missing; move the shared code into a method with another name",
    "exception_match": "only a bare `except:` or `except Exception:` can be compiled",
    "operation: unknown operation": "a value's type is unclear; if the function uses :=, use = instead",
}


def compile_error(code: CodeType, line: int | None, cause: str) -> AgentError:
    return AgentError(f"cannot be compiled: {cause}\n{source_line(code, line)}")


def compiled_crash(error: Exception) -> AgentError:
    return AgentError(
        f"crashed in compiled code: {type(error).__name__}: {error}\n"
        "  to see the line, run it as plain Python by setting NUMBA_DISABLE_JIT=1"
    )


def source_line(code: CodeType, line: int | None = None) -> str:
    """As in a traceback. Without a line, it is the one on which the function begins."""
    line = line or code.co_firstlineno
    text = linecache.getline(code.co_filename, line).strip()
    return f'  File "{code.co_filename}", line {line}, in {code.co_name}' + f"\n    {text}" * bool(text)


def numba_cause(error: BaseException) -> str:
    """Numba's first sentence, without the steps of its pipeline and its list of candidates."""
    if advice := [advice for sign, advice in _ADVICE.items() if sign in str(error)]:
        return advice[0]
    text = re.sub(r"\x1b\[[\d;]*m|Failed in nopython mode pipeline.*", "", str(error))
    text = re.split(r'\n\s*(?:During:|File "|There are \d+ candidate|Known signatures)', text)[0]
    text = re.sub(r"(?:Bound)?Function\(<[\w -]*?(?:function|class|ufunc) '?([\w.]+).*?>\)", r"\1", text)
    text = re.sub(
        r"Stats\(.*\)",
        "Stats",
        re.sub(r"#[0-9a-f]{16}|- Resolution failure for literal arguments:", "", text),
    )
    return " ".join(text.replace(">>>", "").split())[:_LONGEST_CAUSE]
