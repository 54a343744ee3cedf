"""Typed options: declaring them in a schema, describing them for help texts, and checking a user's table."""

import functools
import math
import operator
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, inspect

from gridexplore.errors import FieldError, suggest
from gridexplore.support.labels import spell

Probability = Annotated[float, Meta(ge=0, le=1)]
NonNegative = Annotated[float, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Seed = Annotated[int, Meta(ge=0)]

# Squares and long sums of numbers up to this size stay finite, and whole numbers stay exact.
_LARGEST_NUMBER = 10**15
_BOUNDS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<"}
_TYPE_NAMES: dict[type, str] = {
    inspect.FloatType: "a number",
    inspect.IntType: "a whole number",
    inspect.StrType: "text",
    inspect.BoolType: "true or false",
    inspect.ListType: "a list",
    inspect.TupleType: "a list",
    inspect.VarTupleType: "a list",
    inspect.DictType: "a table",
    inspect.StructType: "a table",
}


class Schema(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of typed keys. Subclasses that add keys repeat `frozen=True, kw_only=True`.

    To refuse a combination of keys, raise ValueError in `__post_init__`.
    """


S = TypeVar("S", bound=Schema)


class Option(NamedTuple):
    """One key of a schema, for help texts and forms."""

    name: str
    default: Any
    help: str
    choices: tuple[Any, ...]

    @property
    def setting(self) -> str:
        """The option as it would be typed, with its default value."""
        return f"{self.name}={'auto' if self.default is None else spell(self.default)}"

    @property
    def full_help(self) -> str:
        return self.help + (f" ({', '.join(map(spell, self.choices))})" if self.choices else "")


def doc(text: str) -> Meta:
    """The help text of a key, to put in its `Annotated` type."""
    return Meta(description=text)


def describe_options(schema: type[Schema]) -> list[Option]:
    return [_describe(field) for field in _type_info(schema).fields]


def convert(table: Mapping[str, Any], schema: type[S]) -> S:
    """Build a schema from a table, or raise a FieldError that names the key at fault.

    A key of type `Any` takes any object, unchanged.
    """
    converted: S = _read_struct(table, _type_info(schema), "")
    return converted


def without_version(table: dict[str, Any]) -> dict[str, Any]:
    """Check and remove the `version` key of a level or suite. Version 1 is the only one."""
    keys = lower_keys(table)
    if (version := keys.pop("version", 1)) not in (1, "1"):
        raise FieldError("version", f"this release reads version 1, not {version!r}; upgrade gridexplore")
    return keys


def lower_keys(table: Mapping[str, Any], path: str = "") -> dict[str, Any]:
    """The table with its keys in lower case, and with _ in place of -."""
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        plain = key.lower().replace("-", "_")
        if plain in lowered:
            raise FieldError(f"{path}.{key}".lstrip("."), "is given twice")
        lowered[plain] = value
    return lowered


@functools.cache
def _type_info(schema: type) -> inspect.StructType:
    info = inspect.type_info(schema)
    assert isinstance(info, inspect.StructType)
    return info


def _describe(field: inspect.Field) -> Option:
    notes = field.type.extra_json_schema if isinstance(field.type, inspect.Metadata) else None
    choices: tuple[Any, ...] = ()
    for kind in _alternatives(field.type):
        if isinstance(kind, inspect.LiteralType):
            choices += kind.values
        elif isinstance(kind, inspect.BoolType):
            choices += (False, True)
    default = None if field.default is msgspec.NODEFAULT else field.default
    return Option(field.encode_name, default, (notes or {}).get("description", ""), choices)


def _alternatives(kind: inspect.Type) -> list[inspect.Type]:
    """The members of a union, or the one type, without their annotations."""
    if isinstance(kind, inspect.Metadata):
        return _alternatives(kind.type)
    if isinstance(kind, inspect.UnionType):
        return [leaf for member in kind.types for leaf in _alternatives(member)]
    return [kind]


def _read_struct(table: Mapping[str, Any], kind: inspect.StructType, path: str) -> Any:
    fields = {field.encode_name: field for field in kind.fields}
    arguments = {}
    for key, value in lower_keys(table, path).items():
        place = f"{path}.{key}".lstrip(".")
        if key not in fields:
            raise FieldError(place, f"unknown key; {suggest(key, fields)}")
        expected = _alternatives(fields[key].type)
        takes_anything = isinstance(expected[0], inspect.AnyType)
        arguments[fields[key].name] = value if takes_anything else _read(value, expected, place)
    for key, field in fields.items():
        if field.required and field.name not in arguments:
            raise FieldError(path, f"missing key `{key}`")
    try:
        return kind.cls(**arguments)
    except FieldError as error:
        raise FieldError(f"{path}.{error.key}".strip("."), error.cause) from None
    except ValueError as error:
        raise FieldError(path, str(error)) from None


def _read(value: Any, expected: list[inspect.Type], path: str) -> Any:
    """The value as the first expected type that it fits. What people mean is accepted, such as 50.0 for 50."""
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers and arrays
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and not abs(value) <= _LARGEST_NUMBER:
        finite = isinstance(value, int) or math.isfinite(value)
        raise FieldError(path, "the number is too large" if finite else f"must be finite, got {value}")
    for kind in expected:
        match kind, value:
            case inspect.FloatType(), _ if is_number:
                return float(_within_bounds(value, kind, path))
            case inspect.IntType(), _ if is_number and value == int(value):
                return _within_bounds(int(value), kind, path)
            case inspect.StrType(), str() | int() if not isinstance(value, bool):
                return str(value)
            case inspect.LiteralType(), str() if value.lower() in kind.values:
                return value.lower()
            case (inspect.BoolType(), bool()) | (inspect.AnyType(), _):
                return value
            case inspect.StructType(), dict():
                return _read_struct(value, kind, path)
            case inspect.StructType(), _ if isinstance(value, kind.cls):
                return value
            case inspect.DictType(), dict():
                return _read_dict(value, kind, path)
            case inspect.ListType() | inspect.VarTupleType() | inspect.TupleType(), list() | tuple():
                return _read_list(value, kind, path)
    if value in (None, "auto") and inspect.NoneType() in expected:
        return None
    raise FieldError(path, _mismatch(value, expected))


def _within_bounds(number: float, kind: inspect.IntType | inspect.FloatType, path: str) -> float:
    for name, sign in _BOUNDS.items():
        bound = getattr(kind, name)
        if bound is not None and not getattr(operator, name)(number, bound):
            shown = float(bound) if isinstance(kind, inspect.FloatType) else bound
            raise FieldError(path, f"expected {_TYPE_NAMES[type(kind)]} {sign} {shown}, got {number!r}")
    return number


def _read_dict(table: dict[str, Any], kind: inspect.DictType, path: str) -> dict[str, Any]:
    expected = _alternatives(kind.value_type)
    for key, entry in table.items():
        # In TOML, every key that is written below [tiles] belongs to that table.
        if isinstance(kind.value_type, inspect.StructType) and not isinstance(entry, dict):
            cause = f"expected a table in braces; if it is a key of the file itself, move it above [{path}]"
            raise FieldError(f"{path}.{key}", cause)
    return {str(key): _read(entry, expected, f"{path}.{key}") for key, entry in table.items()}


def _read_list(
    items: Any, kind: inspect.ListType | inspect.VarTupleType | inspect.TupleType, path: str
) -> Any:
    if isinstance(kind, inspect.TupleType):
        if len(items) != len(kind.item_types):
            raise FieldError(path, f"expected a list of {len(kind.item_types)} values, got {len(items)}")
        types = list(map(_alternatives, kind.item_types))
    else:
        if len(items) < (kind.min_length or 0):
            raise FieldError(path, f"expected a list of {kind.min_length} or more values, got {len(items)}")
        if kind.max_length is not None and len(items) > kind.max_length:
            raise FieldError(path, f"expected a list of {kind.max_length} or fewer values, got {len(items)}")
        types = [_alternatives(kind.item_type)] * len(items)
    read = [_read(item, types[index], f"{path}[{index}]") for index, item in enumerate(items)]
    return read if isinstance(kind, inspect.ListType) else tuple(read)


def _mismatch(value: Any, expected: list[inspect.Type]) -> str:
    choices = [str(choice) for kind in expected for choice in getattr(kind, "values", ())]
    if choices and isinstance(value, str):
        return f"unknown value {value!r}; {suggest(value, choices)}"
    wanted = [*choices, *(_TYPE_NAMES[type(kind)] for kind in expected if type(kind) in _TYPE_NAMES)]
    got = (
        "a table" if isinstance(value, dict) else "a list" if isinstance(value, list | tuple) else repr(value)
    )
    return f"expected {' or '.join(wanted)}, got {got}"
