"""What the scheduler, the child maps and the uniquer counted in one traced run."""

from dataclasses import dataclass
from typing import Any

# The names are those of docs/reference/traces.md, and the values their headings in a table.
OF_WORKERS = {"steals": "steals", "failed_steals": "failed steals", "sleeps": "sleeps",
              "wake_ups": "wake-ups", "max_queue_depth": "deepest queue",
              "queue_waits": "queue waits", "map_inserts": "map inserts",
              "map_lost_races": "lost races", "map_waits": "map waits"}
OF_UNIQUER = {"uniquer_retries": "uniquer retries", "uniquer_waits": "uniquer waits"}
HEADINGS = OF_WORKERS | OF_UNIQUER


@dataclass(frozen=True)
class Counts:
    threads: list[dict[str, int]]  # each has its "tid" too
    uniquer: dict[str, int]  # empty for MLIR's own, which counts nothing

    @staticmethod
    def from_report(report: dict[str, Any]) -> "Counts":
        """Takes what `braid-prof report --json` prints."""
        threads = [{key: thread[key] for key in ("tid", *OF_WORKERS) if key in thread}
                   for thread in report["threads"]]
        uniquer = {f"uniquer_{key}": value for key, value in report["uniquer"].items()}
        return Counts(threads, {key: uniquer[key] for key in OF_UNIQUER if key in uniquer})

    def total(self, name: str) -> int | None:
        """The sum over all threads, except that depths give their greatest."""
        values = [thread[name] for thread in self.threads if name in thread]
        if not values:
            return self.uniquer.get(name)
        return max(values) if name == "max_queue_depth" else sum(values)


def totals(counts: Counts | None) -> dict[str, int | None]:
    """Has every name, with None for what was not counted."""
    return {name: counts.total(name) if counts else None for name in HEADINGS}
