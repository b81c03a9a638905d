"""Scheduling settings. libbraid reads them as braid-opt's flags, so this only spells them."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from ._errors import BraidError
from ._native import Context, Fork, Handle, c, strings, take_text

Flags = list[tuple[str, str]]
PathLike = str | os.PathLike[str]

# Other keywords are their flags, with underscores.
_FLAGS = {"workers": "j", "policy": "sched", "seed": "sched-seed"}
_KEYWORDS = {flag: keyword for keyword, flag in _FLAGS.items()}


def flag_of(keyword: str) -> str:
    return _FLAGS.get(keyword, keyword.replace("_", "-"))


def with_keywords(message: str) -> str:
    """Spells the flags in one of libbraid's messages as Python's keywords."""
    return re.sub(
        r"(?<![\w'-])--?([a-z][a-z-]*)",
        lambda flag: _KEYWORDS.get(flag[1], flag[1].replace("-", "_")),
        message,
    )


def spell(keyword: str, value: object, kind: type | tuple[type, ...]) -> str:
    """Raises TypeError unless the value is of that kind. `list` stands for any iterable."""
    if kind is list and isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        return ",".join(spell(keyword, each, (str, int)) for each in value)
    if kind is os.PathLike and isinstance(value, (str, os.PathLike)):
        return os.path.abspath(value)
    kinds = kind if isinstance(kind, tuple) else (kind,)
    if not isinstance(value, kinds) or (isinstance(value, bool) and bool not in kinds):
        raise TypeError(f"{keyword} cannot be {value!r}, which is a {type(value).__name__}")
    return str(value).lower() if isinstance(value, bool) else str(value)


def flags_of(settings: Mapping[str, tuple[object, type | tuple[type, ...]]]) -> Flags:
    """Takes each keyword's value and kind, and leaves out those that are None or empty lists."""
    spelled = [
        (flag_of(keyword), spell(keyword, value, kind), kind)
        for keyword, (value, kind) in settings.items()
        if value is not None
    ]
    return [(flag, text) for flag, text, kind in spelled if text or kind is not list]


def _fork() -> int:
    """Only os.fork will do: bytecode that ran in the child before Python knew of the fork could
    offer the GIL to a thread that the child lacks, and wait for it for ever."""
    try:
        return os.fork()
    except OSError:
        return -1


# A run's threads are idle when it forks, and the child starts its own.
warnings.filterwarnings("ignore", ".* is multi-threaded", DeprecationWarning, __name__)
fork_interpreter = Fork(_fork)


class Setup:
    def __init__(self, flags: Flags, trace: int = 0) -> None:
        handle = Handle()
        words = strings(word for flag in flags for word in flag)
        if problem := take_text(c.braid_setup_open(words, trace, handle)):
            raise ValueError(with_keywords(problem))
        self.handle = handle.value
        self.runner: int = c.braid_setup_runner(self.handle)
        self.succeeded = False  # the work did, so a replay must have been followed to its end

    def close(self) -> None:
        if problem := take_text(c.braid_setup_close(self.handle, self.succeeded)):
            raise BraidError(with_keywords(problem))


@contextmanager
def attached(context: Context, flags: Flags, trace: int = 0) -> Iterator[Setup]:
    """A runner with workers of its own, to which the context is attached meanwhile."""
    setup = Setup(flags, trace)
    c.braid_runner_attach(setup.runner, context.handle)
    try:
        yield setup
    finally:
        c.mlirContextEnableMultithreading(context.handle, False)
        setup.close()
