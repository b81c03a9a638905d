"""Ops, blocks and values: the IR at and under a pass's op. _scope.py says when they are valid.

An edit that would leave a dangling use is refused. Any other mistake is left to the verifier.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ._attributes import Attributes
from ._diagnostics import Location, emit, read_location
from ._errors import HandleError
from ._native import array, c, ref
from ._scope import Node


def _chain(first: int, following: Callable[[int], int]) -> Iterator[int]:
    while first:
        yield first
        first = following(first)


def find_op(near: Node, handle: int) -> "Op":
    """Returns the handle of an op in the scope of `near`."""
    root = near
    while root._parent is not None:
        root = root._parent
    path = []
    while handle != root._handle:
        if not handle:
            raise HandleError("that lies outside the op that the pass runs on")
        path.append(handle)
        handle = c.mlirOperationGetParentOperation(handle)
    assert isinstance(root, Op)
    for handle in reversed(path):
        root = root._block(c.mlirOperationGetBlock(handle))._op(handle)
    return root


class Op(Node):
    """An operation. Within one call of a pass, the same op is always the same object."""

    def _block(self, handle: int) -> "Block":
        known = self._children.get(handle)
        return known if isinstance(known, Block) else Block(self._scope, self, handle)

    @property
    def name(self) -> str:
        return str(c.mlirIdentifierStr(c.mlirOperationGetName(self._use())))

    @property
    def symbol(self) -> str | None:
        symbol = c.braid_op_symbol(self._use())
        return str(symbol) if symbol.data else None

    @property
    def location(self) -> Location:
        handle = c.mlirOperationGetLocation(self._use())
        with self._scope.native():
            return read_location(handle)

    @property
    def attributes(self) -> Attributes:
        self._use()
        return Attributes(self)

    @property
    def is_isolated(self) -> bool:
        """Whether it is IsolatedFromAbove, so that a pipeline can run on it."""
        return bool(c.braid_op_is_isolated(self._use()))

    @property
    def operands(self) -> list["Value"]:
        op = self._use()
        count = c.mlirOperationGetNumOperands(op)
        return [self._value(c.mlirOperationGetOperand(op, i)) for i in range(count)]

    def _value(self, handle: int) -> "Value":
        if c.mlirValueIsAOpResult(handle):
            return Value(find_op(self, c.mlirOpResultGetOwner(handle)), handle)
        block = c.mlirBlockArgumentGetOwner(handle)
        return Value(find_op(self, c.mlirBlockGetParentOperation(block))._block(block), handle)

    @property
    def results(self) -> list["Value"]:
        op = self._use()
        count = c.mlirOperationGetNumResults(op)
        return [Value(self, c.mlirOperationGetResult(op, i)) for i in range(count)]

    @property
    def result(self) -> "Value":
        results = self.results
        if len(results) != 1:
            raise ValueError(f"'{self.name}' has {len(results)} results, not one")
        return results[0]

    @property
    def block(self) -> "Block | None":
        """The block that it is in; None for the pass's own op."""
        self._use()
        return self._parent if isinstance(self._parent, Block) else None

    @property
    def parent(self) -> "Op | None":
        block = self.block
        return block.parent if block else None

    @property
    def regions(self) -> list[list["Block"]]:
        regions = _chain(c.mlirOperationGetFirstRegion(self._use()), c.mlirRegionGetNextInOperation)
        firsts = map(c.mlirRegionGetFirstBlock, regions)
        return [list(map(self._block, _chain(b, c.mlirBlockGetNextInRegion))) for b in firsts]

    @property
    def children(self) -> list["Op"]:
        """The ops directly in it, across blocks and regions."""
        return [op for region in self.regions for block in region for op in block.ops]

    def walk(self, name: str | None = None) -> Iterator["Op"]:
        """Yields it and every op under it, parents first; or only those of this name.

        The IR may be changed meanwhile. An op that is erased before its turn is skipped.
        """
        self._use()
        waiting = [self]
        while waiting:
            op = waiting.pop()
            if not op._fate and name in (None, op.name):
                yield op
            if not op._fate:
                waiting += reversed(op.children)

    def insert_before(
        self,
        name: str,
        operands: Sequence["Value"] = (),
        results: Sequence[str] = (),
        attributes: Mapping[str, object] | None = None,
    ) -> "Op":
        """Creates an op with no regions, at this op's location. `results` are types, as text."""
        insert = c.mlirBlockInsertOwnedOperationBefore
        return self._insert(insert, name, operands, results, attributes or {})

    def insert_after(
        self,
        name: str,
        operands: Sequence["Value"] = (),
        results: Sequence[str] = (),
        attributes: Mapping[str, object] | None = None,
    ) -> "Op":
        insert = c.mlirBlockInsertOwnedOperationAfter
        return self._insert(insert, name, operands, results, attributes or {})

    def _insert(
        self,
        insert: Callable[[int, int, int], None],
        name: str,
        operands: Sequence["Value"],
        results: Sequence[str],
        attributes: Mapping[str, object],
    ) -> "Op":
        block, scope = self._inner_block("insert beside"), self._scope
        scope.require_dialect(name.partition(".")[0])
        if not c.mlirContextIsRegisteredOperation(scope.context.handle, ref(name)) and not (
            name and c.mlirContextGetAllowUnregisteredDialects(scope.context.handle)
        ):
            raise ValueError(f"there is no op '{name}'")
        if isinstance(results, str):
            raise TypeError(f"results is a list of types, such as [{results!r}]")
        types = array([scope.parse(c.mlirTypeParseGet, text, "a type") for text in results])
        values = array([_as_value(operand)._use_in(block) for operand in operands])

        state = c.mlirOperationStateGet(ref(name), c.mlirOperationGetLocation(self._use()))
        state.name = ref(name)  # which keeps the bytes alive
        c.mlirOperationStateAddResults(state, *types)
        c.mlirOperationStateAddOperands(state, *values)
        handle = c.mlirOperationCreate(state)
        scope.edits += 1
        insert(block._handle, self._handle, handle)
        op = block._op(handle)
        try:
            for key, value in attributes.items():
                op.attributes[key] = value
        except Exception:
            op.erase()
            raise
        return op

    def _inner_block(self, action: str) -> "Block":
        block = self.block
        if block is None:
            raise ValueError(f"a pass cannot {action} its own op")
        return block

    def erase(self) -> None:
        """Erases it and all that is in it. Its results must have no uses."""
        self._inner_block("erase")
        if any(c.mlirValueGetFirstUse(result._handle) for result in self.results):
            raise ValueError(f"cannot erase '{self.name}': its result is still used")
        self._scope.edits += 1
        self._end("the op was erased")
        c.mlirOperationDestroy(self._handle)

    def emit_warning(self, message: str) -> None:
        location = c.mlirOperationGetLocation(self._use())
        with self._scope.native():
            emit(location, "warning", message)

    def emit_remark(self, message: str) -> None:
        location = c.mlirOperationGetLocation(self._use())
        with self._scope.native():
            emit(location, "remark", message)

    def __str__(self) -> str:
        op, flags = self._use(), c.mlirOpPrintingFlagsCreate()
        c.mlirOpPrintingFlagsUseLocalScope(flags)  # other workers are changing the rest
        try:
            return self._scope.printed(c.mlirOperationPrintWithFlags, op, flags)
        finally:
            c.mlirOpPrintingFlagsDestroy(flags)

    def __repr__(self) -> str:
        try:
            return f"<Op {self.name} at {self.location}>"
        except HandleError as error:
            return f"<Op: {error}>"


class Block(Node):
    def _op(self, handle: int) -> Op:
        known = self._children.get(handle)
        return known if isinstance(known, Op) else Op(self._scope, self, handle)

    @property
    def parent(self) -> Op:
        self._use()
        assert isinstance(self._parent, Op)
        return self._parent

    @property
    def ops(self) -> list[Op]:
        first = c.mlirBlockGetFirstOperation(self._use())
        return list(map(self._op, _chain(first, c.mlirOperationGetNextInBlock)))

    @property
    def arguments(self) -> list["Value"]:
        block = self._use()
        count = c.mlirBlockGetNumArguments(block)
        return [Value(self, c.mlirBlockGetArgument(block, i)) for i in range(count)]


@dataclass(frozen=True, repr=False)
class Value:
    """An op's result or a block's argument. It is valid as long as its `owner` is."""

    owner: Op | Block
    _handle: int

    def _use(self) -> int:
        self.owner._use()
        return self._handle

    def _home(self) -> Block:
        self._use()
        if isinstance(self.owner, Block):
            return self.owner
        return self.owner._inner_block("use the results of")

    def _use_in(self, block: Block | None) -> int:
        """Refuses a use that the erasure of some op could outlast, or that crosses isolation."""
        region = c.mlirBlockGetParentRegion(self._home()._handle)
        while block and c.mlirBlockGetParentRegion(block._use()) != region:
            block = None if block.parent.is_isolated else block.parent.block
        if block is None:
            raise ValueError("the value is defined in a region that cannot be seen from there")
        return self._handle

    @property
    def type(self) -> str:
        return self.owner._scope.printed(c.mlirTypePrint, c.mlirValueGetType(self._use()))

    @property
    def users(self) -> list[Op]:
        """An op for each use."""
        home = self._home()
        uses = _chain(c.mlirValueGetFirstUse(self._handle), c.mlirOpOperandGetNextUse)
        return [find_op(home, c.mlirOpOperandGetOwner(use)) for use in uses]

    def replace_all_uses_with(self, other: "Value") -> None:
        _as_value(other)._use()
        for user in self.users:
            other._use_in(user.block)
        if other != self:
            self.owner._scope.edits += 1
            c.mlirValueReplaceAllUsesOfWith(self._handle, other._use())

    def __repr__(self) -> str:
        return f"<Value of {self.owner!r}>"


def _as_value(value: object) -> Value:
    if not isinstance(value, Value):
        raise TypeError(f"{value!r} is not a Value; an op has .result and .results")
    return value
