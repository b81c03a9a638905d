"""Creating, moving and cloning ops.

Each keeps the rule that makes erasing safe: a value is used only in its own region, or in one under
it with no isolated op between, and a branch stays in the region of the blocks that it names. All
checks come before the first change.
"""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._native import array, c, ref
from ._scope import Node

if TYPE_CHECKING:
    from ._ir import Block, Op, Value

ValueMap = MutableMapping["Value", "Value"]


@dataclass(frozen=True)
class Place:
    """In `block`, before the op with the handle `following`; at the end if that is null."""

    block: "Block"
    following: int = 0

    def take(self, handle: int) -> None:
        self.block._scope.edits += 1
        c.mlirBlockInsertOwnedOperationBefore(self.block._handle, self.following, handle)


def parse_types(near: Node, texts: Sequence[str], what: str) -> list[int]:
    if isinstance(texts, str):
        raise TypeError(f"{what} is a list of types, such as [{texts!r}]")
    return [near._scope.parse(c.mlirTypeParseGet, text, "a type") for text in texts]


def _check_branch(block: "Block", successors: Sequence["Block"]) -> None:
    if any(successor._region() != block._region() for successor in successors):
        raise ValueError("a branch must be in the region of its successors")


def create(
    place: Place,
    location: int,
    name: str,
    operands: Sequence["Value"],
    results: Sequence[str],
    attributes: Mapping[str, object] | None,
    regions: int,
    successors: Sequence["Block"],
) -> "Op":
    block, scope = place.block, place.block._scope
    scope.require_dialect(name.partition(".")[0])
    if not c.mlirContextIsRegisteredOperation(scope.context.handle, ref(name)) and not (
        name and c.mlirContextGetAllowUnregisteredDialects(scope.context.handle)
    ):
        raise ValueError(f"there is no op '{name}'")
    if not isinstance(regions, int) or regions < 0:
        raise ValueError(f"regions is how many the op has, and cannot be {regions!r}")
    types = parse_types(block, results, "results")
    values = [block._see(operand) for operand in operands]
    _check_branch(block, successors)

    state = c.mlirOperationStateGet(ref(name), location)
    state.name = ref(name)  # which keeps the bytes alive
    c.mlirOperationStateAddResults(state, *array(types))
    c.mlirOperationStateAddOperands(state, *array(values))
    c.mlirOperationStateAddSuccessors(state, *array([each._handle for each in successors]))
    bodies = [c.mlirRegionCreate() for _ in range(regions)]
    c.mlirOperationStateAddOwnedRegions(state, *array(bodies))
    handle = c.mlirOperationCreate(state)
    place.take(handle)
    op = block._op(handle)
    try:
        for key, value in (attributes or {}).items():
            op.attributes[key] = value
    except Exception:
        op.erase()
        raise
    return op


def _is_within(node: Node | None, op: "Op") -> bool:
    while node is not None and node is not op:
        node = node._parent
    return node is op


def _outer_uses(op: "Op") -> Iterator[tuple[int, int, "Value"]]:
    """The uses in `op` of values from outside it: which op of the walk, which operand, and what."""
    for position, user in enumerate(op.walk()):
        for index, value in enumerate(user.operands):
            if not _is_within(value.owner, op):
                yield position, index, value


def move(op: "Op", place: Place) -> None:
    home, block = op._inner_block("move"), place.block
    if _is_within(block, op):
        raise ValueError("an op cannot be moved into itself")
    if block._region() != home._region():
        _check_branch(block, op.successors)
        for _, _, value in _outer_uses(op):
            block._see(value)
        for user in (user for result in op.results for user in result.users):
            if not _is_within(user, op) and not user._inner_block("edit")._sees(block):
                raise ValueError(f"'{user.name}' could no longer see the result of '{op.name}'")
    if place.following == op._handle:
        return
    c.mlirOperationRemoveFromParent(op._handle)
    place.take(op._handle)
    op._move_under(block)


def clone(op: "Op", place: Place, mapping: ValueMap | None) -> "Op":
    op._inner_block("clone")
    block, mapping = place.block, {} if mapping is None else mapping
    _check_branch(block, op.successors)
    uses = [(at, index, block._see(mapping.get(old, old))) for at, index, old in _outer_uses(op)]
    handle = c.mlirOperationClone(op._handle)
    place.take(handle)
    copy = block._op(handle)
    users = list(copy.walk())
    for position, index, value in uses:
        c.mlirOperationSetOperand(users[position]._handle, index, value)
    mapping.update(zip(op.results, copy.results))
    return copy
