"""What passed, failed or could not be tried, and the limit on how long a try may take."""

import csv
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sweep.measure import SweepError
from sweep.text import for_spreadsheet

VERSION = 1


@dataclass(frozen=True)
class Check:
    part: str
    name: str
    outcome: Literal["passed", "failed", "skipped"]
    detail: str = ""


class OutOfTime(SweepError):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises OutOfTime in the body, which kills the program that it is waiting for."""
    def expire(*_: object) -> None:
        raise OutOfTime(f"it did not end within {seconds:.0f} s")

    if seconds <= 0:
        raise OutOfTime("no time was left for it")
    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def write_table(path: Path, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*headings, "version"])
        for row in rows:
            cells = [for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in row]
            writer.writerow([*cells, VERSION])
