"""The flags that choose the target, and the trace of a compile."""

import json
import platform
import unittest

from support import MANY, Case

SOURCE = """int shared[4096];
void scale(int *restrict a, int *restrict b) { for (int i = 0; i < 4096; i++) a[i] *= b[i]; }
int *address(void) { return shared; }
"""
ON_X86 = unittest.skipUnless(platform.machine() == "x86_64", "it reads x86 code")


class Flags(Case):
    def code(self, *flags, source_flags=()):
        source = self.import_source(self.put("in.c", SOURCE), *source_flags)
        return self.output("llvm-objdump", "-dr", self.emit(source, MANY, *flags))

    @ON_X86
    def test_the_cpu_and_its_features_override_each_functions_own(self):
        self.assertNotIn("ymm", self.code())
        self.assertIn("ymm", self.code("--mcpu=haswell"))
        self.assertIn("ymm", self.code("--mattr=+avx2"))
        self.assertNotIn("ymm", self.code("--mcpu=haswell", "--mattr=-avx"))
        self.assertIn("scale", self.code("--mcpu=native"))

    @ON_X86
    def test_the_relocation_model(self):
        self.assertIn("GOTPCREL", self.code())
        self.assertIn("R_X86_64_32", self.code("--relocation-model=static",
                                               source_flags=["-fno-PIC"]))

    def test_the_modules_triple_is_the_default(self):
        self.assertIn("littleaarch64", self.code(source_flags=["--target=aarch64-linux-gnu"]))

    def test_other_triples_and_formats(self):
        source = self.put("in.mlir", "llvm.func @f() {llvm.return} llvm.func @g() {llvm.return}")
        for triple, kind in (("riscv64-linux-gnu", "littleriscv"), ("i686-linux-gnu", "elf32-i386"),
                             ("arm64-apple-macosx", "mach-o"), ("x86_64-pc-windows-msvc", "coff")):
            own = self.emit(source, MANY, f"--mtriple={triple}")
            self.assertIn(kind, self.output("llvm-objdump", "-d", own))

    def test_an_empty_module_gives_an_empty_object(self):
        self.assertEqual(self.exports(self.emit(self.put("in.mlir", ""), MANY)), "")

    def test_the_trace_has_each_step_and_says_which_function_is_slow(self):
        self.code("-j2", "--trace=trace.json")
        spans = [event for event in json.loads(self.read("trace.json"))["traceEvents"]
                 if event.get("cat") == "llvm"]
        self.assertLessEqual({"partition", "translate", "optimize", "generate", "join"},
                             {span["name"] for span in spans})
        self.assertLessEqual({"LoopVectorizePass", "CodeGen"}, {
            span["name"] for span in spans if span.get("args", {}).get("symbol") == "scale"})
        report = json.loads(self.output("braid-prof", "report", "trace.json", "--json", "--top=0"))
        self.assertIn("scale", json.dumps(report["functions"]))
        self.assertIn("CodeGen", json.dumps(report["passes"]))
        self.output("braid-prof", "simulate", "trace.json", "-j8")
        self.code("--replay=trace.json")
