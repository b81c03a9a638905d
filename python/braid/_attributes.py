"""Attributes, and their conversion to and from Python's values."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from functools import cached_property
from typing import Any, TypeVar

from ._buffers import address_of, checked, element_bytes, view_of
from ._dense import make_elements, read_elements, shape_of
from ._diagnostics import collecting
from ._interrupts import on_own_thread
from ._native import Context, NamedAttribute, array, c, ref
from ._scope import Node, Scope, current_scope
from ._views import FixedDict, FixedList

T = TypeVar("T")


def _natively(work: Callable[[], T]) -> T:
    """For work that calls back into Python, inside a pass or outside."""
    if scope := current_scope():
        with scope.native():
            return work()
    return on_own_thread(work)


class Attribute:
    """An immutable attribute, such as Attribute("1 : i32"). It may be kept after its pass."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._value: object = NotImplemented
        self._origin: tuple[Context, int] | None = None

    @property
    def value(self) -> Any:
        """For one that was read from an op: a bool, int, float, str, list or dict; a symbol's
        name; or None for `unit`. An attribute of any other kind is its own value."""
        return self if self._value is NotImplemented else self._value

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_origin": None}

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Attribute({self._text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Attribute) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


class _Elements(Attribute):
    """An attribute that may be very large. It is printed, and unpacked, only on demand."""

    _origin: tuple[Context, int]

    def _fill(self, context: Context, handle: int) -> None:
        self._value = NotImplemented
        self._origin = (context, handle)
        self._describe(context, c.mlirAttributeGetType(handle))

    def _describe(self, context: Context, shaped: int) -> None:
        self._type = context.printed(c.mlirTypePrint, shaped)
        self._element_type = context.printed(
            c.mlirTypePrint, c.mlirShapedTypeGetElementType(shaped)
        )
        self._shape = shape_of(shaped)

    def _parse_type(self, text: str) -> tuple[Context, int]:
        context = Context(False)  # of its own, since an attribute belongs to no module
        with collecting(context.handle):
            shaped = context.parsed(c.mlirTypeParseGet, text)
        is_shaped = shaped and (c.mlirTypeIsARankedTensor(shaped) or c.mlirTypeIsAVector(shaped))
        if not is_shaped or not c.mlirShapedTypeHasStaticShape(shaped):
            raise ValueError(f"{text!r} is not a tensor or vector type with a static shape")
        self._describe(context, shaped)
        return context, shaped

    def _make_in(self, context: Context, shaped: int) -> int:
        """Makes the same attribute in another context, which has parsed its type."""
        raise NotImplementedError

    @cached_property
    def _text(self) -> str:  # type: ignore[override]
        context, handle = self._origin
        return _natively(lambda: context.printed(c.mlirAttributePrint, handle))

    @property
    def type(self) -> str:
        return self._type

    @property
    def element_type(self) -> str:
        return self._element_type

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def data(self) -> memoryview:
        """The elements where they lie, read-only. A splat has one, and 1 in each dimension."""
        return view_of(*self._origin, self._element_type, self._shape)

    def __buffer__(self, flags: int) -> memoryview:
        return self.data


class DenseElements(_Elements):
    """A dense attribute of integers or floats, as in DenseElements([1, 2], "tensor<2xi32>").

    `elements` are in row-major order. A single one fills the whole shape. Floats are rounded to the
    element type.
    """

    def __init__(self, elements: Iterable[int | float], type: str) -> None:
        values = list(elements)

        def build() -> None:
            context, shaped = self._parse_type(type)
            self._fill(context, make_elements(context.handle, shaped, self._element_type, values))

        _natively(build)

    @classmethod
    def from_buffer(cls, buffer: object, type: str) -> "DenseElements":
        """Takes the elements from an array or from bytes. MLIR copies them."""
        self = cls.__new__(cls)

        def build() -> None:
            context, shaped = self._parse_type(type)
            view = checked(buffer, self._element_type, self._shape)
            self._fill(context, _from_raw(shaped, view))

        _natively(build)
        return self

    def _make_in(self, context: Context, shaped: int) -> int:
        return _from_raw(shaped, self.data)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle_dense, (bytes(self.data), self._type)

    @cached_property
    def _stored(self) -> tuple[Any, ...]:
        context, handle = self._origin
        return _natively(
            lambda: read_elements(handle, self._element_type, lambda at: _read(context, at).value)
        )

    @property
    def splat(self) -> Any:
        """The value that every element has; or None if they differ, or there are none."""
        is_splat = c.mlirDenseElementsAttrIsSplat(self._origin[1]) and 0 not in self._shape
        return self._stored[0] if is_splat else None

    @property
    def elements(self) -> tuple[Any, ...]:
        return self._stored if self.splat is None else self._stored * math.prod(self._shape)


def _from_raw(shaped: int, view: memoryview) -> int:
    if handle := c.mlirDenseElementsAttrRawBufferGet(shaped, view.nbytes, address_of(view)):
        return int(handle)
    raise ValueError("the elements must be integers, indices, floats or complex numbers")


def _unpickle_dense(stored: bytes, type: str) -> DenseElements:
    dense = DenseElements.__new__(DenseElements)

    def build() -> None:
        context, shaped = dense._parse_type(type)
        dense._fill(context, _from_raw(shaped, memoryview(stored)))

    _natively(build)
    return dense


class DenseResource(_Elements):
    """A dense_resource attribute. A module that is given one uses the buffer itself, and keeps it.

    The buffer must not change from then on. A module numbers a name that it has already.
    """

    def __init__(self, buffer: object, type: str, name: str = "resource") -> None:
        if not isinstance(name, str) or not name:
            raise ValueError(f"a resource cannot be named {name!r}")

        def build() -> None:
            context, shaped = self._parse_type(type)
            view = checked(buffer, self._element_type, self._shape)
            if address_of(view) % _alignment(self._element_type):
                raise ValueError(f"the buffer is not aligned for elements of {self._element_type}")
            self._fill(context, self._lend(context, shaped, name, view))

        _natively(build)

    def _lend(self, context: Context, shaped: int, name: str, view: memoryview) -> int:
        context.buffers.append(view)
        alignment = _alignment(self._element_type)
        return int(
            c.mlirUnmanagedDenseResourceElementsAttrGet(
                shaped, ref(name), address_of(view), view.nbytes, alignment, False, None, None
            )
        )

    def _make_in(self, context: Context, shaped: int) -> int:
        return self._lend(context, shaped, self.name, self.data)

    def __reduce__(self) -> tuple[object, ...]:
        return DenseResource, (bytes(self.data), self._type, self.name)

    @property
    def name(self) -> str:
        return self._text.removeprefix("dense_resource<").rpartition("> :")[0].strip('"')

    @property
    def data(self) -> memoryview:
        view = super().data
        if not view.nbytes and 0 not in self._shape:
            raise ValueError(f"the resource '{self.name}' has no data")
        return view


def _alignment(element_type: str) -> int:
    size = element_bytes(element_type) or 1
    return min(size & -size, 8)


def _read(context: Context, handle: int) -> Attribute:
    is_resource = c.mlirAttributeIsADenseResourceElements(handle)
    is_integers = c.mlirAttributeIsADenseIntElements(handle)
    if is_resource or is_integers or c.mlirAttributeIsADenseFPElements(handle):
        kind = DenseResource if is_resource else DenseElements
        elements: _Elements = object.__new__(kind)
        elements._fill(context, handle)
        return elements
    attribute = Attribute(context.printed(c.mlirAttributePrint, handle))
    attribute._origin = (context, handle)
    if c.mlirAttributeIsABool(handle):
        attribute._value = c.mlirBoolAttrGetValue(handle)
    elif c.mlirAttributeIsAInteger(handle):
        attribute._value = int(str(attribute).split()[0])  # the C API stops at 64 bits
    elif c.mlirAttributeIsAFloat(handle):
        attribute._value = c.mlirFloatAttrGetValueDouble(handle)
    elif c.mlirAttributeIsAString(handle):
        attribute._value = str(c.mlirStringAttrGetValue(handle))
    elif c.mlirAttributeIsAFlatSymbolRef(handle):
        attribute._value = str(c.mlirFlatSymbolRefAttrGetValue(handle))
    elif c.mlirAttributeIsAUnit(handle):
        attribute._value = None
    elif c.mlirAttributeIsAArray(handle):
        count = c.mlirArrayAttrGetNumElements(handle)
        items = (c.mlirArrayAttrGetElement(handle, i) for i in range(count))
        attribute._value = FixedList(_read(context, item).value for item in items)
    elif c.mlirAttributeIsADictionary(handle):
        count = c.mlirDictionaryAttrGetNumElements(handle)
        entries = (c.mlirDictionaryAttrGetElement(handle, i) for i in range(count))
        attribute._value = FixedDict(
            (str(c.mlirIdentifierStr(entry.name)), _read(context, entry.attribute).value)
            for entry in entries
        )
    return attribute


def _name(name: str) -> str:
    if not isinstance(name, str) or not name:
        raise ValueError(f"an attribute cannot be named {name!r}")
    return name


def _make_named(scope: Scope, values: Mapping[str, object]) -> tuple[int, object]:
    """The two arguments that stand for a list of named attributes."""
    context = scope.context.handle
    entries = [
        NamedAttribute(c.mlirIdentifierGet(context, ref(_name(name))), make(scope, value))
        for name, value in values.items()
    ]
    return len(entries), (NamedAttribute * len(entries))(*entries)


def make(scope: Scope, value: object) -> int:
    context = scope.context.handle
    handle: int
    match value:
        case Attribute() if value._origin and value._origin[0] is scope.context:
            handle = value._origin[1]
        case _Elements() if view_of(*value._origin, "", ()).nbytes:
            shaped = scope.parse(c.mlirTypeParseGet, value.type, "a type")
            with scope.native():
                handle = value._make_in(scope.context, shaped)
            if isinstance(value, DenseResource):  # so that a second use is the same resource
                value._origin = (scope.context, handle)
                vars(value).pop("_text", None)
        case Attribute():
            handle = scope.parse(c.mlirAttributeParseGet, str(value), "an attribute")
        case None:
            handle = c.mlirUnitAttrGet(context)
        case bool():
            handle = c.mlirBoolAttrGet(context, value)
        case int() if -(2**63) <= value < 2**63:
            handle = c.mlirIntegerAttrGet(c.mlirIntegerTypeGet(context, 64), value)
        case int():
            raise OverflowError(f"{value} does not fit i64; give an Attribute with a wider type")
        case float():
            handle = c.mlirFloatAttrDoubleGet(context, c.mlirF64TypeGet(context), value)
        case str():
            handle = c.mlirStringAttrGet(context, ref(value))
        case list() | tuple():
            handle = c.mlirArrayAttrGet(context, *array([make(scope, item) for item in value]))
        case Mapping():
            handle = c.mlirDictionaryAttrGet(context, *_make_named(scope, value))
        case _:
            raise TypeError(f"a {type(value).__name__} cannot become an attribute")
    return handle


def _is_built_in(op: int, name: str) -> bool:
    """Whether even a blank op has it. MLIR trusts such a one to be there, and does not verify."""
    kind = c.mlirIdentifierStr(c.mlirOperationGetName(op))
    state = c.mlirOperationStateGet(ref(""), c.mlirOperationGetLocation(op))
    state.name = ref(bytes(kind))
    blank = c.mlirOperationCreate(state)
    found = c.mlirOperationGetAttributeByName(blank, ref(name))
    c.mlirOperationDestroy(blank)
    return bool(found)


class Attributes(MutableMapping[str, Attribute]):
    """An op's attributes, inherent and discardable.

    One may be set to an Attribute, or to anything that Attribute.value can be: an int becomes i64,
    a float f64, and a str a string.
    """

    def __init__(self, op: Node) -> None:
        self._op = op

    def __getitem__(self, name: str) -> Attribute:
        handle = c.mlirOperationGetAttributeByName(self._op._use(), ref(name))
        if not handle:
            raise KeyError(name)
        with self._op._scope.native():
            return _read(self._op._scope.context, handle)

    def __contains__(self, name: object) -> bool:
        return bool(c.mlirOperationGetAttributeByName(self._op._use(), ref(str(name))))

    def __setitem__(self, name: str, value: object) -> None:
        op = self._op._use()
        handle = make(self._op._scope, value)
        old = c.mlirOperationGetAttributeByName(op, ref(_name(name)))
        c.mlirOperationSetAttributeByName(op, ref(name), handle)
        # An inherent attribute of the wrong kind is silently stored as null, or ignored.
        if c.mlirOperationGetAttributeByName(op, ref(name)) != handle:
            c.mlirOperationSetAttributeByName(op, ref(name), old)
            raise TypeError(f"this op's attribute '{name}' cannot be {value!r}")
        self._op._scope.edits += 1

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        op = self._op._use()
        if _is_built_in(op, name):
            raise TypeError(f"this op always has the attribute '{name}'; set it instead")
        self._op._scope.edits += 1
        if not c.mlirOperationRemoveAttributeByName(op, ref(name)):
            c.mlirOperationSetAttributeByName(op, ref(name), 0)  # it is inherent

    def __iter__(self) -> Iterator[str]:
        op = self._op._use()
        entries = (c.mlirOperationGetAttribute(op, i) for i in range(len(self)))
        return iter([str(c.mlirIdentifierStr(entry.name)) for entry in entries])

    def __len__(self) -> int:
        return int(c.mlirOperationGetNumAttributes(self._op._use()))
