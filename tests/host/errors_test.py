"""Bad input gets one clear message, whatever the schedule, and leaves the old output."""

import os
import pty
import subprocess
from pathlib import Path

from support import MANY, Case


def functions(*bodies):
    return "".join(f"llvm.func @f{i}(%x: i32) {{\n{body}\nllvm.return\n}}\n"
                   for i, body in enumerate(bodies))


class Errors(Case):
    def assert_refused(self, source, pattern, *flags):
        self.put("out.o", "old")
        outcomes = {(done.returncode, done.stderr) for done in (
            self.outcome("braid-opt", self.put("in.mlir", source), "--emit-object", MANY, *flags,
                         *schedule, "-o", "out.o")
            for schedule in (["-j1"], ["-j4", "--sched-seed=1"], ["-j4", "--sched-seed=2"]))}
        self.assertEqual(len(outcomes), 1, outcomes)
        status, errors = outcomes.pop()
        self.assertEqual((status, self.read("out.o")), (1, b"old"))
        self.assertRegex(errors, pattern)
        return errors

    def test_an_op_that_is_not_lowered(self):
        add = "%y = arith.addi %x, %x : i32"
        errors = self.assert_refused(
            functions("", add, "", add),
            r"^in.mlir:6:6: error: .*LLVMTranslationDialectInterface.*addi")
        self.assertNotIn("in.mlir:14", errors)
        self.assert_refused("func.func @f() { return }", r"^in.mlir:1:1: error: .*func.func")

    def test_bad_inline_assembly(self):
        bad = 'llvm.inline_asm has_side_effects "no_such_{}", "" : () -> ()'
        errors = self.assert_refused(
            functions("", bad.format("first"), bad.format("second")),
            r"^in.mlir:5:1: error: cannot compile @f1: .*(\n.*)*no_such_first")
        self.assertNotIn("second", errors)

    def test_a_fatal_error_of_llvm(self):
        foreign = '%y = llvm.call_intrinsic "llvm.amdgcn.workitem.id.x"() : () -> i32\n' \
                  '%p = llvm.mlir.zero : !llvm.ptr\nllvm.store volatile %y, %p : i32, !llvm.ptr'
        self.assert_refused(functions("", foreign, foreign), r"error: cannot compile @f1: ", "-O0")

    def test_a_crash_in_one_part(self):
        done = self.outcome(Path(os.environ["BRAID_TEST_PLUGINS"]) / "crash-in-part",
                            functions("", "", ""))
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertRegex(done.stderr, r"^[^\n]*error: cannot compile the module: .*SIGSEGV\n$")

    def test_a_wrong_target(self):
        for flag, pattern in (("--mcpu=pentium9", "knows no CPU 'pentium9'"),
                              ("--mattr=+warp-drive", "knows no feature 'warp-drive'"),
                              ("--mattr=avx", "must begin with"),
                              ("--mtriple=nonsense", "no back end for 'nonsense"),
                              ("-O9", "-O"), ("--object-parts=0", "object-parts"),
                              ("--emit-bytecode", "contradict"),
                              ("--split-input-file", "one object")):
            self.assert_refused(functions(""), pattern, flag)

    def test_its_flags_need_it(self):
        self.assertIn("need --emit-object", self.outcome("braid-opt", "-O2", input="").stderr)

    def test_no_object_goes_to_a_terminal(self):
        controller, terminal = pty.openpty()
        with os.fdopen(controller), os.fdopen(terminal):
            for output in [], ["-o", os.ttyname(terminal)]:
                done = subprocess.run(["braid-opt", "--emit-object", *output], input="", text=True,
                                      stdout=terminal, stderr=subprocess.PIPE)
                self.assertEqual(done.returncode, 1)
                self.assertIn("not written to a terminal", done.stderr)

    def test_a_temporary_folder_that_cannot_be_made(self):
        done = self.outcome("braid-opt", self.put("in.mlir", functions("", "")), "--emit-object",
                            MANY, "-o", "out.o", env={**os.environ, "TMPDIR": "/no/such/folder"})
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot join the parts of the object: cannot make a directory", done.stderr)
