"""Reading `NAME:option=value,...`, and checking tables of options against typed schemas."""

import functools
import math
import re
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, inspect

from gridexplore.errors import FieldError, InputError, suggest

Scalar = bool | int | float | str
Probability = Annotated[float, Meta(ge=0, le=1)]
NonNegative = Annotated[float, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Seed = Annotated[int, Meta(ge=0)]

# Squares and long sums of numbers up to this size stay finite, and whole numbers stay exact.
_LARGEST_NUMBER = 10**15
_OPTION_AHEAD = r"(?=\s*[\w-]+\s*=)"
_PLAIN_WORDS = {
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
    "Object missing required field": "missing key",
    "Expected": "expected",
}


class Schema(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of typed keys. Subclasses that add keys repeat `frozen=True, kw_only=True`."""


S = TypeVar("S", bound=Schema)


class Option(NamedTuple):
    """One key of a schema, for help texts and forms."""

    name: str
    default: Any
    help: str
    choices: tuple[Any, ...]

    @property
    def setting(self) -> str:
        """As it would be typed, with its default."""
        return f"{self.name}={'auto' if self.default is None else spell(self.default)}"

    @property
    def full_help(self) -> str:
        return self.help + (f" ({', '.join(map(spell, self.choices))})" if self.choices else "")


def doc(text: str) -> Meta:
    """The help text of a key, to put in its `Annotated` type."""
    return Meta(description=text)


def split_options(text: str) -> tuple[str, dict[str, Scalar]]:
    """Split `NAME:option=value,...`. The name may hold colons, and a value commas."""
    name, *rest = re.split(":" + _OPTION_AHEAD, text, maxsplit=1)
    options: dict[str, Scalar] = {}
    for pair in re.split("," + _OPTION_AHEAD, rest[0]) if rest else ():
        key, _, value = pair.partition("=")
        key = key.strip()
        if key in options:
            raise InputError(f"{text}: {key} is given twice")
        options[key] = read_scalar(value)
    return name, options


def join_options(name: str, options: Mapping[str, Scalar]) -> str:
    """The inverse of `split_options`."""
    pairs = [f"{key}={spell(value)}" for key, value in options.items()]
    return f"{name}:{','.join(pairs)}" if pairs else name


def spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def read_scalar(text: str) -> Scalar:
    """A TOML scalar if the text is one, or else the text itself."""
    if re.fullmatch(r"-?\.\d+", text):
        return float(text)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        (value,) = tomllib.loads(f"value = [{text}]")["value"]
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, Scalar) else text


def convert(table: Mapping[str, Any], schema: type[S]) -> S:
    """Check a table against a schema, or raise a FieldError in plain words."""
    table = _tidy(dict(table), _type_info(schema), "")
    try:
        return msgspec.convert(table, schema)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).removesuffix("`" * (" - at " in str(error))).partition(" - at `$")
        key = path.lstrip(".")
        cause = cause.replace(" | null", "").replace(" | ", "` or `")
        for jargon, plain in _PLAIN_WORDS.items():
            cause = cause.replace(jargon, plain)
        if isinstance(table.get(key), Scalar):
            cause = f"{cause.partition(', got')[0]}, got {table[key]!r}"
        raise FieldError(key, cause) from None


def describe_options(schema: type[Schema]) -> list[Option]:
    info = _type_info(schema)
    assert isinstance(info, inspect.StructType)
    return [_describe(field) for field in info.fields]


@functools.cache
def _type_info(schema: type) -> inspect.Type:
    return inspect.type_info(schema)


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
    if isinstance(kind, inspect.Metadata):
        return _alternatives(kind.type)
    if isinstance(kind, inspect.UnionType):
        return [leaf for member in kind.types for leaf in _alternatives(member)]
    return [kind]


def without_version(table: dict[str, Any]) -> dict[str, Any]:
    """A level or suite may state its format's version. There has only been the one."""
    keys = lower_keys(table)
    if (version := keys.pop("version", 1)) != 1:
        raise FieldError("version", f"this release reads version 1, not {version!r}; upgrade gridexplore")
    return keys


def lower_keys(table: Mapping[str, Any], path: str = "") -> dict[str, Any]:
    """Keys are read in either letter case, and with - for _."""
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        plain = key.lower().replace("-", "_")
        if plain in lowered:
            raise FieldError(f"{path}.{key}".lstrip("."), "is given twice")
        lowered[plain] = value
    return lowered


def _require_tables(entries: dict[str, Any], path: str) -> None:
    for key, entry in entries.items():
        if not isinstance(entry, dict):
            cause = f"expected a table in braces; if it is a key of the file itself, move it above [{path}]"
            raise FieldError(f"{path}.{key}", cause)


def _tidy(value: Any, expected: inspect.Type, path: str) -> Any:
    """Accept what people mean, such as 50.0 for 50, and catch what msgspec lets through or words badly."""
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers
    if isinstance(value, int | float) and not abs(value) <= _LARGEST_NUMBER:
        finite = isinstance(value, int) or math.isfinite(value)
        raise FieldError(path, "the number is too large" if finite else f"must be finite, got {value}")
    for kind in _alternatives(expected):
        match kind, value:
            case inspect.StructType(), dict():
                fields = {field.encode_name: field.type for field in kind.fields}
                tidied = {}
                for key, item in lower_keys(value, path).items():
                    place = f"{path}.{key}".lstrip(".")
                    if key not in fields:
                        raise FieldError(place, f"unknown key; {suggest(key, fields)}")
                    tidied[key] = _tidy(item, fields[key], place)
                return tidied
            case inspect.DictType(), dict():
                if isinstance(kind.value_type, inspect.StructType):
                    _require_tables(value, path)
                return {key: _tidy(item, kind.value_type, f"{path}.{key}") for key, item in value.items()}
            case inspect.CollectionType(), list() | tuple():
                return [_tidy(item, kind.item_type, f"{path}[{index}]") for index, item in enumerate(value)]
            case inspect.TupleType(), list() | tuple():  # ours are pairs of numbers
                return [_tidy(item, kind.item_types[0], path) for item in value]
            case inspect.LiteralType(), str():
                if value.lower() not in kind.values:
                    raise FieldError(
                        path, f"unknown value {value!r}; {suggest(value, map(str, kind.values))}"
                    )
                return value.lower()
            case inspect.NoneType(), "auto":
                return None
            case inspect.IntType(), float() if value.is_integer():
                return int(value)
            case inspect.StrType(), int() if not isinstance(value, bool):
                return str(value)
    return value
