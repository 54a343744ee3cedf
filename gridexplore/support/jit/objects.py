"""Ordinary Python objects as Numba types, through Numba's extension interface.

Compiled code gets a structure that holds the object's attributes. Arrays are shared with Python. A number
that the code assigns to lives behind a pointer, and is written back to the object when the kernel returns.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from numba import types
from numba.core import errors
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload_attribute,
    overload_method,
    register_model,
    unbox,
)

from gridexplore.errors import suggest

_by_name: dict[str, "ObjectType"] = {}


class ObjectType(types.Type):  # type: ignore[misc]
    """Each layout has a subclass of its own, on which its methods are registered."""

    def __init__(
        self, name: str, fields: Mapping[str, Any], variables: Collection[str], others: Mapping[str, str]
    ) -> None:
        super().__init__(name)
        self.fields = fields  # their types
        self.variables = variables  # the fields that can be assigned to
        self.others = others  # every other attribute, and why compiled code cannot use it, if it cannot
        self.methods: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        """The cache stores only the name, which is a hash of the layout."""
        return find_type, (self.name,)

    def add_method(self, name: str, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self._register(overload_method, name, function, options)

    def add_property(self, name: str, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self._register(overload_attribute, name, function, options)

    def _register(self, overload: Any, name: str, function: Any, options: Mapping[str, Any]) -> None:
        def choose(*arguments: Any, **keywords: Any) -> Any:
            return function

        choose.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        overload(type(self), name, jit_options=dict(options), strict=False)(choose)


def find_type(name: str) -> ObjectType | None:
    return _by_name.get(name)


def create_type(
    name: str, fields: Mapping[str, Any], variables: Collection[str], others: Mapping[str, str]
) -> ObjectType:
    subclass = type(name, (ObjectType,), {})
    register_model(subclass)(_Model)
    _by_name[name] = subclass(name, fields, variables, others)
    return _by_name[name]


class _Model(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, owner: ObjectType) -> None:
        members = [
            (f"field_{name}", types.CPointer(kind) if name in owner.variables else kind)
            for name, kind in owner.fields.items()
        ]
        super().__init__(manager, owner, members)

    def traverse(self, builder: Any) -> list[Any]:
        """No member's references are counted, since the Python object keeps them all alive."""
        return []


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = ObjectType

    def generic_resolve(self, owner: ObjectType, name: str) -> Any:
        if name in owner.fields:
            return owner.fields[name]
        known = [*owner.fields, *owner.others]
        unknown = f"there is no attribute {name!r}; set it in __init__, or {suggest(name, known)}"
        raise errors.TypingError(owner.others.get(name) or unknown.partition(", or choose")[0])


@lower_getattr_generic(ObjectType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, owner: ObjectType, value: Any, name: str) -> Any:
    member, kind = getattr(context.make_helper(builder, owner, value), f"field_{name}"), owner.fields[name]
    if name in owner.variables:
        return context.unpack_value(builder, kind, member)
    if isinstance(kind, types.Array | types.NumPyRandomGeneratorType):
        # With no owner, the optimiser drops the reference counting from a user's methods.
        borrowed = context.make_helper(builder, kind, member)
        borrowed.meminfo = borrowed.meminfo.type(None)
        return borrowed._getvalue()
    if context.enable_nrt:
        context.nrt.incref(builder, kind, member)
    return member


@lower_setattr_generic(ObjectType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    """Anything but a variable has been changed in place: see checks.py."""
    owner = signature.args[0]
    if name in owner.variables:
        pointer = getattr(context.make_helper(builder, owner, arguments[0]), f"field_{name}")
        context.pack_value(builder, owner.fields[name], arguments[1], pointer)


@unbox(ObjectType)  # type: ignore[untyped-decorator]
def _unbox(owner: ObjectType, instance: Any, c: Any) -> Any:
    structure, members = c.context.make_helper(c.builder, owner), {}
    for name, kind in owner.fields.items():
        attribute = c.pyapi.object_getattr_string(instance, name)
        if isinstance(kind, types.FunctionType):  # a `SharedLoop`, which the instance keeps alive
            c.pyapi.decref(attribute)
            attribute = c.pyapi.object_getattr_string(attribute, "dispatcher")
        native = c.unbox(kind, attribute)
        member = native.value
        if name in owner.variables:
            member = c.builder.alloca(c.context.get_data_type(kind))
            c.context.pack_value(c.builder, kind, native.value, member)
        setattr(structure, f"field_{name}", member)
        members[name] = attribute, native, member

    def write_back() -> None:
        for name, (attribute, native, member) in members.items():
            kind = owner.fields[name]
            if name in owner.variables:
                latest = c.pyapi.from_native_value(kind, c.context.unpack_value(c.builder, kind, member))
                c.pyapi.object_setattr_string(instance, name, latest)
                c.pyapi.decref(latest)
            if native.cleanup:
                native.cleanup()
            c.context.nrt.decref(c.builder, kind, native.value)
            c.pyapi.decref(attribute)

    return NativeValue(structure._getvalue(), is_error=c.pyapi.c_api_error(), cleanup=write_back)
