"""Passes, pipelines, and the names by which text refers to passes.

These are plain Python objects, which the collector sees through. A run builds native pipelines from
them and destroys those before it returns, so no native clone of a pass outlives its callable.
"""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from ctypes import c_char_p
from typing import Protocol, Union
from weakref import WeakValueDictionary

from ._context import PassContext
from ._ir import Op
from ._native import THREADING_SERIAL, PassCallback, PassDef, c, encode
from ._scope import current_scope

PassFunction = Callable[[Op, PassContext], object]
PipelineLike = Union[str, "Pipeline", "Pass", PassFunction]


class Host(Protocol):
    """What a run does for the native callbacks of its Python passes. Neither may raise."""

    def initialize_pass(self, definition: "Pass", handle: int) -> None:
        ...

    def run_pass(self, definition: "Pass", handle: int, op: int) -> None:
        ...


hosts: dict[int, Host] = {}  # by context, which has one run at a time
_passes: "WeakValueDictionary[int, Pass]" = WeakValueDictionary()  # by id


def _initialize(handle: int, _: int, key: int) -> None:
    hosts[c.braid_pass_context(handle)].initialize_pass(_passes[key], handle)


def _run(handle: int, op: int, key: int) -> None:
    hosts[c.braid_pass_context(handle)].run_pass(_passes[key], handle, op)


_CALLBACKS = {"initialize": PassCallback(_initialize), "run": PassCallback(_run)}


class Pass:
    """A callable as a pass. It is called as `function(op, context)`, from any worker.

    name         what reports and IR dumps call it; by default the callable's
    argument     what pipelines and traces call it; by default the name, with dashes
    description  by default the first line of the docstring
    anchor       the op that it runs on, such as "func.func"; by default any
    dialects     those whose ops, types or attributes it may create
    pipelines    the dynamic pipelines that it may run, so that their dialects are loaded
    serial       run on one op at a time, in source order
    """

    def __init__(
        self,
        function: PassFunction,
        name: str | None = None,
        argument: str | None = None,
        description: str | None = None,
        anchor: str | None = None,
        *,
        dialects: Iterable[str] = (),
        pipelines: Iterable[PipelineLike] = (),
        serial: bool = False,
    ) -> None:
        if not callable(function):
            raise TypeError(f"a pass must be callable, and {function!r} is not")
        if isinstance(dialects, str) or isinstance(pipelines, str):
            raise TypeError("dialects and pipelines are lists, not strings")
        self.function = function
        self.name = name or str(getattr(function, "__name__", type(function).__name__))
        self.argument = argument or "-".join(re.findall(r"[a-z0-9]+", self.name.lower())) or "pass"
        if not re.fullmatch(r"[\w.-]+", self.argument):
            raise ValueError(f"a pipeline could not spell the argument {self.argument!r}")
        self.description = description or (function.__doc__ or "").strip().partition("\n")[0]
        self.anchor = anchor
        self.pipelines = tuple(pipelines)
        names = [*map(encode, dialects), None]
        self._def = PassDef(
            name=encode(self.argument),
            title=encode(self.name),
            description=encode(self.description),
            anchor=encode(anchor) if anchor else None,
            dialects=(c_char_p * len(names))(*names),
            threading=THREADING_SERIAL if serial else 0,
            data=id(self),
            **_CALLBACKS,
        )
        _passes[id(self)] = self

    def __repr__(self) -> str:
        return f"<Pass {self.argument}>"


class Pipeline:
    """A list of elements: text such as "cse,canonicalize", passes, callables and pipelines.

    Without an anchor it takes that of the op that it is run on, and is "any" when nested. Text is
    parsed when a run begins. Any number of runs may use a pipeline at once.
    """

    def __init__(self, *elements: PipelineLike, anchor: str | None = None) -> None:
        self.anchor = anchor
        self._elements: list[str | Pass | Pipeline] = []
        self.add(*elements)

    def add(self, *elements: PipelineLike) -> "Pipeline":
        """Appends the elements, and returns this pipeline."""
        self._elements += [
            item if isinstance(item, (str, Pass, Pipeline)) else Pass(item) for item in elements
        ]
        return self

    def nest(self, anchor: str, *elements: PipelineLike) -> "Pipeline":
        """Appends a pipeline for the children of this kind, and returns that."""
        nested = Pipeline(*elements, anchor=anchor)
        self.add(nested)
        return nested

    def __str__(self) -> str:
        parts = (item.argument if isinstance(item, Pass) else str(item) for item in self._elements)
        return f"{self.anchor or 'any'}({','.join(parts)})"


# MLIR's table of names has no lock, so it changes only while there is no run.
_registered: dict[str, Pass] = {}
_names = threading.Condition()
_runs = 0


@contextmanager
def names_fixed() -> Iterator[None]:
    global _runs
    with _names:
        _runs += 1
    try:
        yield
    finally:
        with _names:
            _runs -= 1
            _names.notify_all()


@contextmanager
def changing_names() -> Iterator[None]:
    if current_scope():
        raise RuntimeError("a running pass cannot register or unregister a pass, or load a plugin")
    with _names:
        _names.wait_for(lambda: _runs == 0)
        yield


def register(definition: Pass | PassFunction) -> Pass:
    """Lets text name the pass by its argument, in place of any Python pass that had it.

    The pass is kept until it is unregistered or replaced. This waits for other threads' runs.
    """
    if not isinstance(definition, Pass):
        definition = Pass(definition)
    with changing_names():
        if old := _registered.pop(definition.argument, None):
            c.braid_pass_unregister(old._def)
        if not c.braid_pass_register(definition._def):
            raise ValueError(f"'{definition.argument}' is already a native pass or pipeline")
        _registered[definition.argument] = definition
    return definition


def unregister(argument: str) -> None:
    """Raises KeyError if no Python pass is registered with this argument."""
    with changing_names():
        definition = _registered.pop(argument)
        c.braid_pass_unregister(definition._def)
