"""The list of an op's operands."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._views import FixedList

if TYPE_CHECKING:
    from ._ir import Op, Value


def _writing_through(method: Callable[..., Any]) -> Callable[..., Any]:
    def change(self: "Operands", *arguments: object, **options: object) -> Any:
        values = list(self._op.operands)
        result = method(values, *arguments, **options)
        self._op._set_operands(values)
        list.__init__(self, values)
        return result

    return change


class Operands(FixedList["Value"]):
    """The operands as they were when this was read or last changed. A change is made to the op."""

    def __init__(self, op: "Op", values: list["Value"]) -> None:
        super().__init__(values)
        self._op = op

    def __copy__(self) -> list["Value"]:
        return list(self)


for _name in "__setitem__ __delitem__ append extend insert pop remove clear reverse sort".split():
    setattr(Operands, _name, _writing_through(getattr(list, _name)))
