"""Locations and diagnostics, copied out of MLIR so that they outlive it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from ._native import DiagnosticHandler, c, encode, printed

Severity = Literal["error", "warning", "note", "remark"]
_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note", "remark")


@dataclass(frozen=True)
class Location:
    """`text` is MLIR's spelling. The rest are None unless it leads to a place in a file."""

    text: str
    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return self.text if self.file is None else f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Diagnostic:
    severity: Severity
    message: str
    location: Location
    notes: tuple["Diagnostic", ...] = ()

    def __str__(self) -> str:
        own = f"{self.location}: {self.severity}: {self.message}"
        return "\n".join([own, *map(str, self.notes)])


def read_location(handle: int) -> Location:
    text = printed(c.mlirLocationPrint, handle)
    while not c.mlirLocationIsAFileLineColRange(handle):
        if c.mlirLocationIsAName(handle):
            handle = c.mlirLocationNameGetChildLoc(handle)
        elif c.mlirLocationIsACallSite(handle):
            handle = c.mlirLocationCallSiteGetCallee(handle)
        else:
            return Location(text)
    return Location(
        text,
        str(c.mlirIdentifierStr(c.mlirLocationFileLineColRangeGetFilename(handle))),
        c.mlirLocationFileLineColRangeGetStartLine(handle),
        c.mlirLocationFileLineColRangeGetStartColumn(handle),
    )


def _read_diagnostic(handle: int) -> Diagnostic:
    notes = (c.mlirDiagnosticGetNote(handle, i) for i in range(c.mlirDiagnosticGetNumNotes(handle)))
    return Diagnostic(
        _SEVERITIES[c.mlirDiagnosticGetSeverity(handle)],
        printed(c.mlirDiagnosticPrint, handle),
        read_location(c.mlirDiagnosticGetLocation(handle)),
        tuple(map(_read_diagnostic, notes)),
    )


def emit(location: int, severity: Severity, message: str) -> None:
    c.braid_emit(location, _SEVERITIES.index(severity), b"%s", encode(message))


@contextmanager
def collecting(context: int) -> Iterator[list[Diagnostic]]:
    """Gathers the context's diagnostics, from whichever thread."""
    found: list[Diagnostic] = []

    def keep(diagnostic: int, _: int) -> bool:
        found.append(_read_diagnostic(diagnostic))
        return True

    handler = DiagnosticHandler(keep)
    key = c.mlirContextAttachDiagnosticHandler(context, handler, 0, 0)
    try:
        yield found
    finally:
        c.mlirContextDetachDiagnosticHandler(context, key)
