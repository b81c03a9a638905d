"""Traces of several processes: how braid-exec makes one, and what braid-prof says of it."""

import json
import shutil
import sys
import unittest

import validator
from support import TREE, Case, compile_of, loop, span, trace

BUILD = trace(*compile_of(1, "src/a.f90", 0, 12, [4, 6], 8),
              *compile_of(2, "src/b.f90", 20, 25, [10, 30, 20], 15),
              *compile_of(3, "lib/a.f90", 40, 11, [14, 16], 9, failed=1), version=2)
CSE = "--pass-pipeline=builtin.module(func.func(cse))"


def rows(table, key):
    return {row[key]: round(1000 * row["time_s"]) for row in table if row["time_s"] > 1e-4}


class RankingTest(Case):
    def test_compiles_are_ranked_and_their_passes_added_up(self):
        report = self.prof("report", self.save(BUILD))
        self.assertEqual([report[key] for key in ("wall_s", "compiles_s", "outside_s")],
                         [0.12, 0.18, 0.08])
        self.assertEqual([[row[key] for key in ("number", "file", "start_s", "wall_s", "outside_s")]
                          for row in report["compiles"]],
                         [[1, "src/b.f90", 0.02, 0.1, 0.04], [2, "lib/a.f90", 0.04, 0.05, 0.02],
                          [3, "src/a.f90", 0, 0.03, 0.02]])
        self.assertEqual(rows(report["passes"], "pass"),
                         {"cse": 100, "before MLIR's passes": 48, "after MLIR's passes": 32})
        self.assertEqual(rows(report["compiles"][0]["functions"], "function"),
                         {"y": 30, "z": 20, "x": 10})
        text = self.run_tool("braid-prof", "report", self.save(BUILD), "--top=2").stdout
        self.assertRegex(text, r"1 +100 ms +60.0%  fc src/b.f90\n"
                               r" +2 +50.0 ms +60.0%  fc lib/a.f90 \(failed\)\n"
                               r" +30.0 ms +33.3%  \.\.\. and 1 more")

    def test_events_may_come_in_any_order_after_the_first(self):
        first, *rest = BUILD["traceEvents"]
        mixed = {"traceEvents": [first, *sorted(rest, key=lambda event: event["name"])]}
        path = self.save(json.dumps(mixed, sort_keys=True).encode(), "mixed.json")
        self.assertEqual(self.prof("report", path), self.prof("report", self.save(BUILD)))
        late = self.save({"traceEvents": [*rest, first]})
        self.assertIn("first event must be",
                      self.run_tool("braid-prof", "report", late, status=1).stderr)

    def test_a_chosen_compile_is_like_a_trace_of_its_own(self):
        alone = self.save(trace(*compile_of(0, "src/b.f90", 0, 25, [10, 30, 20], 15)), "one.json")
        for choice in ("1", "src/b.f90", "b.f90"):
            for command in ("report", "simulate"):
                self.assertEqual(self.prof(command, self.save(BUILD), f"--compile={choice}"),
                                 self.prof(command, alone))
        self.assertEqual(self.prof("diff", self.save(BUILD), alone, "--compile=1")["passes"], [])

    def test_diff_finds_the_same_file_at_another_rank(self):
        after = trace(*compile_of(1, "src/b.f90", 0, 20, [5], 20),
                      *compile_of(2, "src/a.f90", 0, 10, [90], 10), version=2)
        diff = self.prof("diff", self.save(BUILD), self.save(after, "after.json"), "--compile=1")
        self.assertEqual((diff["wall"]["before_s"], diff["wall"]["after_s"]), (0.1, 0.045))

    def test_a_choice_that_is_missing_or_unclear_is_refused(self):
        path = self.save(BUILD)
        for words, message in [(["simulate"], "holds 3 compiles; choose one with --compile"),
                               (["report", "--compile=4"], "has no compile '4'"),
                               (["report", "--compile=.f90"], "has no compile '.f90'"),
                               (["report", "--compile=a.f90"], "one of the numbers 2, 3")]:
            self.assertIn(message, self.run_tool("braid-prof", *words, path, status=1).stderr)
        for flag in ("--replay", "--order-from"):
            result = self.run_tool("braid-opt", TREE, f"{flag}={path}", status=1)
            self.assertIn("several processes; trace the one compile alone", result.stderr)

    def test_a_name_cannot_drive_the_terminal(self):
        path = self.save(trace(*compile_of(1, "a\x1b[2J\n", 0, 1, [1], 1, program="\x07"),
                               *compile_of(2, "b", 0, 1, [1], 1), version=2))
        text = self.run_tool("braid-prof", "report", path).stdout
        self.assertIn("\\07 a\\1B[2J\\0A", text)
        self.assertNotIn("\x1b", text)

    def test_time_outside_is_serial_but_for_the_loops_in_it(self):
        path = self.save(trace(span("phase", "before MLIR's passes", 0, 100),
                               *loop(1, 60, [20, 20]), *loop(5, 100, [10, 10]),
                               span("verify", "verify", 120, 30),
                               span("phase", "after MLIR's passes", 150, 50), program="fc"))
        report = self.prof("report", path, "-j64")
        self.assertEqual([round(1000 * report[key]) for key in
                          ("work_s", "span_s", "outside_s", "predicted_wall_s")],
                         [200, 170, 150, 170])
        self.assertEqual([tip for tip in report["advice"] if tip["flags"]], [])

    def test_passes_on_another_thread_are_not_counted_twice(self):
        report = self.prof("report", self.save(trace(
            span("phase", "before MLIR's passes", 0, 10, 1024), span("pass", "cse", 10, 30, 1024),
            span("phase", "after MLIR's passes", 40, 10), program="fc")))
        self.assertEqual([report[key] for key in ("work_s", "span_s", "outside_s")],
                         [0.05, 0.05, 0.02])


@unittest.skipUnless(shutil.which("braid-exec"), "needs braid-exec")
class MergeTest(Case):
    def write_input(self, name, functions):
        (self.folder / name).write_text("".join(
            f"func.func @f{i}(%a: i32) -> i32 {{\n"
            "%b = arith.addi %a, %a : i32\nreturn %b : i32\n}\n" for i in range(functions)))

    def record(self, script, *flags):
        """In the script, `opt FILE` is a compile."""
        self.run_tool("braid-exec", "-j2", "--trace=t.json", *flags, "sh", "-c",
                      f"opt() {{ mlir-opt '{CSE}' \"$1\" -o /dev/null; }}; {script}")
        return validator.load(self.folder / "t.json")

    @staticmethod
    def facts(document):
        return [e["args"]["facts"] for e in document["traceEvents"] if e["name"] == "braid_facts"]

    def test_one_process_gives_an_ordinary_trace(self):
        self.write_input("a.mlir", 20)
        document = self.record("opt a.mlir")
        validator.validate(document)
        self.assertEqual(document["otherData"]["file"], "a.mlir")
        self.assertGreater(self.prof("simulate", "t.json")["wall_s"], 0)

    def test_the_verifiers_loops_lie_within_the_time_outside(self):
        self.write_input("a.mlir", 500)
        document = self.record("opt a.mlir")
        before, after = (span for span in validator.spans(document, "phase")
                         if span["name"].endswith("MLIR's passes"))
        self.assertTrue([join for join in validator.spans(document, "join")
                         if join["ts"] > after["ts"]])
        report = self.prof("report", "t.json", "--top=0")
        self.assertAlmostEqual(report["outside_s"], float(before["dur"] + after["dur"]) / 1e6)
        self.assertLess(report["span_s"], report["wall_s"])
        self.assertAlmostEqual(report["work_s"], sum(row["busy_s"] for row in report["threads"]))

    def test_processes_share_a_time_line_and_no_flow(self):
        names = ["a.mlir", 'b,"pid":7,"ts":1}}.mlir']
        for name in names:
            self.write_input(name, 20)
        document = self.record(f"opt {names[0]}; opt '{names[1]}'")
        marker, *events = document["traceEvents"]
        self.assertEqual(marker["args"], {"version": 2})
        self.assertEqual([(e["pid"], e["args"]["name"]) for e in events
                          if e["name"] == "process_name"],
                         [(1, f"mlir-opt {names[0]}"), (2, f"mlir-opt {names[1]}")])
        first, second = ({"traceEvents": [e for e in events if e["pid"] == pid]} for pid in (1, 2))
        for part, facts in zip((first, second), self.facts(document)):
            validator.check_nesting(part)
            self.assertEqual(min(span["ts"] for span in validator.spans(part)), facts["offset_us"])
        self.assertLess(max(span["ts"] for span in validator.spans(first, "pass")),
                        min(span["ts"] for span in validator.spans(second, "pass")))
        starts, ends = ([(e["id"], e["pid"]) for e in events if e["ph"] == ph] for ph in "sf")
        self.assertEqual(sorted(starts), sorted(ends))
        self.assertEqual(len(dict(starts)), len(starts))
        self.assertEqual({pid for _, pid in starts}, {1, 2})

    def test_a_killed_process_keeps_its_name_and_what_it_wrote(self):
        self.write_input("a.mlir", 1)
        self.write_input("big.mlir", 5000)
        (self.folder / "kill.py").write_text(
            "import subprocess\n"
            f"child = subprocess.Popen(['mlir-opt', '{CSE}', 'big.mlir'], stdout=subprocess.PIPE)\n"
            "child.stdout.read(1)\nchild.kill()\nchild.wait()\n")
        kill = f"'{sys.executable}' kill.py"
        self.record(f"{kill}; opt a.mlir")
        compiles = {row["file"]: row for row in self.prof("report", "t.json")["compiles"]}
        self.assertEqual({file: (row["cut_off"], row["interrupted"])
                          for file, row in compiles.items()},
                         {"big.mlir": (True, True), "a.mlir": (False, False)})
        self.assertIn("cse", [row["pass"] for row in compiles["big.mlir"]["passes"]])

        self.assertEqual(self.record(kill)["otherData"]["cut_off"], 1)
        self.assertIn("is cut off", self.run_tool("braid-prof", "report", "t.json").stderr)
        replay = self.run_tool("braid-opt", TREE, "--replay=t.json", status=1)
        self.assertIn("was killed", replay.stderr)

    def test_no_bad_part_costs_the_trace(self):
        self.write_input("a.mlir", 20)
        document = self.record(
            'opt a.mlir; cd "$BRAID_SESSION"; part=$(echo trace-*); : > $part-1; '
            "head -n 40 $part | head -c -30 > $part-2; "
            "sed '20s/:/;/' $part > $part-3; echo nonsense > $part-4")
        self.assertEqual([facts.get("cut_off", 0) for facts in self.facts(document)],
                         [0, 1, 1, 1, 1])
        counts = [sum(e["pid"] == pid and e["ph"] != "M" for e in document["traceEvents"])
                  for pid in range(1, 6)]
        self.assertTrue(counts[0] > counts[2] > counts[3] > counts[1] == counts[4] == 0, counts)
        self.assertEqual(self.prof("report", "t.json")["num_compiles"], 5)

    def test_the_limit_is_for_the_whole_and_leaves_every_compile_its_times(self):
        self.write_input("a.mlir", 2000)
        document = self.record("opt a.mlir; opt a.mlir; opt a.mlir; opt a.mlir", "--trace-limit=1")
        self.assertTrue(0.9 < (self.folder / "t.json").stat().st_size / 2**20 <= 1)
        self.assertEqual(document["otherData"]["dropped_events"],
                         sum(facts["dropped_events"] for facts in self.facts(document)))
        for pid in range(1, 5):
            names = {span["name"] for span in validator.spans(document) if span["pid"] == pid}
            self.assertLessEqual({"before MLIR's passes", "task", "after MLIR's passes"}, names)
