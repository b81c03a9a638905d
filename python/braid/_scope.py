"""What makes a handle safe to use.

A scope is one call of a Python pass. Its handles work only while it is the innermost scope of the
calling thread, which is just when nobody else can be changing its op. They form a tree that mirrors
the IR, ops and blocks in turn, so that erasing an op, or giving it to a pipeline, finds every
handle that it could leave dangling.
"""

import re
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NoReturn

from ._errors import HandleError
from ._interrupts import Interrupter
from ._native import Context, c, ref

_thread = threading.local()

_STRING_OR_DIALECT = re.compile(r'"(?:\\.|[^"\\])*"|[!#]([A-Za-z_][\w$]*)')

# Python frames that a callback needs. It could not report running out of them.
_CALLBACK_FRAMES = 32


def _reserve_frames(count: int) -> None:
    if count:
        _reserve_frames(count - 1)


def current_scope() -> "Scope | None":
    scope: Scope | None = getattr(_thread, "scope", None)
    return scope


class Scope:
    def __init__(self, context: Context, interrupter: Interrupter) -> None:
        self.context = context
        self._interrupter = interrupter
        self._outer = current_scope()
        self._is_open = True
        self.edits = 0  # counts the changes that the pass has made itself

    def __enter__(self) -> None:
        _thread.scope = self

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        _thread.scope, self._outer = self._outer, None

    def check(self) -> None:
        if not self._is_open:
            raise HandleError("the pass that this came from has returned")
        if current_scope() is not self:
            raise HandleError("this belongs to another thread, or to another call of a pass")

    def native(self) -> AbstractContextManager[None]:
        """Goes around any call that may call back into Python."""
        _reserve_frames(_CALLBACK_FRAMES)
        return self._interrupter.sheltered()

    def printed(self, function: Callable[..., int], handle: int) -> str:
        with self.native():
            return self.context.printed(function, handle)

    def require_dialect(self, dialect: str) -> None:
        if c.braid_context_would_load(self.context.handle, ref(dialect)):
            raise ValueError(f"dialect '{dialect}' is not loaded; list it in the pass's dialects")

    def parse(self, function: Callable[..., int], text: str, what: str) -> int:
        """Parses a type or an attribute. The parser would load dialects under other workers."""
        for dialect in _STRING_OR_DIALECT.findall(text):
            self.require_dialect(dialect)
        with self.native():
            handle = self.context.parsed(function, text)
        if not handle:
            raise ValueError(f"{text!r} is not {what}")
        return handle


class Node:
    """The handle of an op or a block. A scope has at most one for each."""

    def __init__(self, scope: Scope, parent: "Node | None", handle: int) -> None:
        self._scope = scope
        self._parent = parent
        self._handle = handle
        self._children: dict[int, Node] = {}
        self._fate: str | None = None
        if parent is not None:
            parent._children[handle] = self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a handle cannot be copied or pickled")

    def _use(self) -> int:
        self._scope.check()
        if self._fate:
            raise HandleError(self._fate)
        return self._handle

    def _move_under(self, parent: "Node") -> None:
        assert self._parent is not None
        del self._parent._children[self._handle]
        self._parent = parent
        parent._children[self._handle] = self

    def _end_descendants(self, fate: str) -> None:
        nodes = [self]
        while nodes:
            children = nodes.pop()._children
            for child in children.values():
                child._fate = fate
            nodes += children.values()
            children.clear()

    def _end(self, fate: str) -> None:
        self._end_descendants(fate)
        self._fate = fate
        if self._parent is not None:
            del self._parent._children[self._handle]
