"""Programs compute the same with braid-outline as without it.

BRAID_SEEDS and BRAID_FIRST_SEED choose the random ones."""

import os
import random
import re
import shutil
from pathlib import Path

from giants import OnBuffers, OnTensors
from support import Case

BUFFERIZE = ("convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries "
             "function-boundary-type-conversion=identity-layout-map}")
LOWER = ("convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,"
         "convert-to-llvm,reconcile-unrealized-casts")
PLUGIN = Path(shutil.which("braid-opt")).parents[1] / "lib/libbraid_passes.so"


def pipeline(*passes):
    return f"--pass-pipeline=builtin.module({','.join(passes)})"


def layers(count, weights):
    """A model whose layers differ only in their weights, which are constants or arguments."""
    kind, lines = "tensor<8x8xf32>", ["%zero = arith.constant 0.0 : f32"]
    arguments = [f"%x0: {kind}"]
    for i in range(1, count + 1):
        if weights == "arguments":
            arguments.append(f"%w{i}: {kind}")
        else:
            lines.append(f"%w{i} = arith.constant dense<{i}.0> : {kind}")
        lines += [f"%e{i} = tensor.empty() : {kind}",
                  f"%z{i} = linalg.fill ins(%zero : f32) outs(%e{i} : {kind}) -> {kind}",
                  f"%y{i}_0 = linalg.matmul ins(%x{i - 1}, %w{i} : {kind}, {kind}) "
                  f"outs(%z{i} : {kind}) -> {kind}",
                  *(f"%y{i}_{j + 1} = math.tanh %y{i}_{j} : {kind}" for j in range(12)),
                  f"%x{i} = arith.addf %y{i}_12, %x{i - 1} : {kind}"]
    body = "\n".join(lines)
    return f"func.func @model({', '.join(arguments)}) -> {kind} {{\n{body}\n" \
           f"return %x{count} : {kind}\n}}"


class Outline(Case):
    def run_program(self, source, *passes):
        return self.link_and_run(self.emit(source, pipeline(*passes, LOWER)))

    def check_seeds(self, make, *later):
        first = int(os.environ.get("BRAID_FIRST_SEED", 0))
        for seed in range(first, first + int(os.environ.get("BRAID_SEEDS", 6))):
            with self.subTest(seed=seed):
                source = self.put("giant.mlir", make(seed).text)
                outline = f"braid-outline{{size={random.Random(seed).choice([30, 80, 200])}}}"
                outlined = self.output("braid-opt", source, pipeline(outline), "-j1")
                self.assertIn("no_inline", outlined)
                self.assertEqual(outlined, self.output("braid-opt", source, pipeline(outline),
                                                       "-j5", f"--sched-seed={seed}"))
                self.assertEqual(self.run_program(source, outline, *later),
                                 self.run_program(source, *later))

    def test_random_programs_on_buffers(self):
        self.check_seeds(OnBuffers)

    def test_random_programs_on_tensors(self):
        self.check_seeds(OnTensors, "canonicalize", "cse", BUFFERIZE)

    def test_buffers_can_be_deallocated_afterwards(self):
        source = self.put("giant.mlir", OnTensors(1).text.replace("memref.dealloc %b", "// "))
        self.assertEqual(self.run_program(source, BUFFERIZE, "braid-outline{size=60}",
                                          "buffer-deallocation-pipeline",
                                          "convert-bufferization-to-memref"),
                         self.run_program(source, BUFFERIZE))

    def outlined(self, count, weights):
        text = self.output("braid-opt", pipeline(BUFFERIZE, "braid-outline"),
                           input=layers(count, weights))
        return text, text.count("func.func"), re.search(r"@model\(.*?\n  }", text, re.DOTALL)[0]

    def test_more_layers_make_no_more_functions(self):
        for weights in "constants", "arguments":
            _, few, _ = self.outlined(40, weights)
            _, many, rest = self.outlined(160, weights)
            self.assertLessEqual(many, few + 3)
            self.assertLess(rest.count("call @"), 160 / 2)
            self.assertNotIn("linalg", rest)

    def test_the_object_has_only_the_model_and_keeps_its_pieces(self):
        source = self.put("model.mlir", layers(40, "constants"))
        self.emit(source, pipeline(BUFFERIZE, "braid-outline", LOWER))
        self.assertEqual(self.exports("own.o"), "model\n")
        self.assertIn(" t model_matmul_", self.output("llvm-nm", "own.o"))

    def test_mlir_opt_gives_the_same_with_the_plugin(self):
        text, _, _ = self.outlined(40, "constants")
        self.assertEqual(text, self.output("mlir-opt", f"--load-pass-plugin={PLUGIN}",
                                           pipeline(BUFFERIZE, "braid-outline"),
                                           input=layers(40, "constants")))

    def advice(self, *passes):
        self.emit(self.put("model.mlir", layers(4, "constants")), pipeline(*passes, LOWER),
                  "--trace=trace.json")
        return " ".join(self.output("braid-prof", "report", "trace.json").split())

    def test_the_report_says_where_to_outline(self):
        self.assertRegex(self.advice(BUFFERIZE),
                         r"One function, @model, holds .* Put braid-outline "
                         r"in the module's pipeline, before 'convert-linalg-to-loops'")
        self.assertNotIn("One function", self.advice(BUFFERIZE, "braid-outline"))
