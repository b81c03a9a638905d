"""The parts run in the order of how scarce their hardware is, and each is saved as it ends."""

import argparse
import dataclasses
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from sweep import files, provenance, report
from sweep.measure import SweepError
from sweep.plan import positive
from sweep.text import printable

from . import gpu, predictions, stress
from .checks import Check, write_table
from .scaling import Scaling

DEFAULT_SECONDS = 440
# The shares of the time by which these parts must end, and the share that the stress run takes.
GPU_SHARE, STRESS_SHARE = 0.3, 0.1


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="run", description="Runs Braid's GPU test programs, a stress test and a scaling "
                                "sweep on this machine, which should have nothing else to do.")
    parser.add_argument("root", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("-o", "--output", type=Path, metavar="DIR",
                        default=Path(time.strftime("braid-results-%Y%m%d-%H%M%S")),
                        help="a new folder for the results (default: braid-results-DATE-TIME)")
    parser.add_argument("--seconds", type=positive, metavar="N", default=DEFAULT_SECONDS,
                        help="the time to fill (default: %(default)s)")
    parser.add_argument("--rounds", type=positive, metavar="N", default=25,
                        help="the most rounds of the sweep (default: %(default)s)")
    parser.add_argument("--only", choices=("gpu", "stress", "scaling"), help="run one part")
    return parser.parse_args()


class Results:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self.host = provenance.host()
        self.checks: list[Check] = []
        self.tables: list[str] = []

    def add(self, checks: Iterable[Check]) -> None:
        for check in checks:
            print(describe(check), flush=True)
            self.checks.append(check)
            self.save()

    def add_scaling(self, scaling: Scaling) -> None:
        sections = report.sections(scaling.series)
        files.write_csv(sections, self.folder / "sweep.csv")
        files.write_json(sections, self.folder / "sweep.json", arguments=sys.argv[2:],
                         baseline=scaling.measured[0], host=self.host,
                         versions=provenance.versions(scaling.options))
        points = predictions.points(scaling.series)
        write_table(self.folder / "predictions.csv", predictions.HEADINGS,
                    [dataclasses.astuple(point) for point in points])
        self.tables += ["Predictions, simulated from runs on one worker",
                        predictions.table(points), report.tables(sections)]
        self.save()

    def tally(self) -> str:
        counts = Counter(check.outcome for check in self.checks)
        return f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped"

    def save(self) -> None:
        write_table(self.folder / "checks.csv", [field.name for field in dataclasses.fields(Check)],
                    [dataclasses.astuple(check) for check in self.checks])
        parts = [f"On {self.host}, with {self.host.system}: {self.tally()}.",
                 "\n".join(map(describe, self.checks)), *self.tables]
        (self.folder / "summary.txt").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def describe(check: Check) -> str:
    return printable(f"{check.outcome:8} {check.part}: {check.name}: {check.detail}")


def run_parts(options: argparse.Namespace, results: Results, scratch: Path) -> None:
    root, began = options.root.resolve(), time.monotonic()
    if options.only in (None, "gpu"):
        loader = [str(root / "lib/ld.so"), "--library-path", str(root / "lib")]
        share = 1 if options.only else GPU_SHARE
        results.add(gpu.try_all(root / "gpu", loader, began + share * options.seconds))
    if options.only in (None, "stress"):
        share = 1 if options.only else STRESS_SHARE
        results.add(stress.try_all(root / "bin", scratch, results.folder,
                                   time.monotonic() + share * options.seconds))
    if options.only in (None, "scaling"):
        deadline = began + options.seconds
        print(f"Measuring for {max(deadline - time.monotonic(), 0):.0f} s more.", flush=True)
        scaling = Scaling(root / "bin", root / "inputs", scratch, results.folder)
        try:
            results.add([scaling.run(deadline, options.rounds)])
        finally:
            if scaling.series:
                results.add_scaling(scaling)


def main() -> int:
    options = parse_arguments()
    try:
        results = Results(options.output)
        with tempfile.TemporaryDirectory(dir=options.output) as scratch:
            run_parts(options, results, Path(scratch))
    except (SweepError, OSError) as error:
        print(printable(f"run: error: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(printable(f"{results.tally()}. Read {options.output / 'summary.txt'}."))
    return any(check.outcome == "failed" for check in results.checks)


if __name__ == "__main__":
    sys.exit(main())
