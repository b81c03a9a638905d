"""What a reader needs to repeat a sweep: the machine, and the versions of the programs."""

import argparse
import os
import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .measure import SweepError
from .plan import usable_cpus

# A program that does not know --version might never end.
VERSION_TIMEOUT_S = 30


@dataclass(frozen=True)
class Host:
    processor: str
    usable_cpus: int
    cpus: int | None
    memory_mib: int
    system: str
    load: float  # over the minute before the sweep

    def __str__(self) -> str:
        return f"{self.usable_cpus} CPUs of {self.processor}"


@dataclass(frozen=True)
class Versions:
    """A field is None if its program is not used, or does not say."""

    braid: str | None
    mlir: str | None
    peer: str | None
    simulator: str | None


def host() -> Host:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return Host(processor=model[1] if model else platform.machine(),
                usable_cpus=usable_cpus(), cpus=os.cpu_count(),
                memory_mib=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20,
                system=platform.platform(), load=round(os.getloadavg()[0], 2))


def ask_version(program: str) -> str:
    try:
        return subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, check=True,
                              capture_output=True, errors="replace",
                              timeout=VERSION_TIMEOUT_S).stdout
    except OSError as error:
        raise SweepError(f"cannot run {program}: {error.strerror}") from error
    except subprocess.SubprocessError:
        return ""


def find(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text)
    return match[1].strip() if match else None


def versions(options: argparse.Namespace) -> Versions:
    """Fails if a program is missing, which is better learnt before the sweep than during it."""
    driver = ask_version(options.driver)
    peer = "" if options.no_peer else ask_version(options.peer)
    uses_profiler = options.simulate or not options.no_counts
    simulator = ask_version(options.simulator) if uses_profiler else ""
    return Versions(braid=find(r"Braid (\d[^\s,]*)", driver), mlir=find(r"MLIR (\d\S*)", driver),
                    peer=find(r"(.*\d\.\d.*)", peer), simulator=find(r" (\d\S*)", simulator))
