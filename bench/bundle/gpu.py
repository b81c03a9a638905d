"""Runs the GPU test programs, which scripts/bundle has compiled for several chips and formats.

The folder has `probe`, and an executable PROGRAM.FORMAT.CHIP for each build. `cuda-release` holds
the major release of the ptxas that made the binaries, if there was one.
"""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .checks import Check

FORMATS = {"cuda": ("isa", "bin", "fatbin"), "rocm": ("bin",)}
# The slowest program takes a few seconds, and a driver can take as many to start.
PROGRAM_LIMIT_S = 30
WRONG_NUMBERS = 3


@dataclass(frozen=True)
class Device:
    vendor: str
    chip: str
    cuda_release: int
    loader: list[str]  # the words that start a program which uses it


def execute(command: list[str], limit_s: float) -> tuple[int | None, str, str]:
    """Returns the status, or None if there is none, then the output and the errors."""
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True,
                                errors="replace", timeout=limit_s)
    except OSError as error:
        return None, "", f"cannot run it: {error.strerror}"
    except subprocess.TimeoutExpired:
        return None, "", f"it did not end within {limit_s:.0f} s"
    return result.returncode, result.stdout.strip(), result.stderr.strip()


def find_device(folder: Path, vendor: str, own_loader: list[str], limit_s: float) -> Device | Check:
    """The host's C library comes first, since a vendor's driver may need a later one."""
    loaders: list[list[str]] = [[], own_loader]
    for loader in loaders:
        status, output, errors = execute([*loader, str(folder / "probe"), vendor], limit_s)
        if status == 0 and output:
            chip, cuda_version = output.split()
            return Device(vendor, chip, int(cuda_version) // 1000, loader)
        if status == 0:
            return Check("gpu", vendor, "skipped", errors)
    return Check("gpu", vendor, "failed", f"the search for a device failed: {errors or status}")


def generation(chip: str) -> int:
    return int("".join(filter(str.isdigit, chip)))


def suits(built_for: str, form: str, device: Device) -> bool:
    """PTX runs on any later chip, and a cubin on a later one of the same major generation."""
    if device.vendor == "rocm" or not built_for.startswith("sm_"):
        return built_for == device.chip
    built, present = generation(built_for), generation(device.chip)
    return built <= present and (form != "bin" or built // 10 == present // 10)


def choose(folder: Path, program: str, form: str, device: Device) -> Path | str:
    """Returns the build for the latest chip that suits the device, or why there is none."""
    if device.vendor == "cuda" and form != "isa":
        if not (folder / "cuda-release").exists():
            return "the archive was made on a machine without ptxas"
        release = int((folder / "cuda-release").read_text())
        if release > device.cuda_release:
            return f"it was built with CUDA {release}, and the driver is for {device.cuda_release}"
    builds = [path for path in folder.glob(f"{program}.{form}.*")
              if suits(path.suffix[1:], form, device)]
    if not builds:
        return f"the archive has no build of it for {device.chip}"
    return max(builds, key=lambda path: generation(path.suffix))


def try_program(folder: Path, program: str, form: str, device: Device, limit_s: float) -> Check:
    name = f"{program} as {form} on {device.chip}"
    build = choose(folder, program, form, device) if limit_s > 1 else "no time was left for it"
    if isinstance(build, str):
        return Check("gpu", name, "skipped", build)
    status, output, errors = execute([*device.loader, str(build)], limit_s)
    if (status, output) == (0, "0"):
        return Check("gpu", name, "passed", f"built for {build.suffix[1:]}")
    if status == WRONG_NUMBERS:
        return Check("gpu", name, "failed", f"{output} of its numbers are wrong")
    return Check("gpu", name, "failed", errors or f"status {status}, and the output {output!r}")


def try_all(folder: Path, own_loader: list[str], deadline: float) -> Iterator[Check]:
    def limit_s() -> float:
        return min(PROGRAM_LIMIT_S, deadline - time.monotonic())

    programs = sorted({path.name.partition(".")[0] for path in folder.glob("*.isa.*")})
    if not programs:
        yield Check("gpu", "all", "skipped", f"{folder} has no test programs")
        return
    for vendor, forms in FORMATS.items():
        device = find_device(folder, vendor, own_loader, max(limit_s(), 1))
        if isinstance(device, Check):
            yield device
            continue
        for form in forms:
            for program in programs:
                yield try_program(folder, program, form, device, limit_s())
