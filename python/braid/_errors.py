"""The exceptions of the package."""

from collections.abc import Sequence
from dataclasses import replace

from ._diagnostics import Diagnostic


class BraidError(Exception):
    """MLIR reported errors. `diagnostics` has them, with any warnings and remarks, in order."""

    def __init__(self, summary: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        # A note may show a whole module.
        errors = [str(replace(each, notes=())) for each in diagnostics if each.severity == "error"]
        super().__init__("\n".join([summary, *errors]))
        self.diagnostics = list(diagnostics)


class ParseError(BraidError):
    """The input is not a valid module."""


class PassError(BraidError):
    """A run failed. `trace` is its trace, if one was asked for."""

    def __init__(
        self, summary: str, diagnostics: Sequence[Diagnostic] = (), trace: str | None = None
    ) -> None:
        super().__init__(summary, diagnostics)
        self.trace = trace


class PipelineFailed(Exception):
    """A dynamic pipeline failed, and its diagnostics say why. Uncaught, this fails the pass."""


class HandleError(RuntimeError):
    """An op, block, value or pass context was used where, or when, it is not valid."""
