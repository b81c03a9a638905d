"""The command line, and the settings that it asks to compare."""

import argparse
import itertools
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import stats

PROGRAM = "braid-sweep"
# More traces narrow a simulated interval, and each costs a run and a simulation of every setting.
DEFAULT_TRACES = 25


@dataclass(frozen=True)
class Setting:
    """One row of a sweep. An empty field leaves the choice to the tool."""

    tool: str
    workers: int
    policy: str = ""
    order: str = ""
    child_map: str = ""
    uniquer: str = ""

    @property
    def series(self) -> str:
        """What the setting has in common with the others on its curve."""
        uniquer = self.uniquer and f"{self.uniquer}-uniquer"
        choices = (self.policy or self.tool, self.order, self.child_map, uniquer)
        return " ".join(filter(None, choices))

    @property
    def traced(self) -> "Setting":
        """The run from whose trace this setting is simulated."""
        return Setting(self.tool, 1, child_map=self.child_map, uniquer=self.uniquer)

    def __str__(self) -> str:
        return f"{self.series} -j{self.workers}"

    def flags(self) -> list[str]:
        chosen = {"sched": self.policy, "order": self.order, "child-map": self.child_map,
                  "uniquer": self.uniquer}
        return [f"-j{self.workers}", *(f"--{key}={name}" for key, name in chosen.items() if name)]


class PeerSetting(Setting):
    """A row of the program that the driver is compared with."""

    def flags(self) -> list[str]:
        return ["--mlir-disable-threading"] if self.workers == 1 else []


def names(text: str) -> list[str]:
    """A comma within braces is part of a policy's options."""
    return list(dict.fromkeys(re.split(r",(?![^{]*})", text)))


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def counts(text: str) -> list[int]:
    return sorted({positive(word) for word in text.split(",")})


def enough_samples(text: str) -> int:
    if positive(text) < stats.MIN_SAMPLES:
        raise argparse.ArgumentTypeError(f"an interval takes at least {stats.MIN_SAMPLES}")
    return int(text)


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0))


def split_inputs(words: list[str]) -> tuple[list[str], list[str]]:
    """Parts the words that argparse left into inputs and the driver's flags, both in order.

    A positional argument could not do this: argparse would take a flag with a space in it for one.
    After the first input, a word that follows a flag with no "=" is that flag's value.
    """
    inputs: list[str] = []
    flags: list[str] = []
    for before, word in itertools.pairwise(["", *words]):
        is_value = inputs and before.startswith("-") and before != "--" and "=" not in before
        if word != "--":
            (flags if word.startswith("-") or is_value else inputs).append(word)
    return list(dict.fromkeys(inputs)), flags


def locate(program: str, folder: Path | None) -> str:
    beside = shutil.which(program, path=folder) if folder else None
    return beside or program


def make_parser(version: str) -> argparse.ArgumentParser:
    cpus = usable_cpus()
    parser = argparse.ArgumentParser(
        prog=PROGRAM, usage="%(prog)s INPUT... [OPTION...]", allow_abbrev=False,
        description="Times a pipeline under many schedules, and checks that all give one output. "
                    "Each INPUT is an MLIR file; several also get a geometric mean.",
        epilog="A LIST is separated by commas. Other flags, written as --flag or --flag=value, "
               "go to both the driver and its peer.")
    add = parser.add_argument
    add("--version", action="version", version=f"{PROGRAM} {version}")
    add("-p", "--pass-pipeline", metavar="TEXT", help="such as 'builtin.module(func.func(cse))'")
    add("-j", "--workers", type=counts, metavar="LIST",
        default=sorted({cpus, *(1 << power for power in range(cpus.bit_length()))}),
        help="worker counts to measure; 1 is always added (default: up to the usable CPUs)")
    add("--simulate", type=counts, metavar="LIST", default=[],
        help="core counts to simulate, from traces of runs with one worker")
    add("--traces", type=enough_samples, metavar="N", default=DEFAULT_TRACES,
        help=f"traces to simulate; at least {stats.MIN_SAMPLES} (default: %(default)s)")
    add("--sched", type=names, metavar="LIST", default=["steal", "fifo", "static"],
        help="policies, with any options in braces (default: steal,fifo,static)")
    add("--order", type=names, metavar="LIST", default=[""],
        help="of cost,source (default: each policy's own)")
    add("--child-map", type=names, metavar="LIST", default=[""],
        help="of lockfree,mutex (default: lockfree)")
    add("--uniquer", type=names, metavar="LIST", default=[""],
        help="of braid,locked (default: the driver's own)")
    add("--load-policy", action="append", metavar="FILE", default=[],
        help="a policy plugin; name its policy in --sched")
    add("--repeats", type=positive, metavar="N", default=9,
        help="rounds; a 95%% interval takes at least 6 (default: 9)")
    add("--seed", type=int, metavar="N", default=0, help="for the order of runs within a round")
    add("--driver", metavar="PROGRAM", default="braid-opt",
        help="a program that calls braid_opt_main (default: braid-opt)")
    add("--driver-flag", action="append", metavar="FLAG", default=[],
        help="for the driver alone, as in --driver-flag=--flang-O2; may be repeated")
    add_peer = parser.add_mutually_exclusive_group().add_argument
    add_peer("--peer", metavar="PROGRAM", help="what to compare with, in place of mlir-opt")
    add_peer("--mlir-opt", metavar="PROGRAM", default="mlir-opt-22", help="(default: mlir-opt-22)")
    add("--peer-flag", action="append", metavar="FLAG", default=[],
        help="for the peer alone; may be repeated")
    add("--no-peer", "--no-mlir-opt", action="store_true",
        help="for a pipeline with Braid's own passes")
    add("--no-counts", action="store_true",
        help="leave out the traced run that counts each setting's steals, waits and races")
    add("--no-plots", action="store_true")
    add("-o", "--output", type=Path, metavar="DIR", default=Path("build/sweep"),
        help="for sweep.csv, sweep.json and the plots (default: build/sweep)")
    return parser


def parse_arguments(programs: Path | None, version: str,
                    words: list[str] | None = None) -> argparse.Namespace:
    parser = make_parser(version)
    options, other_words = parser.parse_known_args(words)
    options.inputs, options.flags = split_inputs(other_words)
    options.driver_name = Path(options.driver).name
    options.driver = locate(options.driver, programs)
    options.simulator = locate("braid-prof", programs)
    options.peer_name = Path(options.peer or "mlir-opt").name
    options.peer = options.peer or options.mlir_opt
    if options.pass_pipeline:
        options.flags.append(f"--pass-pipeline={options.pass_pipeline}")
    if not options.inputs:
        parser.error("no input is given")
    for name in options.inputs:
        if not Path(name).is_file():
            parser.error(f"{name!r} is not a file")
    return options


def measured_settings(options: argparse.Namespace) -> list[Setting]:
    """The first has one worker, and is the baseline of every speed-up."""
    workers = sorted({1, *options.workers})
    settings = [Setting(options.driver_name, count, *choice)
                for choice in itertools.product(options.sched, options.order, options.child_map,
                                                options.uniquer)
                for count in workers]
    if not options.no_peer:
        # MLIR has no flag for its thread count. It takes one for each CPU that it may use.
        settings += [PeerSetting(options.peer_name, count)
                     for count in workers if count <= usable_cpus()]
    return settings


def simulated_settings(options: argparse.Namespace) -> list[Setting]:
    return [Setting(options.driver_name, count, *choice)
            for choice in itertools.product(options.sched, options.order, options.child_map,
                                            options.uniquer)
            for count in options.simulate]
