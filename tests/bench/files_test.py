"""braid-sweep's inputs, and the files that it writes. The programs must be on PATH."""

import csv
import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from sweep.plan import split_inputs
from sweep.text import for_spreadsheet

UNVERSIONED_COLUMNS = ("kind,tool,workers,policy,order,child_map,wall_s,wall_s_low,wall_s_high,"
                       "speedup,speedup_low,speedup_high,efficiency,efficiency_low,efficiency_high,"
                       "confidence,cpu_s,peak_mib,verdict,uniquer").split(",")
VERSION_1_COLUMNS = ["input", "over_fastest", "over_fastest_low", "over_fastest_high"]
WORKER_COUNTS = ("steals,failed_steals,sleeps,wake_ups,max_queue_depth,queue_waits,map_inserts,"
                 "map_lost_races,map_waits").split(",")
COUNT_COLUMNS = [*WORKER_COUNTS, "uniquer_retries", "uniquer_waits"]
PHASE_COLUMNS = ["parse_s", "passes_s", "output_s", "other_s"]

# A driver that logs its arguments, and takes any policy for "fifo".
SPY = """#!/bin/sh
(printf '[%s]' "$@"; echo) >> "$0.log"
for word; do
  shift
  case $word in --sched=*) set -- "$@" --sched=fifo ;; *) set -- "$@" "$word" ;; esac
done
exec braid-opt "$@"
"""


def sweep(inputs, *flags, source="func.func @f() { return }"):
    """Returns the table, the rows of the CSV, and the JSON."""
    with tempfile.TemporaryDirectory() as folder:
        for name in inputs:
            Path(folder, name).write_text(source)
        table = subprocess.check_output(["braid-sweep", *inputs, "--cse", "-j1", "--sched=steal",
                                         "--no-plots", "-o", ".", *flags], cwd=folder, text=True)
        with open(Path(folder, "sweep.csv"), newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return table, rows, json.loads(Path(folder, "sweep.json").read_text())


class Format(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        _, cls.rows, cls.document = sweep(["in.mlir"], "--repeats=1", "--mlir-opt=mlir-opt",
                                          "--simulate=2", "--traces=7")

    def test_columns_keep_their_places(self):
        self.assertEqual(list(self.rows[0]),
                         [*UNVERSIONED_COLUMNS, "version", *VERSION_1_COLUMNS, *COUNT_COLUMNS,
                          *PHASE_COLUMNS, "under_load"])
        self.assertEqual([(row["version"], row["input"]) for row in self.rows],
                         [("1", "in.mlir")] * 3)

    def test_keys_keep_their_places(self):
        self.assertEqual(list(self.document), ["arguments", "machine", "baseline", "rows",
                                               "version", "inputs", "versions", "host"])
        self.assertEqual(list(self.document["rows"][0]),
                         [*UNVERSIONED_COLUMNS, "samples_s", *VERSION_1_COLUMNS, *COUNT_COLUMNS,
                          "threads", *PHASE_COLUMNS, "under_load"])
        self.assertEqual((self.document["version"], self.document["baseline"]), (1, "steal -j1"))

    def test_versions_are_those_that_the_programs_give(self):
        def says(program):
            return subprocess.check_output([program, "--version"], text=True)

        versions = self.document["versions"]
        self.assertIn("Braid {braid}, with LLVM and MLIR {mlir}\n".format(**versions),
                      says("braid-opt"))
        self.assertEqual(f"braid-prof {versions['simulator']}\n", says("braid-prof"))
        self.assertIn(versions["peer"], map(str.strip, says("mlir-opt").splitlines()))

    def test_only_measured_rows_of_the_driver_have_counts(self):
        self.assertEqual([row["steals"] for row in self.rows], ["0", "", ""])
        self.assertEqual([row["threads"] is None for row in self.document["rows"]],
                         [False, True, True])

    def test_the_driver_has_phases_whether_measured_or_simulated(self):
        measured, peer, simulated = ([row[name] for name in PHASE_COLUMNS]
                                     for row in self.document["rows"])
        self.assertEqual(peer, [None] * 4)
        self.assertGreater(min(measured + simulated), 0)

    def test_the_machine(self):
        host = self.document["host"]
        self.assertEqual(self.document["machine"],
                         f"{len(os.sched_getaffinity(0))} CPUs of {host['processor']}")
        self.assertIn(os.uname().release, host["system"])

    def test_one_round_still_simulates_every_trace(self):
        simulated = self.document["rows"][-1]
        self.assertEqual(len(simulated["samples_s"]), 7)
        self.assertLess(simulated["wall_s_low"], simulated["wall_s_high"])


class Counts(unittest.TestCase):
    def test_each_setting_has_its_own(self):
        source = "".join(f"func.func @f{i}() {{ return }}\n" for i in range(40))
        table, rows, document = sweep(
            ["in.mlir"], "--repeats=1", "--no-peer", "-j3", "--sched=fifo",
            "--child-map=lockfree,mutex", "--uniquer=braid,locked",
            "--driver-flag=--split-passes=cse", "--driver-flag=--grain=1",
            source=source)
        self.assertEqual(len(rows), 8)
        lines = table.split("Counts, from")[1].splitlines()[3:11]
        for row, record, line in zip(rows, document["rows"], lines, strict=True):
            self.assertEqual([thread["tid"] for thread in record["threads"]],
                             list(range(record["workers"])))
            for name in WORKER_COUNTS:
                combine = max if name == "max_queue_depth" else sum
                self.assertEqual(int(row[name]), combine(each[name] for each in record["threads"]))
            self.assertEqual(record["steals"], 0)
            self.assertGreater(record["max_queue_depth"], 0)
            self.assertEqual(row["uniquer_waits"] == "", row["uniquer"] == "locked")
            self.assertEqual(line.split()[4:], [row[name] for name in COUNT_COLUMNS if row[name]])

    def spied_on(self, *flags):
        """Returns the sweep's results, and the arguments of each run of the input."""
        with tempfile.TemporaryDirectory() as folder:
            spy = Path(folder, "spy")
            spy.write_text(SPY)
            spy.chmod(0o755)
            results = sweep(["in.mlir"], "--repeats=2", "--no-peer", f"--driver={spy}", *flags)
            runs = Path(folder, "spy.log").read_text().splitlines()
            return *results, [run for run in runs if "[in.mlir]" in run]

    def test_timed_runs_are_not_traced(self):
        *_, runs = self.spied_on()
        self.assertEqual(["[--trace=" in run for run in runs], [False, False, False, True])
        table, rows, _, runs = self.spied_on("--no-counts")
        self.assertEqual(["[--trace=" in run for run in runs], [False] * 3)
        self.assertEqual(rows[0]["steals"], "")
        self.assertNotIn("Counts", table)

    def test_a_policy_keeps_its_options(self):
        policies = ["near{min-us=50 places=4096}", 'near{list=1,2 name="$x/y"}', "near"]
        table, rows, document, runs = self.spied_on("--sched=" + ",".join(policies))
        self.assertEqual([row["policy"] for row in rows], policies)
        self.assertEqual([row["policy"] for row in document["rows"]], policies)
        for policy in policies:
            self.assertEqual(table.count(f"  {policy}  "), 3)
            self.assertGreaterEqual(sum(f"[--sched={policy}]" in run for run in runs), 3)


class Inputs(unittest.TestCase):
    def test_the_mean_follows_the_inputs(self):
        _, _, document = sweep(["a.mlir", "b.mlir"], "--repeats=2", "--no-peer")
        self.assertEqual([row["input"] for row in document["rows"]], ["a.mlir", "b.mlir", None])
        self.assertEqual(document["inputs"], ["a.mlir", "b.mlir"])
        for a, b, mean in zip(*(row["samples_s"] for row in document["rows"]), strict=True):
            self.assertAlmostEqual(mean, math.sqrt(a * b))

    def test_names_stay_text(self):
        names = ["=1+1", 'a,"b"', "two\nlines\x1b[2J", os.fsdecode(b"\xff.mlir"), "./-x.mlir"]
        table, rows, document = sweep(names, "--repeats=1", "--no-peer")
        self.assertEqual(document["inputs"], names)
        self.assertEqual([row["input"] for row in rows],
                         ["'=1+1", 'a,"b"', r"two\nlines\x1b[2J", r"\udcff.mlir", "./-x.mlir", ""])
        self.assertIn(r"two\nlines\x1b[2J", table.splitlines())

    def test_only_what_a_spreadsheet_would_convert_is_quoted(self):
        for name in ("+a", "-a", "@a", " =a", "'a", "007", "1e5", "1/2", "2024-01-02"):
            self.assertEqual(for_spreadsheet(name), f"'{name}")
        for name in ("", "2mm.mlir", "a=b", "../1.mlir", "größe.mlir"):
            self.assertEqual(for_spreadsheet(name), name)

    def test_flags_are_not_inputs(self):
        self.assertEqual(split_inputs(["--cse", "a", "b", "--x=y z", "c", "--plugin", "d", "a"]),
                         (["a", "b", "c"], ["--cse", "--x=y z", "--plugin", "d"]))


if __name__ == "__main__":
    unittest.main()
