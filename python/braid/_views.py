"""Lists and dicts that describe the IR. Changing one would not change the IR, so they refuse."""

from collections.abc import Iterable
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


def _refuse(self: object, *_: object, **__: object) -> NoReturn:
    raise TypeError("this only describes the IR; copy it with list() or dict() to change it")


class FixedList(list[T]):
    __setitem__ = __delitem__ = append = extend = insert = _refuse
    pop = remove = clear = reverse = sort = _refuse

    # As for a tuple, these give a new object.
    def __iadd__(self, other: Iterable[T]) -> Any:  # type: ignore[override, misc]
        return [*self, *other]

    def __imul__(self, count: Any) -> Any:  # type: ignore[misc]
        return self * count

    def __reduce__(self) -> tuple[Any, ...]:
        return FixedList, (list(self),)


class FixedDict(dict[str, T]):
    __setitem__ = __delitem__ = __ior__ = setdefault = update = pop = popitem = clear = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FixedDict, (dict(self),)
