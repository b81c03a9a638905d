"""What a pass can do beyond reading and changing the IR."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._attributes import Attribute, make
from ._diagnostics import emit
from ._errors import PipelineFailed
from ._ir import Op, find_op
from ._native import Nodes, c, ref

if TYPE_CHECKING:
    from ._passes import PipelineLike


@dataclass(frozen=True)
class CallGraph:
    """`callees` has every function with a body, in source order. `components` are the strongly
    connected ones, callees first."""

    callees: dict[Op, list[Op]]
    components: list[list[Op]]


class PassContext:
    """The second argument of a pass. It is valid where and when the pass's op is."""

    def __init__(self, handle: int, op: Op, build: Callable[["PipelineLike"], int]) -> None:
        self._handle = handle
        self._op = op
        self._scope = op._scope
        self._build = build
        self._verified_edits = 0
        self._ran_pipelines = False
        self._has_stale_analyses = False

    def fail(self, message: str | None = None, op: Op | None = None) -> None:
        """Fails the pass once it returns. `message` becomes an error at `op`, or at its own."""
        location = c.mlirOperationGetLocation(self._use(op or self._op))
        c.braid_pass_fail(self._handle)
        if message is not None:
            with self._scope.native():
                emit(location, "error", message)

    def run(self, pipeline: "PipelineLike", op: Op | None = None) -> None:
        """Runs a pipeline on the pass's op, or on an isolated op under it.

        The handles of all that is inside that op end. Raises PipelineFailed.
        """
        self.run_all([(pipeline, op or self._op)])

    def run_all(self, work: Iterable[tuple["PipelineLike", Op]]) -> None:
        """Like `run` for each pair, all at once. A failure does not cancel the others."""
        pairs = list(work)
        targets = [self._use(op) for _, op in pairs]
        self._settle()
        with self._scope.native():
            pipelines = [self._build(pipeline) for pipeline, _ in pairs]
            for _, op in pairs:
                op._end_descendants("a pipeline has since run on an op around it")
            self._ran_pipelines = self._has_stale_analyses = True
            fork = c.braid_fork_open(self._handle)
            for pipeline, target in zip(pipelines, targets):
                c.braid_spawn_pipeline(fork, pipeline, target)
            succeeded = c.braid_fork_wait(fork)
        if not succeeded:
            self._scope.edits += 1  # a failed pass may leave invalid IR
            raise PipelineFailed("a dynamic pipeline failed")

    def op_cost(self, op: Op | None = None) -> int:
        """The number of ops nested in an op, at any depth."""
        analyses = self._analyses(op or self._op)
        with self._scope.native():
            return int(c.braid_op_cost(analyses))

    def lookup(self, symbol: str | Attribute, table: Op | None = None) -> Op | None:
        """Resolves a name or a symbol reference in a symbol table, by default the pass's op."""
        analyses = self._table_analyses(table or self._op)
        if isinstance(symbol, str):
            reference = c.mlirFlatSymbolRefAttrGet(self._scope.context.handle, ref(symbol))
        elif not c.mlirAttributeIsASymbolRef(reference := make(self._scope, symbol)):
            raise ValueError(f"{symbol} is not a symbol reference")
        with self._scope.native():
            found = c.braid_symbol_lookup(analyses, reference)
        return find_op(self._op, found) if found else None

    def call_graph(self, table: Op | None = None) -> CallGraph:
        analyses = self._table_analyses(table or self._op)
        with self._scope.native():
            graph = c.braid_call_graph(analyses)
        size, num_components = c.braid_call_graph_size(graph), c.braid_call_graph_num_sccs(graph)
        functions = [find_op(self._op, c.braid_call_graph_op(graph, i)) for i in range(size)]

        def ops(nodes: Nodes) -> list[Op]:
            return [functions[nodes.items[i]] for i in range(nodes.count)]

        return CallGraph(
            {op: ops(c.braid_call_graph_callees(graph, i)) for i, op in enumerate(functions)},
            [ops(c.braid_call_graph_scc(graph, i)) for i in range(num_components)],
        )

    def _use(self, op: object) -> int:
        self._scope.check()
        if not isinstance(op, Op):
            raise TypeError(f"{op!r} is not an Op")
        return op._use()

    def _table_analyses(self, op: Op) -> int:
        if not c.braid_op_is_symbol_table(self._use(op)):
            raise ValueError(f"'{op.name}' is not a symbol table")
        return self._analyses(op)

    def _analyses(self, op: Op) -> int:
        handle = self._use(op)
        self._settle()
        return int(c.braid_analyses_nest(c.braid_pass_analyses(self._handle), handle))

    def _settle(self) -> None:
        """Native passes and analyses trust the IR to be valid, and cached results to be current."""
        op = self._op._use()
        if self._verified_edits != self._scope.edits:
            with self._scope.native():
                if not c.mlirOperationVerify(op):
                    raise ValueError("the IR is not valid at this point; see the diagnostics")
            self._verified_edits = self._scope.edits
            self._has_stale_analyses = True
        if self._has_stale_analyses:
            c.braid_analyses_invalidate(c.braid_pass_analyses(self._handle))
            self._has_stale_analyses = False

    def _finish(self) -> None:
        """Skips verifying what the pass has not touched, and lets go of the run."""
        if not self._scope.edits and self._ran_pipelines:
            c.braid_pass_only_ran_pipelines(self._handle)
        elif not self._scope.edits:
            c.braid_pass_preserve_all(self._handle)
        del self._build
