"""The ops that a trace counts before and after each pass, against the IR that braid-opt prints."""

import re

import validator
from support import Case, span, trace

BODY = """
  %zero = arith.constant 0 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.muli %a, %a : i32
  %c = arith.muli %a, %a : i32
  %d = scf.if %p -> i32 {
    %e = arith.subi %b, %c : i32
    scf.yield %e : i32
  } else {
    %m = memref.alloc() : memref<i32>
    %e = memref.load %m[] : memref<i32>
    scf.yield %e : i32
  }
  return %d : i32
"""
FUNCTIONS = 12
SOURCE = "".join(f"func.func @f{i}(%x: i32, %p: i1) -> i32 {{{BODY}}}\n" for i in range(FUNCTIONS))
SCHEDULES = [["-j1"], ["-j4", "--sched-seed=1"], ["-j2", "--verify-each=false"]]


class OpsTest(Case):
    def run_passes(self, passes, *flags):
        return self.run_tool("braid-opt", f"--pass-pipeline=builtin.module({','.join(passes)})",
                             *flags, stdin=SOURCE).stdout

    def ops_after(self, passes):
        text = self.run_passes(passes, "--mlir-print-op-generic", "--auto-split=false")
        return len(re.findall(r'"\w+\.[\w.]+"\(', text))

    def counted(self, passes, *flags):
        """Returns the report's counts for each pass, and the trace's spans of passes."""
        self.run_passes(passes, "--trace=trace.json", *flags)
        rows = self.prof("report", "trace.json", "--top=0")["passes"]
        return ({row["pass"]: (row["ops_before"], row["ops_after"])
                 for row in rows if "ops_before" in row},
                validator.spans(validator.load(self.folder / "trace.json"), "pass"))

    def test_whole_split_and_fused_passes_count_the_module(self):
        passes = ["cse", "canonicalize", "convert-scf-to-cf", "finalize-memref-to-llvm", "sccp"]
        sizes = [self.ops_after(passes[:count]) for count in range(len(passes) + 1)]
        self.assertEqual(len(set(sizes[:5])), 5)
        for schedule in SCHEDULES:
            for splitting, runs in (("false", 5), ("always", 3 * FUNCTIONS + 2)):
                with self.subTest(schedule=schedule, splitting=splitting):
                    counts, spans = self.counted(passes, f"--auto-split={splitting}", *schedule)
                    self.assertEqual(counts, dict(zip(passes, zip(sizes, sizes[1:]))))
                    self.assertEqual(len(spans), runs)

    def test_a_stage_changes_what_the_next_pass_finds(self):
        passes = ["symbol-dce", "func.func(cse)", "func.func(canonicalize)", "sccp"]
        sizes = [self.ops_after(passes[:count]) for count in range(len(passes) + 1)]
        for schedule in SCHEDULES:
            self.assertEqual(self.counted(passes, *schedule)[0],
                             {"symbol-dce": (sizes[0], sizes[1]), "sccp": (sizes[3], sizes[4]),
                              "cse": (sizes[1] - 1, sizes[2] - 1),
                              "canonicalize": (sizes[2] - 1, sizes[3] - 1)})

    def test_a_count_that_the_verifier_made_serves_only_until_the_op_changes(self):
        passes = ["symbol-dce", "func.func(cse)", "convert-scf-to-cf", "func.func(canonicalize)",
                  "strip-debuginfo", "func.func(sccp)", "symbol-privatize"]
        sizes = [self.ops_after(passes[:count]) for count in range(len(passes) + 1)]
        expected = {}
        for text, before, after in zip(passes, sizes, sizes[1:]):
            name = text.removeprefix("func.func(").rstrip(")")
            expected[name] = (before, after) if name == text else (before - 1, after - 1)
        for schedule in SCHEDULES:
            self.assertEqual(self.counted(passes, *schedule)[0], expected)

    def test_a_dynamic_pipeline_and_its_starter_both_count(self):
        before, after = self.ops_after([]), self.ops_after(["cse"])
        for schedule in SCHEDULES:
            counts, _ = self.counted(["braid-dynamic{on=children dynamic-pipeline=cse}"], *schedule)
            self.assertEqual(counts, {"braid-dynamic": (before, after),
                                      "cse": (before - 1, after - 1)})

    def test_the_report_shows_counts_and_memory_only_if_the_trace_has_them(self):
        samples = [{"ph": "C", "name": name, "ts": time, "args": {"value": mib << 20}}
                   for name, time, mib in (("allocated bytes", 1, 3), ("allocated bytes", 2, 5),
                                           ("ready tasks", 3, 9), ("allocated bytes", 4, 4))]
        path = self.save(trace(span("pass", "cse", 0, 5, ops_before=30, ops_after=20),
                               span("pass", "cse", 5, 5, ops_before=4, ops_after=5), *samples))
        self.assertEqual(self.prof("report", path)["peak_allocated_bytes"], 5 << 20)
        self.assertRegex(self.run_tool("braid-prof", "report", path).stdout,
                         r"(?s)memory +5\.0 MiB.*cse \(2 runs\): 34 -> 25 ops\n")
        path = self.save(trace(span("pass", "cse", 0, 5)))
        self.assertNotIn("peak_allocated_bytes", self.prof("report", path))
        self.assertNotRegex(self.run_tool("braid-prof", "report", path).stdout, "MiB| ops")
