"""An unchanged compiler behaves the same on Braid, through either door."""

import os
import shutil
import signal
import sys

from support import COMPILER, PROGRAMS, ROOT, Case

FLAGS = ["-j3", "--sched-seed=5", "--trace=trace.json"]
LOAD_AND_COMPILE = """
import ctypes, sys
for path in sys.argv[1:]:
    words = (ctypes.c_char_p * 3)(b"", b"compile", b"nest")
    assert ctypes.CDLL(path).compiler_main(3, words) == 0
"""


class Doors(Case):
    def each_door(self, *steps):
        """Yields the outcome through each door, after which the trace is that run's."""
        for program in "compiler-attached", "compiler-static-attached":
            yield self.outcome(PROGRAMS / program, *steps, BRAID_FLAGS=" ".join(FLAGS))
            (self.folder / "trace.json").unlink(missing_ok=True)
        yield self.outcome("braid-exec", *FLAGS, COMPILER, *steps)

    def assert_as_before(self, *steps, status=0):
        expected = self.outcome(COMPILER, "no-threads", *steps)
        self.assertEqual(expected[0], status)
        for outcome in self.each_door(*steps):
            self.assertEqual(outcome, expected)
            self.assert_ran_on_braid(times=3)
        return expected

    def test_output_diagnostics_and_instrumentation_are_the_programs(self):
        _, output, errors = self.assert_as_before("compile", "compile")
        self.assertIn("80 passes ran", output)
        self.assertEqual(errors.count("seen"), 80)

    def test_it_has_braids_workers_and_uniquer(self):
        for _ in self.each_door("compile"):
            facts = self.trace()["otherData"]
            self.assertEqual((facts["workers"], facts["uniquer"], facts["file"]),
                             (3, "braid", "source.mlir"))

    def test_a_context_without_threads_stays_on_one_and_is_traced(self):
        for _ in self.each_door("no-threads", "compile"):
            self.assert_ran_on_braid()
            self.assertEqual({span["tid"] for span in self.spans("pass")}, {0})

    def test_a_pass_may_run_a_manager_of_its_own(self):
        self.assert_as_before("nest")
        self.assert_ran_on_braid("cse")

    def test_two_threads_may_run_managers_on_one_context(self):
        expected = self.outcome(COMPILER, "threads")
        for outcome in self.each_door("threads"):
            self.assertEqual(outcome, expected)

    def test_a_child_may_run_passes_after_its_parent_has(self):
        self.assert_as_before("compile", "fork", "compile")

    def test_signal_handlers_are_the_programs(self):
        self.assertNotIn("handles 11", self.assert_as_before("compile", "show-handlers")[1])

    def test_a_fatal_error_follows_the_diagnostics_of_a_serial_run(self):
        errors = self.assert_as_before("give-up", status=1)[2]
        self.assertRegex(errors, r"^(.*seen\n){3}.*not yet implemented\nLLVM ERROR: aborting\n$")

    def test_a_crash_keeps_the_diagnostic_and_the_trace_if_llvm_handles_it(self):
        for status, _, errors in self.each_door("llvms-handlers", "compile", "crash"):
            self.assertEqual(status, -signal.SIGSEGV)
            self.assertIn("about to crash", errors)
            self.assert_ran_on_braid()

    def test_a_wrong_flag_in_the_variable_is_an_error(self):
        for flags, complaint in ("--trace x", "'--trace' is not a flag"), ("-j0", "-j"), \
                                ("'--pin=cores", "quote"):
            status, output, errors = self.outcome(PROGRAMS / "compiler-attached", "compile",
                                                  BRAID_FLAGS=flags)
            self.assertEqual((status, output), (1, ""))
            self.assertRegex(errors, f"^compiler-attached: error: BRAID_FLAGS: .*{complaint}")

    def test_a_linked_program_joins_a_session(self):
        for program in "compiler-attached", "compiler-static-attached":
            status, _, errors = self.outcome("braid-exec", *FLAGS, PROGRAMS / program, "nest")
            self.assertEqual((status, errors), (0, ""))
            self.assert_ran_on_braid("cse")
            self.assertEqual({span["pid"] for span in self.spans("pass")}, {0})


class OtherMlirs(Case):
    def assert_unchanged_but_for(self, line, *command, **variables):
        expected = self.outcome(*command, **variables)
        status, output, errors = self.outcome("braid-exec", *command, **variables)
        self.assertEqual((status, output), (0, expected[1]))
        self.assertTrue(errors.startswith(expected[2]), errors)
        self.assertRegex(errors[len(expected[2]):], f"^braid-exec: warning: .*{line}.*\n$")

    def test_a_static_mlir_is_explained_once(self):
        program = PROGRAMS / "compiler-static"
        self.assert_unchanged_but_for("compiler-static' ran without Braid.*Braid::attach",
                                      "sh", "-c", f"'{program}' compile; '{program}' nest")

    def test_another_build_of_the_library_is_left_alone(self):
        original = next(line.split()[2] for line in self.outcome("ldd", COMPILER)[1].splitlines()
                        if "libMLIR" in line)
        build_id = bytes.fromhex(self.outcome("readelf", "--notes", original)[1].split()[-1])
        with open(shutil.copy(original, self.folder), "r+b") as copy:
            copy.seek(copy.read(1 << 16).index(build_id))
            copy.write(bytes(len(build_id)))
        self.assert_unchanged_but_for("libMLIR.*not the build of MLIR", COMPILER, "compile",
                                      LD_LIBRARY_PATH=str(self.folder))

    def test_mlir_may_be_loaded_late_and_beside_another(self):
        ours, other = PROGRAMS / "compiler_library.so", PROGRAMS / "other_mlir.so"
        for libraries in [ours], [ours, other, ours], [other, ours, other]:
            with self.subTest(libraries):
                command = [sys.executable, "-c", LOAD_AND_COMPILE, *libraries]
                status, output, errors = self.outcome("braid-exec", *FLAGS, *command)
                self.assertEqual((status, output), self.outcome(*command)[:2])
                self.assertEqual("other_mlir.so' ran without Braid" in errors, other in libraries)
                self.assertEqual(len(self.spans("pass")), 200 * libraries.count(ours))

    def test_a_program_that_has_braid_is_left_to_it(self):
        (self.folder / "in.mlir").write_text("func.func @f() { return }")
        for program in "braid-opt", PROGRAMS / "my-opt":
            self.assertEqual(self.outcome("braid-exec", program, "--cse", "in.mlir"),
                             self.outcome(program, "--cse", "in.mlir"))


class RealCompilers(Case):
    def assert_as_before(self, *command, serial=(), status=0):
        expected = self.outcome(*command, *serial)
        self.assertEqual(expected[0], status, expected[2])
        self.assertEqual(self.outcome("braid-exec", *FLAGS, "--auto-split=always", *command),
                         expected)

    def test_mlir_opt_keeps_its_dumps_and_reproducers(self):
        (self.folder / "in.mlir").write_text(self.outcome("braid-generate", "--functions=12")[1])
        command = ["mlir-opt", "in.mlir", "--pass-pipeline=builtin.module(cse,func.func(cse))"]
        self.assert_as_before(*command)
        self.assert_ran_on_braid("cse", 13)
        self.assert_as_before(*command, "--mlir-print-ir-after-all",
                              serial=["--mlir-disable-threading"])
        self.assertRegex(self.outcome("braid-exec", *command, "--mlir-timing")[2],
                         r"(?s)CSE.*'func.func' Pipeline.*CSE")
        failing = ["mlir-opt", "in.mlir", "--transform-interpreter",
                   "--mlir-pass-pipeline-crash-reproducer=again.mlir"]
        expected = self.outcome(*failing), (self.folder / "again.mlir").read_text()
        os.remove(self.folder / "again.mlir")
        self.assertEqual((self.outcome("braid-exec", *failing),
                          (self.folder / "again.mlir").read_text()), expected)

    def test_flang_writes_the_same_assembly(self):
        if not shutil.which("flang"):
            self.skipTest("needs Flang")
        samples = ROOT / "tests/differential/samples/fir"
        for source, flags in ((ROOT / "docs/examples/heat.f90", ["-O2", "-g", "-fopenmp"]),
                              (samples / "derived.f90", ["-O3", "-g"]),
                              (samples / "arrays.f90", ["-O0"])):
            with self.subTest(source.name):
                self.assert_as_before("flang", *flags, "-S", "-o-", source)
                self.assert_ran_on_braid("fir-to-llvm-ir", 1)
                self.assertEqual({span["name"] for span in self.spans("phase")} - {"plan"},
                                 {f"{at} MLIR's passes" for at in ("before", "between", "after")})
        (self.folder / "wrong.f90").write_text("print *, 1 + .true.\nend\n")
        self.assertEqual(self.outcome("braid-exec", "flang", "-c", "wrong.f90"),
                         self.outcome("flang", "-c", "wrong.f90"))
