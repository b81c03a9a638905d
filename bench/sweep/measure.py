"""Running the tools: timed, in interleaved rounds, and simulated."""

import argparse
import dataclasses
import hashlib
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .counts import Counts
from .plan import PeerSetting, Setting
from .text import printable

CALIBRATION = "calibration.json"


class SweepError(Exception):
    pass


@dataclass
class Series:
    """A setting's samples, one for each round, with the baseline's from the same rounds."""

    setting: Setting
    simulated: bool
    baseline_s: list[float] = field(default_factory=list)
    wall_s: list[float] = field(default_factory=list)
    cpu_s: list[float] = field(default_factory=list)
    peak_mib: list[float] = field(default_factory=list)
    counts: Counts | None = None
    # These two come from traces: one for a measured series, and each round's for a simulated one.
    phases_s: list[dict[str, float]] = field(default_factory=list)
    cpu_shares_under_load: list[float] = field(default_factory=list)

    def add_trace(self, report: dict[str, Any]) -> None:
        """Takes what `braid-prof report` or `simulate` prints as JSON."""
        self.phases_s.append(report["phases_s"])
        if report["under_load"]:
            self.cpu_shares_under_load.append(report["cpu_share"])


class Progress:
    """A bar on standard error, if that is a terminal and the total is not 0."""

    WIDTH = 24

    def __init__(self, total: int) -> None:
        self.total = total
        self.done = 0
        self.started = time.monotonic()

    def _draw(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{printable(text)[:79]}", end="", file=sys.stderr, flush=True)

    def begin(self, step: str) -> None:
        if not self.total:
            return
        bar = "#" * (self.WIDTH * self.done // self.total)
        elapsed = time.monotonic() - self.started
        left = f", {elapsed * (self.total / self.done - 1):.0f} s left" if self.done else ""
        self._draw(f"[{bar:{self.WIDTH}}] {self.done}/{self.total}{left}: {step}")
        self.done += 1

    def clear(self) -> None:
        self._draw("")


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_mib: float


def run(command: list[str], output: Path, cpus: int | None = None) -> Usage:
    """Runs `command` into `output`, on only so many CPUs if `cpus` is given."""
    allowed = os.sched_getaffinity(0)
    with output.open("wb") as stdout, tempfile.TemporaryFile() as stderr:
        os.sched_setaffinity(0, sorted(allowed)[:cpus])
        start = time.perf_counter()
        try:
            process = subprocess.Popen(command, stdout=stdout, stderr=stderr)
        except OSError as error:
            raise SweepError(f"cannot run {command[0]}: {error.strerror}") from error
        finally:
            os.sched_setaffinity(0, allowed)
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except BaseException:  # from the handler of a signal
            process.kill()
            process.wait()
            raise
        wall_s = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            stderr.seek(0)
            raise SweepError(f"exit status {process.returncode} from {shlex.join(command)}\n"
                             + stderr.read(4096).decode(errors="replace").rstrip())
    return Usage(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def digest(path: Path) -> str:
    # In pieces, because a child's peak memory starts from this process's.
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def calibrate(options: argparse.Namespace, scratch: Path, progress: Progress) -> None:
    """Measures the machine once, for the simulations of every input."""
    progress.begin("calibrating")
    run([options.driver, os.devnull, "--calibrate", f"--trace={scratch / CALIBRATION}"],
        scratch / "empty.mlir")


class Sweep:
    """The runs of one input."""

    def __init__(self, options: argparse.Namespace, source: str, scratch: Path,
                 progress: Progress) -> None:
        self.options = options
        self.source = source
        self.scratch = scratch
        self.progress = progress
        self.plugins = [f"--load-policy={path}" for path in options.load_policy]
        self.expected = ""
        self.calibration = scratch.parent / CALIBRATION

    def _run(self, setting: Setting, output: Path, *flags: str) -> Usage:
        options = self.options
        arguments = [self.source, *options.flags, *setting.flags(), *flags]
        if isinstance(setting, PeerSetting):
            cpus = setting.workers if setting.workers > 1 else None
            return run([options.peer, *arguments, *options.peer_flag], output, cpus)
        return run([options.driver, *self.plugins, *arguments, *options.driver_flag], output)

    def _run_checked(self, setting: Setting, *flags: str) -> Usage:
        output = self.scratch / "actual.mlir"
        usage = self._run(setting, output, *flags)
        if digest(output) != self.expected:
            kept = [self.options.output / name for name in ("expected.mlir", "actual.mlir")]
            for path in kept:
                path.write_bytes((self.scratch / path.name).read_bytes())
            raise SweepError(f"the output of {setting} differs from the first run's "
                             f"on {printable(self.source)}; "
                             f"compare {kept[0]} with {kept[1]}")
        return usage

    def warm_up(self, baseline: Setting) -> None:
        """Its output is the one that every timed run must repeat."""
        self.progress.begin("warming up")
        self._run(baseline, self.scratch / "expected.mlir")
        self.expected = digest(self.scratch / "expected.mlir")

    def measure(self, settings: list[Setting]) -> list[Series]:
        """Each round runs every setting once, in a new order, so that noise hits all alike."""
        results = [Series(setting, simulated=False) for setting in settings]
        shuffler = random.Random(self.options.seed)
        for _ in range(self.options.repeats):
            for series in shuffler.sample(results, len(results)):
                self.progress.begin(str(series.setting))
                usage = self._run_checked(series.setting)
                series.wall_s.append(usage.wall_s)
                series.cpu_s.append(usage.cpu_s)
                series.peak_mib.append(usage.peak_mib)
        for series in results:
            series.baseline_s = results[0].wall_s
        return results

    def count(self, series: Series, trace: Path) -> None:
        """Takes the counts from a run of its own, so that no timed run is traced."""
        report = self.scratch / "report.json"
        self.progress.begin(f"counting {series.setting}")
        self._run_checked(series.setting, f"--trace={trace}")
        run([self.options.simulator, "report", str(trace), "--json", "--top=1"], report)
        figures = json.loads(report.read_bytes())
        series.counts = Counts.from_report(figures)
        series.add_trace(figures)

    def _predict(self, trace: Path, setting: Setting) -> dict[str, Any]:
        report = self.scratch / "simulated.json"
        schedule = dataclasses.replace(setting, child_map="", uniquer="")
        run([self.options.simulator, "simulate", str(trace), *self.plugins, *schedule.flags(),
             f"--calibration={self.calibration}", "--json"], report)
        prediction: dict[str, Any] = json.loads(report.read_bytes())
        return prediction

    def simulate(self, settings: list[Setting], traces: int) -> list[Series]:
        """A round is a new trace, which has the noise of one run in it, and every schedule on it.

        The baseline is simulated too, so that the cost of tracing is on both sides.
        """
        results = [Series(setting, simulated=True) for setting in settings]
        files = {setting: self.scratch / f"trace-{number}.json"
                 for number, setting in enumerate(traced_settings(settings))}
        for _ in range(traces):
            for setting, trace in files.items():
                self.progress.begin("tracing")
                self._run(setting, self.scratch / "actual.mlir", f"--trace={trace}", "--pin=cores")
            first = settings[0].traced
            baseline_s = self._predict(files[first], first)["wall_s"]
            for series in results:
                self.progress.begin(f"simulating {series.setting}")
                prediction = self._predict(files[series.setting.traced], series.setting)
                series.wall_s.append(prediction["wall_s"])
                series.baseline_s.append(baseline_s)
                series.add_trace(prediction)
        return results


def traced_settings(simulated: list[Setting]) -> list[Setting]:
    return list(dict.fromkeys(setting.traced for setting in simulated))


def is_counted(options: argparse.Namespace, setting: Setting) -> bool:
    return not options.no_counts and not isinstance(setting, PeerSetting)


def run_all(sweep: Sweep, measured: list[Setting], simulated: list[Setting],
            traces: int) -> list[Series]:
    results = sweep.measure(measured)
    for series in results:
        if is_counted(sweep.options, series.setting):
            sweep.count(series, sweep.scratch / "counted.json")
    return results + sweep.simulate(simulated, traces)


def collect(options: argparse.Namespace, measured: list[Setting],
            simulated: list[Setting]) -> dict[str, list[Series]]:
    """Returns each input's series, which are of the same settings in the same order."""
    traces = options.traces if simulated else 0
    steps = 1 + options.repeats * len(measured)
    steps += traces * (len(traced_settings(simulated)) + len(simulated))
    steps += sum(is_counted(options, setting) for setting in measured)
    progress = Progress(steps * len(options.inputs) + bool(simulated))
    with tempfile.TemporaryDirectory() as scratch:
        try:
            sweeps = [Sweep(options, source, Path(tempfile.mkdtemp(dir=scratch)), progress)
                      for source in options.inputs]
            for sweep in sweeps:  # all of them first, so that a bad input wastes no rounds
                sweep.warm_up(measured[0])
            if simulated:
                calibrate(options, Path(scratch), progress)
            return {sweep.source: run_all(sweep, measured, simulated, traces) for sweep in sweeps}
        finally:
            progress.clear()
