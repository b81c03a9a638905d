"""The elements of a dense attribute, to and from Python's numbers."""

import math
import numbers
import operator
import re
import struct
from collections.abc import Callable, Sequence
from ctypes import c_bool, c_uint64
from itertools import product
from typing import Any

from ._native import array, c, ref

# The element types whose storage `struct` can read in one call.
CODES = {"f16": "e", "f32": "f", "f64": "d", "index": "q"} | {
    f"{sign}i{bits}": code.upper() if sign == "u" else code
    for bits, code in ((8, "b"), (16, "h"), (32, "i"), (64, "q"))
    for sign in ("", "s", "u")
}


def shape_of(shaped: int) -> tuple[int, ...]:
    rank = c.mlirShapedTypeGetRank(shaped)
    return tuple(c.mlirShapedTypeGetDimSize(shaped, i) for i in range(rank))


def read_elements(handle: int, element_type: str, read: Callable[[int], Any]) -> tuple[Any, ...]:
    """In row-major order, and only one for a splat. `read` gives the value of an attribute."""
    shape = shape_of(c.mlirAttributeGetType(handle))
    if 0 in shape:
        return ()
    if c.mlirDenseElementsAttrIsSplat(handle):
        shape = (1,) * len(shape)
    if element_type in CODES:
        layout = struct.Struct(f"={math.prod(shape)}{CODES[element_type]}")
        return layout.unpack(bytes(c.braid_elements_bytes(handle, c_bool())))
    indices = ((c_uint64 * len(shape))(*index) for index in product(*map(range, shape)))
    return tuple(read(c.mlirElementsAttrGetValue(handle, len(shape), at)) for at in indices)


def _integer(context: int, kind: int, name: str, value: Any) -> int:
    number = operator.index(value)
    sign, width = re.findall(r"([su]?)i(\d+)", "si64" if name == "index" else name)[0]
    half = (1 << int(width)) // 2
    if not (0 if sign == "u" else -half) <= number < (half if sign == "s" else 2 * half):
        raise OverflowError(f"{number} does not fit {name}")
    if int(width) < 64:
        return int(c.mlirIntegerAttrGet(kind, number))
    return int(c.mlirAttributeParseGet(context, ref(f"{number} : {name}")))


def make_elements(context: int, shaped: int, element_type: str, values: Sequence[Any]) -> int:
    """One value fills any shape."""
    count, kind = math.prod(shape_of(shaped)), c.mlirShapedTypeGetElementType(shaped)
    if len(values) not in (1, count):
        raise ValueError(f"the type has {count} elements, but {len(values)} were given")
    if c.mlirTypeIsAFloat(kind):
        if wrong := [value for value in values if not isinstance(value, numbers.Real)]:
            raise TypeError(f"{wrong[0]!r} cannot be an element of type {element_type}")
        handles = [c.mlirFloatAttrDoubleGet(context, kind, float(value)) for value in values]
    elif re.fullmatch(r"index|[su]?i\d+", element_type):
        handles = [_integer(context, kind, element_type, value) for value in values]
    else:
        raise ValueError(f"the elements must be integers, indices or floats, not {element_type}")
    return int(c.mlirDenseElementsAttrGet(shaped, *array(handles[:count])))
