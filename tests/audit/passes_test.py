"""Every registered pass is classified in passes.txt, in agreement with its object code and with
what the drivers do."""

import functools
import re
import subprocess
import unittest
from pathlib import Path
from typing import NamedTuple

import calls
import evidence
import release
import turns

DRIVERS = {"braid-opt": list(turns.OPS)}
if calls.HAS_FLANG:
    DRIVERS["braid-fir-opt"] = ["func.func", "gpu.module", "builtin.module"]

# For each class, the kinds of op that take turns when they are empty.
TAKE_TURNS = {
    "own-op": set(),
    "parent-of-function": set(turns.OPS) - {"builtin.module", "gpu.module"},
    "parent": set(turns.OPS) - {"builtin.module"},
    "serial": set(turns.OPS),
}

REQUIRED_OPTIONS = {
    "braid-fn-attrs": "{attrs=noinline}",
    "braid-dynamic": "{op-name=none}",  # or it would declare the pipelines of all the other cases
}

# The patterns that go from within a gpu.module to the builtin.module around it.
# lit/plans/gpu_modules.test has an op for each.
ESCAPES_OF_INTERFACES = {
    "AssertOpLowering", "MemRefCopyOpLowering", "VectorPrintOpConversion", "CallOpLowering",
    "CallIndirectOpLowering", "ReturnOpLowering", "GPUReturnOpLowering",
    # Those of mpi, which is not a vetted dialect.
    "AllReduceOpLowering", "CommRankOpLowering", "CommSplitOpLowering", "CommWorldOpLowering",
    "FinalizeOpLowering", "InitOpLowering", "RecvOpLowering", "SendOpLowering",
}
ESCAPES_OF_PASSES = {
    "convert-gpu-to-llvm-spv": {"GPUReturnOpLowering"},
    "convert-gpu-to-nvvm": {"GPUReturnOpLowering"},
    "convert-gpu-to-rocdl": {"GPUReturnOpLowering"},
    "convert-nvgpu-to-nvvm": {"NVGPUMBarrierCreateLowering", "NVGPUTmaCreateDescriptorOpLowering"},
    "convert-vector-to-llvm": {"VectorPrintOpConversion"},
}
# A bufferization op may be canonicalized to a memref.copy.
MAKES_ESCAPE = evidence.builders(
    f"mlir::{op}Op" for op in ["cf::Assert", "memref::(Copy|Dealloc)", "vector::Print", r"mpi::\w+",
                               "nvgpu::(MBarrierCreate|TmaCreateDescriptor)",
                               r"bufferization::\w+"])


class Entry(NamedTuple):
    kind: str
    excused: set  # the signs that a reason is given for


def read_table(lines):
    table = {}
    for line in lines:
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            name, signs = re.fullmatch(r"(\S+)(?: +([\w, -]+):.*)?", line).groups("")
            assert name not in table and kind in TAKE_TURNS, line
            table[name] = Entry(kind, set(re.findall(r"[\w-]+", signs)))
    return table


TABLE = {name: entry for lines in release.lists("passes.txt")
         for name, entry in read_table(lines).items()}
PLAIN = {name: entry for name, entry in TABLE.items() if "{" not in name}


def entry_of(name):
    """MLIR's test passes may do anything, and need no entry to be serial."""
    return TABLE.get(name, Entry("serial", set()) if "test" in name.split("-") else None)


def is_covered(name, sign):
    """Whether the pass takes turns for what the sign shows, with some options if not with all."""
    kinds = {entry.kind for each, entry in TABLE.items() if each.split("{")[0] == name}
    return "serial" in kinds or (sign != "prints" and kinds != {"own-op"})


@functools.cache
def object_code():
    return evidence.Evidence(calls.libraries())


@functools.cache
def registered():
    return {driver: turns.registered_passes(driver) for driver in DRIVERS}


def audited():
    """Braid's own passes are not in the archives."""
    names = PLAIN.keys() & set().union(*registered().values())
    return sorted(name for name in names if not name.startswith(("braid-", "flang-target-host")))


class Table(unittest.TestCase):
    def test_every_pass_is_classified(self):
        for driver, names in registered().items():
            self.assertEqual(sorted(name for name in names if not entry_of(name)), [], driver)

    @unittest.skipUnless("braid-fir-opt" in DRIVERS, "needs braid-fir-opt")
    def test_every_entry_is_a_pass(self):
        self.assertEqual(PLAIN.keys() - set().union(*registered().values()), set())

    @unittest.skipUnless("braid-fir-opt" in DRIVERS, "needs braid-fir-opt")
    def test_flangs_declarations_name_its_passes_and_dialects(self):
        """Braid does not check the names of the copy that is built in."""
        text = (Path(__file__).parents[2] / "core/facts/flang.braid").read_text()
        result = subprocess.run(["braid-fir-opt", f"--declare={text}", "--flang-target-host"],
                                input="", capture_output=True, text=True, check=False)
        self.assertEqual(re.findall("there is no .*", result.stderr),
                         ["there is no pass 'Fortran::lower::VerifierPass'",
                          "there is no pass '(anonymous namespace)::LLVMIRLoweringPass'"])

    def test_the_drivers_take_turns_as_classified(self):
        for driver, ops in DRIVERS.items():
            names = registered()[driver]
            entries = {name + REQUIRED_OPTIONS.get(name, ""): entry_of(name)
                       for name in names | TABLE.keys()
                       if name.split("{")[0] in names and entry_of(name)}
            for name, outcome in turns.observe(driver, sorted(entries), ops).items():
                with self.subTest(name, driver=driver):
                    # A stage over an op that cannot be a module's child is not observed.
                    self.assertTrue(outcome.accepted or name == "test-gpu-memory-promotion")
                    expected = outcome.accepted & TAKE_TURNS[entries[name].kind]
                    self.assertEqual(outcome.turns, len(expected))


@unittest.skipUnless((calls.LIBDIR / "libMLIRPass.a").exists(), "needs MLIR's static libraries")
class ObjectCode(unittest.TestCase):
    def test_every_pass_is_found(self):
        self.assertEqual([name for name in audited() if name not in object_code().entries], [])

    def test_every_sign_is_acted_on_or_excused(self):
        signs = object_code().signs()
        for name in audited():
            with self.subTest(name):
                shown = {sign for sign in signs[name] if not is_covered(name, sign)}
                needless = set() if release.IS_REFERENCE else TABLE[name].excused
                self.assertEqual(shown | needless, TABLE[name].excused,
                                 "\n".join(signs[name][sign] for sign in shown))

    def test_the_ways_out_of_a_gpu_module_are_known(self):
        code = object_code()
        populators = code.functions("39populateConvertToLLVMConversionPatterns")
        self.assertEqual(code.patterns_that_reach(evidence.FINDS_MODULE, populators)
                         - {"DeallocOpLowering"},  # which leaves only in MLIR 21
                         ESCAPES_OF_INTERFACES)
        found = {name: code.patterns_that_reach(evidence.FINDS_MODULE, code.entries[name])
                 for name in audited() if TABLE[name].kind == "parent-of-function"}
        self.assertEqual({name: each for name, each in found.items() if each}, ESCAPES_OF_PASSES)

    def test_a_pass_that_adds_a_way_out_is_not_trusted(self):
        makers = object_code().passes_that_reach(
            MAKES_ESCAPE + r"|mlir::RuntimeVerifiableOpInterface::generateRuntimeVerification")
        self.assertIn("generate-runtime-verification", makers)
        del makers["convert-vector-to-scf"]  # it makes a vector.print only of another
        pipelines = [f"{name},convert-gpu-to-rocdl"
                     for name in ["cse", *makers.keys() & registered()["braid-opt"]]]
        outcomes = turns.observe("braid-opt", pipelines, ["gpu.module"])
        self.assertEqual([pipeline for pipeline, outcome in outcomes.items()
                          if outcome.accepted and not outcome.turns], ["cse,convert-gpu-to-rocdl"])

    def test_canonicalizing_a_vetted_dialect_adds_no_way_out(self):
        code = object_code()
        getters = code.functions("27getCanonicalizationPatterns")
        routes = code.routes_to(code.matching(MAKES_ESCAPE))
        names = [re.match(r"mlir::(\w+)::\w+::get", code.text[getter])
                 for getter in getters if getter in routes]
        dialects = {name[1] for name in names if name}
        self.assertEqual(dialects, {"bufferization"})
