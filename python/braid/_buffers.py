"""The bytes of dense attributes, to and from the buffer protocol, without a copy."""

import math
import re
from ctypes import (
    Structure,
    byref,
    c_bool,
    c_char,
    c_int,
    c_ssize_t,
    c_void_p,
    py_object,
    pythonapi,
)
from typing import Any

from ._dense import CODES
from ._native import Context, c

# A memoryview cannot have these, and so has their bits.
_BITS = {"f16": "H", "bf16": "H"}


class _Buffer(Structure):
    """Python's Py_buffer."""

    _fields_ = [
        ("address", c_void_p),
        ("owner", c_void_p),
        ("sizes", c_ssize_t * 2),
        ("flags", c_int * 2),
        ("layout", c_void_p * 5),
    ]


def address_of(view: memoryview) -> int:
    """It is good for as long as the view is."""
    buffer = _Buffer()
    pythonapi.PyObject_GetBuffer(py_object(view), byref(buffer), 0)
    address: int = buffer.address or 0
    pythonapi.PyBuffer_Release(byref(buffer))
    return address


def element_bytes(element_type: str) -> int:
    """0 if an element does not fill whole bytes."""
    if part := re.fullmatch(r"complex<(.*)>", element_type):
        return 2 * element_bytes(part[1])
    bits = re.match(r"(?:[su]?i|b?f)(\d+)", "i64" if element_type == "index" else element_type)
    return int(bits[1]) // 8 if bits and int(bits[1]) % 8 == 0 else 0


def shaped(view: memoryview, element_type: str, shape: tuple[int, ...]) -> memoryview:
    """Takes a view of bytes, which stays so if a memoryview cannot have these elements."""
    code = (CODES | _BITS).get(element_type)
    fits = view.nbytes == math.prod(shape) * element_bytes(element_type)
    return view.cast(code, list(shape)) if code and fits and view.nbytes else view


def view_of(context: Context, handle: int, element_type: str, shape: tuple[int, ...]) -> memoryview:
    is_splat = c_bool()
    stored = c.braid_elements_bytes(handle, is_splat)
    if not stored.length:
        return memoryview(b"")
    memory: Any = (c_char * stored.length).from_address(stored.data)
    memory.context = context  # which the view then keeps alive
    view = memoryview(memory).toreadonly().cast("B")
    return shaped(view, element_type, (1,) * len(shape) if is_splat else shape)


def checked(source: Any, element_type: str, shape: tuple[int, ...]) -> memoryview:
    """Returns the bytes of a buffer that holds just these elements, or raw bytes as many."""
    view, size = memoryview(source), element_bytes(element_type)
    if not size:
        raise ValueError(f"the elements of a buffer fill whole bytes, unlike {element_type}")
    if not view.c_contiguous:
        raise ValueError("the buffer must be contiguous, in row-major order")
    code = view.format.lstrip("@=<")
    is_float = code[-1] in "efd"
    wants_float = bool(re.match(r"(complex<)?(b?f|tf)\d", element_type))
    is_bits = code == _BITS.get(element_type) or (code in "Bc" and view.itemsize == 1)
    is_same = view.itemsize == size and is_float == wants_float and element_type != "bf16"
    if code[0] in ">!" or not (is_bits or is_same):
        raise TypeError(f"a buffer of format {view.format!r} cannot hold {element_type}")
    if view.nbytes != (needed := math.prod(shape) * size):
        raise ValueError(f"the type has {needed} bytes, but the buffer {view.nbytes}")
    return view.toreadonly().cast("B") if view.nbytes else memoryview(b"")
