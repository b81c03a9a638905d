"""Ops, blocks and values: the IR at and under a pass's op. _scope.py says when they are valid.

An edit that would leave a dangling use is refused. Any other mistake is left to the verifier.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ._attributes import Attributes
from ._diagnostics import Location, emit, read_location
from ._editing import Place, ValueMap, clone, create, move, parse_types
from ._errors import HandleError
from ._native import array, c, printed_op
from ._operands import Operands
from ._scope import Node
from ._views import FixedList

T = TypeVar("T")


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
        handle = self._location()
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
        """Changing this list, or assigning a new one, changes the op."""
        op = self._use()
        count = c.mlirOperationGetNumOperands(op)
        return Operands(self, [self._value(c.mlirOperationGetOperand(op, i)) for i in range(count)])

    @operands.setter
    def operands(self, values: Iterable["Value"]) -> None:
        self._set_operands(values)

    def _set_operands(self, values: Iterable["Value"]) -> None:
        values = list(values)  # first, as it may run the caller's code
        block = self._inner_block("change the operands of")
        c.mlirOperationSetOperands(self._handle, *array([block._see(value) for value in values]))
        self._scope.edits += 1
        if c.mlirOperationGetNumOperands(self._handle) != len(values):
            raise ValueError(f"'{self.name}' cannot have operands")

    @property
    def successors(self) -> list["Block"]:
        op = self._use()
        count = c.mlirOperationGetNumSuccessors(op)
        return FixedList(
            self._inner_block("follow").parent._block(c.mlirOperationGetSuccessor(op, i))
            for i in range(count)
        )

    def _value(self, handle: int) -> "Value":
        if c.mlirValueIsAOpResult(handle):
            return Value(find_op(self, c.mlirOpResultGetOwner(handle)), handle)
        block = c.mlirBlockArgumentGetOwner(handle)
        return Value(find_op(self, c.mlirBlockGetParentOperation(block))._block(block), handle)

    @property
    def results(self) -> list["Value"]:
        op = self._use()
        count = c.mlirOperationGetNumResults(op)
        return FixedList(Value(self, c.mlirOperationGetResult(op, i)) for i in range(count))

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
        chains = (_chain(first, c.mlirBlockGetNextInRegion) for first in firsts)
        return FixedList(FixedList(map(self._block, chain)) for chain in chains)

    @property
    def children(self) -> list["Op"]:
        """The ops directly in it, across blocks and regions."""
        return FixedList(op for region in self.regions for block in region for op in block.ops)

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
        *,
        regions: int = 0,
        successors: Sequence["Block"] = (),
    ) -> "Op":
        """Creates an op at this op's location. `results` are types, as text. Its regions start with
        no blocks."""
        place, at = self._before(), self._location()
        return create(place, at, name, operands, results, attributes, regions, _blocks(successors))

    def insert_after(
        self,
        name: str,
        operands: Sequence["Value"] = (),
        results: Sequence[str] = (),
        attributes: Mapping[str, object] | None = None,
        *,
        regions: int = 0,
        successors: Sequence["Block"] = (),
    ) -> "Op":
        place, at = self._after(), self._location()
        return create(place, at, name, operands, results, attributes, regions, _blocks(successors))

    def add_block(self, arguments: Sequence[str] = (), region: int = 0) -> "Block":
        """Appends a block to one of its regions. `arguments` are types, as text."""
        if not 0 <= region < c.mlirOperationGetNumRegions(self._use()):
            raise IndexError(f"'{self.name}' has no region {region}")
        count, types = array(parse_types(self, arguments, "arguments"))
        block = c.mlirBlockCreate(count, types, array([self._location()] * count)[1])
        self._scope.edits += 1
        c.mlirRegionAppendOwnedBlock(c.mlirOperationGetRegion(self._handle, region), block)
        return self._block(block)

    def move_before(self, other: "Op") -> None:
        """Its handle, and those of all that is in it, stay valid."""
        move(self, _as(Op, other)._before())

    def move_after(self, other: "Op") -> None:
        move(self, _as(Op, other)._after())

    def move_to_end(self, block: "Block") -> None:
        move(self, _as(Block, block)._last())

    def clone_before(self, other: "Op", mapping: ValueMap | None = None) -> "Op":
        """Copies it and all that is in it. The copy uses what `mapping` gives for any value from
        outside, and the results are added to `mapping`, ready for the next op."""
        return clone(self, _as(Op, other)._before(), mapping)

    def clone_after(self, other: "Op", mapping: ValueMap | None = None) -> "Op":
        return clone(self, _as(Op, other)._after(), mapping)

    def clone_to_end(self, block: "Block", mapping: ValueMap | None = None) -> "Op":
        return clone(self, _as(Block, block)._last(), mapping)

    def _before(self) -> Place:
        return Place(self._inner_block("insert beside"), self._handle)

    def _after(self) -> Place:
        block = self._inner_block("insert beside")
        return Place(block, c.mlirOperationGetNextInBlock(self._handle))

    def _location(self) -> int:
        return int(c.mlirOperationGetLocation(self._use()))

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
        location = self._location()
        with self._scope.native():
            emit(location, "warning", message)

    def emit_remark(self, message: str) -> None:
        location = self._location()
        with self._scope.native():
            emit(location, "remark", message)

    def __str__(self) -> str:
        op = self._use()
        with self._scope.native():
            return printed_op(op)  # other workers are changing the rest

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
        return FixedList(map(self._op, _chain(first, c.mlirOperationGetNextInBlock)))

    @property
    def arguments(self) -> list["Value"]:
        block = self._use()
        count = c.mlirBlockGetNumArguments(block)
        return FixedList(Value(self, c.mlirBlockGetArgument(block, i)) for i in range(count))

    def add_argument(self, type: str) -> "Value":
        location, (kind,) = self.parent._location(), parse_types(self, [type], "type")
        self._scope.edits += 1
        return Value(self, c.mlirBlockAddArgument(self._handle, kind, location))

    def append(
        self,
        name: str,
        operands: Sequence["Value"] = (),
        results: Sequence[str] = (),
        attributes: Mapping[str, object] | None = None,
        *,
        regions: int = 0,
        successors: Sequence["Block"] = (),
    ) -> Op:
        """Like Op.insert_before, at the end of the block and at the location of its parent."""
        place, at = self._last(), self.parent._location()
        return create(place, at, name, operands, results, attributes, regions, _blocks(successors))

    def _last(self) -> Place:
        self._use()
        return Place(self)

    def _region(self) -> int:
        return int(c.mlirBlockGetParentRegion(self._use()))

    def _sees(self, home: "Block") -> bool:
        """Whether a use here of a value there crosses no isolation, and is erased no later."""
        region = home._region()
        block: Block | None = self
        while block and block._region() != region:
            block = None if block.parent.is_isolated else block.parent.block
        return block is not None

    def _see(self, value: "Value") -> int:
        if not self._sees(_as(Value, value)._home()):
            raise ValueError("the value is defined in a region that cannot be seen from there")
        return value._handle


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

    @property
    def type(self) -> str:
        return self.owner._scope.printed(c.mlirTypePrint, c.mlirValueGetType(self._use()))

    @property
    def users(self) -> list[Op]:
        """An op for each use."""
        home = self._home()
        uses = _chain(c.mlirValueGetFirstUse(self._handle), c.mlirOpOperandGetNextUse)
        return FixedList(find_op(home, c.mlirOpOperandGetOwner(use)) for use in uses)

    def replace_all_uses_with(self, other: "Value") -> None:
        _as(Value, other)._use()
        for user in self.users:
            user._inner_block("change the operands of")._see(other)
        if other != self:
            self.owner._scope.edits += 1
            c.mlirValueReplaceAllUsesOfWith(self._handle, other._use())

    def __repr__(self) -> str:
        return f"<Value of {self.owner!r}>"


def _blocks(given: Iterable[Block]) -> list[Block]:
    return [_as(Block, block) for block in given]


def _as(kind: type[T], given: object) -> T:
    if not isinstance(given, kind):
        hint = "; an op has .result and .results" if kind is Value else ""
        article = "an" if kind is Op else "a"
        raise TypeError(f"{given!r} is not {article} {kind.__name__}{hint}")
    return given
