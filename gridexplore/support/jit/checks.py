"""Refusing code that Numba would compile, but that would silently mean something else than it does in Python."""

import operator
from typing import Any

from numba import types
from numba.core import errors, ir
from numba.core.rewrites import Rewrite, register_rewrite

from gridexplore.support.jit.objects import ObjectType
from gridexplore.support.jit.sources import is_copy


class _Checks(Rewrite):  # type: ignore[misc]
    """It is shown each block of each function once its types are known, and rewrites nothing."""

    def match(self, function: Any, block: Any, types_of: Any, call_types: Any) -> bool:
        for statement in block.find_insts(ir.SetAttr):
            if isinstance(types_of[statement.target.name], ObjectType):
                _check_assignment(statement, function, types_of)
        for expression in block.find_exprs() if is_copy(function.func_id.func) else ():
            if expression.op.endswith("binop") and expression.fn in (operator.pow, operator.ipow):
                _check_power(expression, types_of)
        return False


def install_checks() -> None:
    register_rewrite("after-inference")(_Checks)


def _check_assignment(statement: Any, function: Any, types_of: Any) -> None:
    owner, name = types_of[statement.target.name], statement.attr
    held, given = owner.fields.get(name), types_of[statement.value.name]
    if name in owner.variables:
        if _rank(given) > _rank(held):
            first = "0.0" if _rank(given) > 1 else "0"
            cause = f"{name} starts as {held} but is given {given} here; start it like {first}"
            raise errors.TypingError(cause, statement.loc)
        return
    is_in_place = getattr(function.get_definition(statement.value), "op", "") == "inplace_binop"
    if not (is_in_place and isinstance(held, types.Array)):
        cause = f"only numbers can be replaced; fill an array in place, as in self.{name}[:] = ..."
        raise errors.TypingError(cause, statement.loc)


def _rank(kind: Any) -> int:
    return 0 if isinstance(kind, types.Boolean) else 1 if isinstance(kind, types.Integer) else 2


def _check_power(expression: Any, types_of: Any) -> None:
    """In whole numbers, 2 ** 64 would be 0, and so would 5 ** -1."""
    base, exponent = types_of[expression.lhs.name], types_of[expression.rhs.name]
    are_whole = isinstance(base, types.Integer) and isinstance(exponent, types.Integer)
    if are_whole and getattr(exponent, "literal_value", None) not in (0, 1, 2):
        cause = "this power of a whole number may overflow or round to 0; write float(base) ** exponent"
        raise errors.TypingError(cause, expression.loc)
