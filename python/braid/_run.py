"""One run: the native objects that it needs, and the calls of its Python passes."""

import re
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from ctypes import string_at
from dataclasses import dataclass

from . import _passes
from ._context import PassContext
from ._diagnostics import emit
from ._errors import PipelineFailed
from ._interrupts import Interrupter
from ._ir import Op
from ._native import (
    Context,
    Emitter,
    ObjectOptions,
    StringCallback,
    TraceOptions,
    TraceSink,
    c,
    ref,
    with_text,
)
from ._passes import Pass, Pipeline, PipelineLike
from ._scope import Scope
from ._setup import Flags, Setup, attached, fork_interpreter

_ANCHORED = re.compile(r"\s*(builtin\.module|any)\s*\(")


@dataclass(frozen=True)
class Scheduling:
    flags: Flags
    is_traced: bool
    max_trace_bytes: int = 0


@dataclass
class Outcome:
    succeeded: bool
    trace: bytes
    check: str
    errors: list[BaseException]  # that passes raised, in the order of a serial run


class Run:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._interrupter = Interrupter()
        self._lock = threading.Lock()  # guards the next three
        self._runner = 0
        self._cleanups = ExitStack()
        self._built: dict[object, tuple[PipelineLike, int]] = {}
        self._passes: list[Pass] = []  # those that native pipelines point to

        raised: dict[int, BaseException] = {}
        in_order: list[BaseException] = []

        def take_turn(key: int, is_wanted: bool) -> None:
            error = raised.pop(key, None)
            if error is not None and is_wanted:
                in_order.append(error)

        self._raised, self._errors, self._take_turn = raised, in_order, Emitter(take_turn)

    def cancel(self) -> None:
        """For any thread, at any time."""
        with self._lock:
            if self._runner:
                c.braid_runner_cancel(self._runner)
            self._interrupter.fire()

    def execute(self, pipeline: PipelineLike, scheduling: Scheduling) -> Outcome:
        def run(setup: Setup) -> tuple[int, str]:
            module = self._context.module
            return with_text(c.braid_setup_run, setup.handle, root, module, fork_interpreter)

        with _passes.names_fixed(), self._cleanups as cleanups:
            cleanups.callback(self._passes.clear)
            cleanups.callback(self._built.clear)
            root = self._build_root(pipeline)
            outcome = self._perform(run, scheduling)
        return outcome

    def emit_object(self, target: ObjectOptions, output: bytearray, how: Scheduling) -> Outcome:
        def run(setup: Setup) -> tuple[int, str]:
            write = StringCallback(lambda piece, _: output.extend(bytes(piece)))
            module = self._context.module
            return c.braid_runner_emit_object(setup.runner, module, target, write, 0), ""

        return self._perform(run, how)

    def _perform(self, run: Callable[[Setup], tuple[int, str]], scheduling: Scheduling) -> Outcome:
        pieces: list[bytes] = []

        def write(_: int, data: int, length: int) -> bool:
            pieces.append(string_at(data, length))
            return True

        sink, trace = TraceSink(write), 0
        with ExitStack() as cleanups:
            if scheduling.is_traced:
                trace = c.braid_trace_open(TraceOptions(sink, 0, scheduling.max_trace_bytes))
                cleanups.callback(c.braid_trace_close, trace)
            setup = cleanups.enter_context(attached(self._context, scheduling.flags, trace))
            self._start(setup.runner, cleanups)
            succeeded, check = run(setup)
            setup.succeeded = bool(succeeded)
        return Outcome(setup.succeeded, b"".join(pieces), check, self._errors)

    def _start(self, runner: int, cleanups: ExitStack) -> None:
        context = self._context.handle
        _passes.hosts[context] = self
        with self._lock:
            self._runner = runner
            if self._interrupter.has_fired:
                c.braid_runner_cancel(runner)

        @cleanups.callback
        def stop() -> None:
            with self._lock:
                self._runner = 0
            del _passes.hosts[context]

    def _build_root(self, pipeline: PipelineLike) -> int:
        if not isinstance(pipeline, str) or not _ANCHORED.match(pipeline):
            return self._build(pipeline, "builtin.module")
        handle, problem = with_text(c.braid_pipeline_parse, ref(pipeline))
        if not handle:
            raise ValueError(f"cannot parse the pipeline: {problem.strip()}")
        self._cleanups.callback(c.braid_pipeline_destroy, handle)
        return handle

    def _build(self, source: PipelineLike, default_anchor: str) -> int:
        pipeline = source if isinstance(source, Pipeline) else Pipeline(source)
        handle: int = c.braid_pipeline_create(ref(pipeline.anchor or default_anchor))
        self._cleanups.callback(c.braid_pipeline_destroy, handle)
        self._fill(handle, pipeline)
        return handle

    def _fill(self, handle: int, pipeline: Pipeline) -> None:
        for element in pipeline._elements:
            if isinstance(element, Pipeline):
                self._fill(c.braid_pipeline_nest(handle, ref(element.anchor or "any")), element)
            elif isinstance(element, Pass):
                self._passes.append(element)
                c.braid_pipeline_add_pass(handle, c.braid_pass_create(element._def))
            else:
                added, problem = with_text(c.braid_pipeline_add, handle, ref(element))
                if not added:
                    raise ValueError(f"cannot parse the pipeline: {problem.strip()}")

    def _build_dynamic(self, pipeline: PipelineLike) -> int:
        """Builds each text, and each object as it is when first used, once for the run."""
        key = pipeline if isinstance(pipeline, str) else id(pipeline)
        with self._lock:
            if key not in self._built:
                self._built[key] = (pipeline, self._build(pipeline, "any"))
            return self._built[key][1]

    def initialize_pass(self, definition: Pass, handle: int) -> None:
        try:
            for pipeline in definition.pipelines:
                c.braid_pass_declare(handle, self._build_dynamic(pipeline))
        except BaseException as error:
            self._fail(handle, error, f"in the pipelines of pass '{definition.argument}'")

    def run_pass(self, definition: Pass, handle: int, op: int) -> None:
        scope = Scope(self._context, self._interrupter)
        root = Op(scope, None, op)
        context = PassContext(handle, root, self._build_dynamic)
        with scope:
            try:
                try:
                    self._interrupter.expose()
                    definition.function(root, context)
                finally:
                    self._interrupter.shelter()
            except PipelineFailed:
                c.braid_pass_fail(handle)
            except BaseException as error:
                where = f"'{root.name}'" + (f" @{root.symbol}" if root.symbol else "")
                message = f"pass '{definition.argument}' raised {type(error).__name__}"
                emit(c.mlirOperationGetLocation(op), "error", message)
                self._fail(handle, error, f"in pass '{definition.argument}', on {where}")
        context._finish()
        root._end("the pass has returned")  # which breaks the handles' cycles

    def _fail(self, handle: int, error: BaseException, note: str) -> None:
        with suppress(Exception):  # it may be immutable
            error.add_note(note)
        c.braid_pass_fail(handle)
        self._raised[id(error)] = error
        c.braid_emit_in_order(self._take_turn, id(error))
