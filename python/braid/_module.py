"""Modules, and running pipelines on them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ._diagnostics import Diagnostic, collecting
from ._errors import BraidError, ParseError, PassError
from ._interrupts import on_own_thread
from ._native import Context, ObjectOptions, ParseOptions, StringCallback, c, encode, printed, ref
from ._passes import PipelineLike
from ._run import Outcome, Run, Scheduling
from ._setup import PathLike, attached, flags_of, spell

_LEVELS = ("0", "1", "2", "3", "s", "z")
_RELOCATIONS = ("pic", "static", "dynamic-no-pic")
_CODE_MODELS = ("small", "medium", "large")
_MAX_PARTS = 1024


@dataclass(frozen=True)
class Result:
    """`diagnostics` are in the order of a serial run. `trace` is JSON, if it was asked for, and
    braid.Trace opens it. `check` says what a check of determinism has covered."""

    diagnostics: list[Diagnostic]
    trace: str | None
    check: str | None = None


class Module:
    """A builtin.module, in a context of its own with the upstream dialects and any plugins'.

    `source` is text or bytecode, and `name` the file name in its locations. Raises ParseError.
    str() gives the IR as mlir-opt prints it. Large modules are parsed and printed in parallel.
    """

    def __init__(
        self, source: str | bytes, name: str = "-", *, allow_unregistered_dialects: bool = False
    ) -> None:
        if not isinstance(source, (str, bytes)):
            raise TypeError(f"the source is text or bytes; use Module.load({source!r}) for a file")
        self._context = context = Context(allow_unregistered_dialects)
        self._in_use = threading.Lock()
        self._is_verified = True

        def parse() -> None:
            options = ParseOptions(ref(name))
            with (
                attached(context, []) as setup,
                collecting(context.handle) as diagnostics,
            ):
                text = ref(source)
                context.module = c.braid_runner_parse(setup.runner, context.handle, text, options)
            if not context.module:
                raise ParseError(f"cannot parse {name!r}", diagnostics)

        on_own_thread(parse)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, allow_unregistered_dialects: bool = False
    ) -> "Module":
        source, name = Path(path).read_bytes(), os.fspath(path)
        return cls(source, name, allow_unregistered_dialects=allow_unregistered_dialects)

    def run(
        self,
        pipeline: PipelineLike,
        *,
        workers: int | None = None,
        policy: str = "steal",
        order: Literal["cost", "source"] | None = None,
        seed: int = 0,
        trace: bool | PathLike | None = None,
        trace_limit: int | None = None,
        calibrate: bool = False,
        order_from: PathLike | None = None,
        replay: PathLike | None = None,
        check_determinism: bool | int = False,
        grain: int | None = None,
        pin: Literal["none", "cores"] = "none",
        jobserver: bool = True,
        child_map: Literal["lockfree", "mutex"] = "lockfree",
        incremental_verify: bool = True,
        auto_split: bool | Literal["always"] = True,
        split_passes: Iterable[str] = (),
        serial_passes: Iterable[str] = (),
        parent_writing_passes: Iterable[str] = (),
        provisional_resource_names: bool = False,
    ) -> Result:
        """Runs a pipeline in place. The settings are braid-opt's flags of those names, and its -j,
        --sched and --sched-seed. `trace` is True, or also a file to write, even if the run fails.

        Raises the first exception of any Python pass, in source order, or else PassError.
        """
        flags = flags_of(
            {
                "workers": (workers, int),
                "policy": (policy, str),
                "order": (order, str),
                "seed": (seed, int),
                "trace_limit": (trace_limit, int),
                "calibrate": (calibrate, bool),
                "order_from": (order_from, os.PathLike),
                "replay": (replay, os.PathLike),
                "grain": (grain, int),
                "pin": (pin, str),
                "jobserver": (jobserver, bool),
                "child_map": (child_map, str),
                "incremental_verify": (incremental_verify, bool),
                "auto_split": (auto_split, (bool, str)),
                "split_passes": (split_passes, list),
                "serial_passes": (serial_passes, list),
                "parent_writing_passes": (parent_writing_passes, list),
                "provisional_resource_names": (provisional_resource_names, bool),
            }
        )
        if check_determinism is not False:
            schedules = spell("check_determinism", check_determinism, (bool, int))
            flags.append(("check-determinism", schedules.removesuffix("true")))
        for flag, path in flags:
            if flag in ("order-from", "replay"):
                os.stat(path)  # for the usual exception
        scheduling = Scheduling(flags, bool(trace), max(trace_limit or 0, 0) << 20)

        def execute(run: Run) -> Outcome:
            outcome = run.execute(pipeline, scheduling)
            self._is_verified = outcome.succeeded and not outcome.errors
            return outcome

        return self._perform(execute, trace, "the pipeline failed")

    def emit_object(
        self,
        *,
        level: int | Literal["s", "z"] = 2,
        triple: str | None = None,
        cpu: str | None = None,
        features: str | None = None,
        relocation_model: Literal["pic", "static", "dynamic-no-pic"] = "pic",
        code_model: Literal["small", "medium", "large"] = "small",
        parts: int | None = None,
        workers: int | None = None,
        policy: str = "steal",
        seed: int = 0,
        trace: str | os.PathLike[str] | None = None,
    ) -> bytes:
        """Compiles a module in the LLVM dialect to an object file, as braid-opt's --emit-object
        does, and leaves the module as it is. Raises PassError."""
        if str(level) not in _LEVELS:
            raise ValueError(f"level cannot be {level!r}; it is 0 to 3, s or z")
        if relocation_model not in _RELOCATIONS:
            raise ValueError(f"relocation_model cannot be {relocation_model!r}")
        if code_model not in _CODE_MODELS:
            raise ValueError(f"code_model cannot be {code_model!r}")
        if parts is not None and not 1 <= parts <= _MAX_PARTS:
            raise ValueError(f"parts cannot be {parts}; it is from 1 to {_MAX_PARTS}")
        names = [None if name is None else encode(name) for name in (triple, cpu, features)]
        relocation = _RELOCATIONS.index(relocation_model)
        target = ObjectOptions(encode(str(level)), *names, relocation, parts or 0)
        target.code_model = _CODE_MODELS.index(code_model)
        flags = flags_of({"workers": (workers, int), "policy": (policy, str), "seed": (seed, int)})
        output = bytearray()
        self._perform(
            lambda run: run.emit_object(target, output, Scheduling(flags, bool(trace))),
            trace,
            "the module cannot be compiled",
        )
        return bytes(output)

    def _perform(
        self,
        work: Callable[[Run], Outcome],
        trace: bool | str | os.PathLike[str] | None,
        failure: str,
    ) -> Result:
        run = Run(self._context)

        def execute() -> Result:
            with self._exclusive(), collecting(self._context.handle) as diagnostics:
                if not self._is_verified and not c.mlirOperationVerify(self._context.module):
                    raise PassError("a failed run has left the module invalid", diagnostics)
                outcome = work(run)
            if trace and not isinstance(trace, bool):
                Path(trace).write_bytes(outcome.trace)
            return self._conclude(outcome, diagnostics, failure)

        return on_own_thread(execute, run.cancel)

    @staticmethod
    def _conclude(outcome: Outcome, diagnostics: list[Diagnostic], failure: str) -> Result:
        trace = outcome.trace.decode() or None
        if outcome.errors:
            del outcome.errors[1:]
            raise outcome.errors.pop()
        if not outcome.succeeded:
            raise PassError(failure, diagnostics, trace)
        return Result(diagnostics, trace, outcome.check or None)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        if not self._in_use.acquire(blocking=False):
            raise RuntimeError("the module is in use by a run")
        try:
            yield
        finally:
            self._in_use.release()

    def bytecode(self, version: int | None = None) -> bytes:
        """The module as --emit-bytecode writes it, in MLIR's newest version or an older one."""
        if version is not None:
            spell("version", version, int)

        def write_module() -> bytes:
            pieces: list[bytes] = []
            write = StringCallback(lambda piece, _: pieces.append(bytes(piece)))
            with self._exclusive(), collecting(self._context.handle) as diagnostics:
                module, config = self._context.module, c.mlirBytecodeWriterConfigCreate()
                if version is not None:
                    c.mlirBytecodeWriterConfigDesiredEmitVersion(config, version)
                written = c.mlirOperationWriteBytecodeWithConfig(module, config, write, 0)
                c.mlirBytecodeWriterConfigDestroy(config)
            if not written:
                raise BraidError("the module cannot be written as bytecode", diagnostics)
            return b"".join(pieces)

        return on_own_thread(write_module)

    def __str__(self) -> str:
        def print_module() -> str:
            with self._exclusive(), attached(self._context, []) as setup:
                return printed(
                    lambda write, data: c.braid_runner_print(
                        setup.runner, self._context.module, write, data, 0
                    )
                )

        return on_own_thread(print_module)
