"""What the archive runs, on the programs of the build tree. Those must be on PATH."""

import contextlib
import csv
import io
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from bundle import gpu, scaling, stress
from bundle.__main__ import main
from sweep.plan import usable_cpus

BIN = Path(shutil.which("braid-opt")).parent
RUN_TESTS = Path(__file__).resolve().parent.parent / "lit" / "run"
SMALL = {"small": ("--functions=20 --ops=10", "cse")}


class BundleTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.results = self.root / "the results"
        for name in ("bin", "gpu", "inputs"):
            (self.root / name).mkdir()
        for name in ("braid-opt", "braid-prof", "braid-generate"):
            (self.root / "bin" / name).symlink_to(BIN / name)
        (self.root / "gpu" / "probe").symlink_to(BIN.parent / "bench" / "braid-gpu-probe")
        self.enterContext(mock.patch.dict(os.environ, BRAID_CUDA_DRIVER="/nowhere",
                                          BRAID_HIP_DRIVER="/nowhere"))

    def run_bundle(self, *flags, status=0):
        words = ["run", str(self.root), f"--output={self.results}", *flags]
        with mock.patch("sys.argv", words), contextlib.redirect_stdout(io.StringIO()) as output:
            self.assertEqual(main(), status, output.getvalue())
        return {row["name"]: (row["outcome"], row["detail"]) for row in self.read("checks.csv")}

    def read(self, name):
        with (self.results / name).open(newline="") as file:
            return list(csv.DictReader(file))

    def wrap_driver(self, script):
        driver = self.root / "bin" / "braid-opt"
        driver.unlink()
        driver.write_text(f'#!/bin/sh\n{script}\nexec "{BIN}/braid-opt" "$@"\n')
        driver.chmod(0o755)

    def build(self, name, source):
        subprocess.run(["braid-run", "-", "--chip=sm_70", "--format=isa",
                        f"--emit-exe={self.root}/gpu/{name}.isa.sm_70"], input=source, check=True)

    def test_a_missing_gpu_is_no_pass(self):
        (self.root / "gpu" / "any.isa.sm_70").touch()
        checks = self.run_bundle("--only=gpu")
        self.assertEqual({name: outcome for name, (outcome, _) in checks.items()},
                         {"cuda": "skipped", "rocm": "skipped"})
        self.assertIn("no CUDA driver", checks["cuda"][1])
        self.assertIn("0 passed, 0 failed, 2 skipped", (self.results / "summary.txt").read_text())

    def test_only_right_numbers_pass(self):
        source = (RUN_TESTS / "programs" / "vector_add.mlir").read_bytes()
        self.build("mocked", source)
        self.build("on_cpu", subprocess.check_output(
            ["python3", RUN_TESTS / "Inputs" / "on_cpu.py"], input=source))
        os.environ.update(BRAID_CUDA_DRIVER=os.environ["BRAID_MOCK_DRIVER"], MOCK_CHIP="sm_86")
        checks = self.run_bundle("--only=gpu", status=1)
        self.assertEqual(checks["on_cpu as isa on sm_86"], ("passed", "built for sm_70"))
        self.assertRegex(" ".join(checks["mocked as isa on sm_86"]), r"failed \d+ of its numbers")
        self.assertRegex(" ".join(checks["on_cpu as bin on sm_86"]), "skipped .* without ptxas")

    def test_the_build_that_suits_the_device_is_chosen(self):
        folder = self.root / "gpu"
        (folder / "cuda-release").write_text("13\n")
        for name in ("bin.sm_75", "bin.sm_80", "bin.sm_100", "fatbin.sm_80", "fatbin.sm_100",
                     "bin.gfx90a"):
            (folder / f"p.{name}").touch()
        for form, vendor, chip, release, expected in (
                ("bin", "cuda", "sm_89", 13, "p.bin.sm_80"),
                ("bin", "cuda", "sm_90", 13, "no build"),
                ("fatbin", "cuda", "sm_90", 13, "p.fatbin.sm_80"),
                ("fatbin", "cuda", "sm_120", 13, "p.fatbin.sm_100"),
                ("bin", "cuda", "sm_80", 12, "the driver is for 12"),
                ("bin", "rocm", "gfx90a", 0, "p.bin.gfx90a"),
                ("bin", "rocm", "gfx942", 0, "no build")):
            self.assertIn(expected, str(gpu.choose(folder, "p", form,
                                                   gpu.Device(vendor, chip, release, []))))

    @unittest.skipIf(usable_cpus() == 1, "needs two cores")
    def test_every_case_of_the_stress_run_passes(self):
        checks = self.run_bundle("--only=stress", "--seconds=1")
        self.assertEqual([checks[case.name][0] for case in stress.CASES], ["passed"] * len(checks))

    @unittest.skipIf(usable_cpus() == 1, "needs two cores")
    def test_the_stress_run_notices_a_difference(self):
        self.wrap_driver('case "$*" in *--sched=static*) echo extra ;; esac')
        (outcome, detail), = self.run_bundle("--only=stress", status=1).values()
        self.assertEqual(outcome, "failed")
        self.assertRegex(detail, "differs from a serial run: .*--sched=static --sched-seed=1")
        self.assertIn("extra", (self.results / "stress-failure" / "actual.mlir").read_text())

    @unittest.skipIf(usable_cpus() == 1, "needs two cores")
    def test_the_stress_run_ends_a_hang(self):
        self.wrap_driver("exec sleep 1000")
        with mock.patch.object(stress, "TRIAL_LIMIT_S", 1):
            (outcome, detail), = self.run_bundle("--only=stress", status=1).values()
        self.assertEqual((outcome, "did not end" in detail), ("failed", True))

    def test_every_measured_point_has_a_prediction(self):
        with mock.patch.object(scaling, "GENERATED", SMALL):
            checks = self.run_bundle("--only=scaling", "--rounds=2")
        self.assertEqual(checks, {"all": ("passed", "2 rounds, with equal outputs")})
        measured = [row for row in self.read("sweep.csv") if row["kind"] == "measured"]
        points = self.read("predictions.csv")
        self.assertEqual(sorted(row["wall_s"] for row in measured),
                         sorted(point["measured_s"] for point in points))
        self.assertEqual({point["setting"]: point["simulated_as"] for point in points}, {
            "steal": "steal", "fifo": "fifo", "static": "static", "locality": "locality",
            "steal mutex": "steal", "steal locked-uniquer": "steal", "MLIR's pass manager": "fifo"})
        self.assertEqual(max(int(point["workers"]) for point in points), usable_cpus())
        self.assertIn('"policy":"steal"', (self.results / "trace-small.json").read_text())

    def test_earlier_results_are_never_overwritten(self):
        self.run_bundle("--only=gpu")
        before = (self.results / "checks.csv").read_text()
        with contextlib.redirect_stderr(io.StringIO()) as errors:
            self.run_bundle("--only=stress", status=1)
        self.assertIn("exists", errors.getvalue())
        self.assertEqual((self.results / "checks.csv").read_text(), before)


if __name__ == "__main__":
    unittest.main()
