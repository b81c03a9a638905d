"""Loading plugins. Each lasts for the rest of the process, and loading it again does nothing."""

import os
from collections.abc import Callable

from ._native import c, registry, registry_lock, share_symbols, with_text
from ._passes import changing_names

_loaded: set[tuple[str, str]] = set()


def _load(kind: str, load: Callable[..., int], path: str | os.PathLike[str], *rest: int) -> None:
    file = os.path.realpath(path)
    with changing_names(), registry_lock:
        if (kind, file) in _loaded:
            return
        share_symbols()
        succeeded, problem = with_text(load, os.fsencode(file), *rest)
        if not succeeded:
            raise OSError(f"cannot load the {kind} plugin {os.fspath(path)!r}: {problem}")
        _loaded.add((kind, file))


def load_pass_plugin(path: str | os.PathLike[str]) -> None:
    """Registers the passes of a plugin for mlir-opt. This waits for other threads' runs."""
    _load("pass", c.braid_load_pass_plugin, path)


def load_dialect_plugin(path: str | os.PathLike[str]) -> None:
    """Gives the dialects of a plugin for mlir-opt to the modules that are created afterwards."""
    _load("dialect", c.braid_load_dialect_plugin, path, registry)


def load_braid_plugin(path: str | os.PathLike[str]) -> None:
    """Registers the passes or GPU back ends of a plugin that is written against Braid's C API."""
    _load("Braid", c.braid_load_plugin, path)
