"""Plugins and declarations. Each lasts for the rest of the process."""

import os
from collections.abc import Callable

from ._native import c, registry, registry_lock, share_symbols, take_text, with_text
from ._passes import changing_names
from ._setup import Setup, flags_of

_loaded: set[tuple[str, str]] = set()


def _load(kind: str, load: Callable[[bytes], str | None], path: str | os.PathLike[str]) -> None:
    """`load` returns the reason for a failure, or None."""
    file = os.path.realpath(path)
    with changing_names(), registry_lock:
        if (kind, file) in _loaded:
            return
        share_symbols()
        if (problem := load(os.fsencode(file))) is not None:
            raise OSError(f"cannot load the {kind} plugin {os.fspath(path)!r}: {problem}")
        _loaded.add((kind, file))


def _calling(function: Callable[..., int], *rest: int) -> Callable[[bytes], str | None]:
    def load(file: bytes) -> str | None:
        succeeded, problem = with_text(function, file, *rest)
        return None if succeeded else problem

    return load


def load_pass_plugin(path: str | os.PathLike[str]) -> None:
    """Registers the passes of a plugin for mlir-opt. This waits for other threads' runs."""
    _load("pass", _calling(c.braid_load_pass_plugin), path)


def load_dialect_plugin(path: str | os.PathLike[str]) -> None:
    """Gives the dialects of a plugin for mlir-opt to the modules that are created afterwards."""
    _load("dialect", _calling(c.braid_load_dialect_plugin, registry), path)


def load_braid_plugin(path: str | os.PathLike[str]) -> None:
    """Registers the passes or GPU back ends of a plugin that is written against Braid's C API."""
    _load("Braid", _calling(c.braid_load_plugin), path)


def load_policy(path: str | os.PathLike[str]) -> None:
    """Registers the scheduling policy of a plugin, which runs and simulations can then name."""
    _load("policy", lambda file: take_text(c.braid_policy_load(file)) or None, path)


def declare(text: str | None = None, *, file: str | os.PathLike[str] | None = None) -> None:
    """As braid-opt's --declare and --declarations, for the rest of the process."""
    flags = flags_of({"declare": (text, str), "declarations": (file, os.PathLike)})
    if file is not None:
        os.stat(file)  # for the usual exception
    with changing_names():
        Setup(flags).close()
