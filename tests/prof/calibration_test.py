"""The calibration in a trace, and what a prediction makes of it."""

import os

import validator
from support import TREE, Case, loop, span, task, trace

HALF_SPEED = {"calibrated_cores": 2, "slowdowns": "2000"}


class CalibrationTest(Case):
    def wall_ms(self, content, workers):
        return 1000 * self.prof("simulate", self.save(content), f"-j{workers}")["wall_s"]

    def test_a_run_stores_what_it_measured(self):
        self.run_tool("braid-opt", TREE, "--trace=trace.json", "--calibrate")
        facts = validator.load(self.folder / "trace.json")["otherData"]
        self.assertEqual(facts["calibrated_cores"], facts["cpus"])
        self.assertGreater(facts["spawn_ns"], 0)
        self.assertEqual(len(facts["slowdowns"].split()), (facts["cpus"] - 1).bit_length())
        within = self.prof("simulate", "trace.json", f"-j{facts['cpus']}")
        self.assertIn(f"a spawn takes {facts['spawn_ns']} ns", within["caveat"])
        self.assertFalse(within["extrapolated"])
        self.assertTrue(self.prof("simulate", "trace.json", "-j1024")["extrapolated"])

    def test_a_run_that_made_an_object_can_be_calibrated(self):
        (self.folder / "in.mlir").write_text("llvm.func @f() { llvm.return }")
        self.run_tool("braid-opt", "in.mlir", "--emit-object", "--mtriple=aarch64-linux-gnu",
                      "-o", "out.o", "--trace=trace.json", "--calibrate")
        facts = validator.load(self.folder / "trace.json")["otherData"]
        self.assertEqual(len(facts["slowdowns"].split()), (facts["cpus"] - 1).bit_length())

    def test_one_core_can_be_calibrated(self):
        self.run_tool("taskset", "-c", min(os.sched_getaffinity(0)), "braid-opt", TREE,
                      "--trace=trace.json", "--calibrate")
        self.assertEqual(self.prof("simulate", "trace.json", "-j2")["calibrated_cores"], 1)

    def test_it_needs_a_trace(self):
        self.assertIn("needs --trace", self.run_tool("braid-opt", "--calibrate", status=1).stderr)

    def test_without_one_the_prediction_says_so(self):
        path = self.save(trace(*loop(1, 0, [10, 10])))
        self.assertIn("--calibrate", self.prof("simulate", path, "-j2")["caveat"])

    def test_work_slows_only_while_cores_run_together(self):
        serial = trace(*loop(1, 0, [30, 10]), **HALF_SPEED)
        self.assertAlmostEqual(self.wall_ms(serial, 1), 40, places=3)
        self.assertAlmostEqual(self.wall_ms(serial, 2), 2 * 10 + 20, places=3)

    def test_a_wait_for_a_tool_slows_others_but_not_itself(self):
        job = span("gpu.stage", "assemble", 0.001, 29.999) | {"tdur": 1}
        serial = trace(*loop(1, 0, [30, 20]), job, **HALF_SPEED)
        self.assertAlmostEqual(self.wall_ms(serial, 2), 30 + 5, places=1)
        serial = trace(*loop(1, 0, [30, 20]), job | {"tdur": job["dur"]}, **HALF_SPEED)
        self.assertAlmostEqual(self.wall_ms(serial, 2), 2 * 20 + 10, places=1)

    def test_another_trace_can_lend_its_calibration(self):
        plain = self.save(trace(*loop(1, 0, [30, 10])), "plain.json")
        lender = self.save(trace(*loop(1, 0, [1]), **HALF_SPEED), "lender.json")
        predicted = self.prof("simulate", plain, "-j2", f"--calibration={lender}")
        self.assertAlmostEqual(1000 * predicted["wall_s"], 2 * 10 + 20, places=3)
        self.assertIn("has no calibration", self.run_tool(
            "braid-prof", "simulate", lender, f"--calibration={plain}", status=1).stderr)

    def test_the_slowdown_of_the_traced_run_is_taken_out(self):
        parallel = trace(*task(2, 1, "a", 0.001, 40), *task(3, 1, "b", 0.001, 20, tid=1),
                         span("join", "join", 0, 40.002, group=1), workers=2, **HALF_SPEED)
        self.assertAlmostEqual(self.wall_ms(parallel, 1), 30 + 10, places=1)
        self.assertAlmostEqual(self.wall_ms(parallel, 2), 40, places=1)
