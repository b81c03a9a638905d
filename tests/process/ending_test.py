"""Signals, crashes, and running out of things."""

import json
import os
import resource
import signal
import unittest
from collections import Counter
from pathlib import Path

from support import PLUGINS, SANITIZED, ProcessTest, crowd, functions

KERNELS = "".join(
    f'gpu.module @m{i} [#nvvm.target<chip = "sm_80">] {{ llvm.func @k() {{ llvm.return }} }}\n'
    for i in range(4)
)

# It starts a child of its own, says who they both are, and never finishes.
MOCK_PTXAS = """#!/bin/sh
sleep 1000 &
echo $$ $! > "$REPORTS"
wait
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def heed_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def misbehave(how, at="f1"):
    pipeline = f"builtin.module(func.func(test-misbehave{{how={how} at={at}}}))"
    return [f"--load-braid-plugin={PLUGINS}/misbehave.so", "-p", pipeline]


class Ending(ProcessTest):
    def setUp(self):
        super().setUp()
        (self.folder / "out.mlir").write_text("old")

    def assert_files(self, *others):
        self.assertEqual((self.folder / "out.mlir").read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), sorted(["in.mlir", "out.mlir", *others]))

    def spans(self):
        """Also has braid-prof read the trace."""
        report, _ = self.finish(self.start("braid-prof", "report", "trace.json"))
        self.assertIn("The run failed", report)
        trace = json.loads((self.folder / "trace.json").read_text())
        self.assertEqual(trace["otherData"]["interrupted"], 1)
        return [event for event in trace["traceEvents"] if event["ph"] == "X"]

    def test_a_signal_keeps_the_old_output_and_the_trace_so_far(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            arguments = ["in.mlir", "-o", "out.mlir", "-j3", "--trace=trace.json"]
            arguments += crowd(3, "hang")
            process = self.start("braid-opt", *arguments, preexec_fn=heed_signals)
            self.assertEqual(process.stderr.readline(), "gathered\n")
            process.send_signal(number)
            _, errors = self.finish(process, -number)
            worker = r"  worker %d was in pass 'test-crowd' on 'func.func' @f\d+ at in.mlir:.*\n"
            lines = "".join(worker % index for index in range(3))
            self.assertRegex(errors, f"^braid-opt: stopped by {number.name}\n{lines}$")
            self.assert_files("trace.json")
            spans = self.spans()
            self.assertIn("parse", [span["name"] for span in spans])
            unfinished = [span for span in spans if span["args"].get("unfinished")]
            kinds = Counter(span["cat"] for span in unfinished)
            self.assertEqual(kinds, {"pass": 3, "task": 3, "join": 1})
            unfinished = [span for span in unfinished if span["cat"] == "pass"]
            self.assertEqual([span["name"] for span in unfinished], ["test-crowd"] * 3)
            self.assertEqual(len({span["args"]["symbol"] for span in unfinished}), 3)

    def test_a_trace_is_whole_wherever_the_signal_finds_the_workers(self):
        (self.folder / "in.mlir").write_text(functions(2000))
        pipeline = "builtin.module(func.func(" + ",".join(["cse"] * 500) + "))"
        for attempt in range(5):
            arguments = ["in.mlir", "-j4", "-p", pipeline, "--trace=/dev/stdout"]
            process = self.start("braid-opt", *arguments)
            start = process.stdout.read(300000 * (attempt + 1))
            process.terminate()
            trace = json.loads(start + process.stdout.read())
            self.assertEqual(process.wait(), -signal.SIGTERM)
            keys = [(e["tid"], e["ts"]) for e in trace["traceEvents"] if e.get("cat") == "pass"]
            self.assertEqual(len(keys), len(set(keys)))

    def test_a_trace_that_nobody_reads_does_not_hold_a_signal_up(self):
        (self.folder / "in.mlir").write_text(functions(5000))
        for workers in ("-j1", "-j3"):
            arguments = ["in.mlir", workers, "-p", "builtin.module(func.func(cse))"]
            process = self.start("braid-opt", *arguments, "--trace=/dev/stdout")
            process.stdout.read(10000)
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)

    def test_a_signal_stops_tools_and_removes_their_files(self):
        (self.folder / "in.mlir").write_text(KERNELS)
        (self.folder / "bin").mkdir()
        (self.folder / "bin/ptxas").write_text(MOCK_PTXAS)
        (self.folder / "bin/ptxas").chmod(0o755)
        os.mkfifo(self.folder / "reports")
        reports = self.enterContext(open(os.open(self.folder / "reports", os.O_RDWR)))
        process = self.start(
            *("braid-opt", "in.mlir", "-o", "out.mlir", "-j2"),
            f"--gpu-module-to-binary=format=bin toolkit={self.folder}",
            env={"TMPDIR": str(self.folder), "REPORTS": "reports"},
        )
        pids = reports.readline().split() + reports.readline().split()
        self.assertEqual(len(list(self.folder.glob("braid-*/kernel.ptx"))), 2)
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assert_files("bin", "reports")
        while any(map(is_running, pids)):
            os.sched_yield()

    def test_a_signal_that_is_ignored_stays_so(self):
        process = self.start("nohup", "braid-opt", "in.mlir", *crowd(1, "hang"), "-j1")
        self.assertEqual(process.stderr.readline(), "gathered\n")
        process.send_signal(signal.SIGHUP)
        process.terminate()
        self.finish(process, -signal.SIGTERM)

    @unittest.skipIf(SANITIZED == "thread", "ThreadSanitizer's own stack overflows first")
    def test_a_stack_overflow_on_any_thread_is_reported(self):
        for at in ("f0", "f39"):
            arguments = ["in.mlir", "-o", "out.mlir", "-j4", "--sched=static", "--trace=trace.json"]
            _, errors = self.opt(*arguments, *misbehave("overflow", at), status=-signal.SIGSEGV)
            self.assertIn(f"with SIGSEGV in pass 'test-misbehave' on 'func.func' @{at} at", errors)
            self.assert_files("trace.json")
            running = [span["args"] for span in self.spans() if "unfinished" in span["args"]]
            self.assertIn(at, [args.get("symbol") for args in running])

    def test_a_full_disk(self):
        small = limit(resource.RLIMIT_FSIZE, 500)
        _, errors = self.opt("in.mlir", "-o", "out.mlir", status=1, preexec_fn=small)
        self.assertIn("cannot write output file 'out.mlir': File too large", errors)
        self.assert_files()
        _, errors = self.opt("in.mlir", "--trace=/dev/full", status=1)
        self.assertIn("cannot write trace file '/dev/full': No space left on device", errors)
        with open("/dev/full", "w") as full:
            for command in (["braid-opt", "in.mlir"], ["braid-generate"]):
                _, errors = self.finish(self.start(*command, stdout=full), 1)
                self.assertIn("No space left on device", errors)

    def test_a_closed_pipe(self):
        self.opt("in.mlir", "--trace=trace.json")
        for command in (["braid-opt", "in.mlir"], ["braid-prof", "report", "trace.json"]):
            reader, writer = os.pipe()
            os.close(reader)
            process = self.start(*command, stdout=writer)
            os.close(writer)
            self.assertRegex(self.finish(process, 1)[1], "cannot write .*: Broken pipe")

    @unittest.skipIf(SANITIZED, "a sanitizer intercepts these calls itself")
    def test_no_thread_can_be_created(self):
        expected, _ = self.opt("in.mlir")
        for policy in ("steal", "static"):
            arguments = ["in.mlir", "-j4", f"--sched={policy}", "--parallel-io=always", "--grain=1",
                         "-p=builtin.module(func.func(cse))"]
            output, errors = self.opt(*arguments, env={"LD_PRELOAD": f"{PLUGINS}/no_threads.so"})
            self.assertEqual(output, expected)
            self.assertRegex(errors, r"warning: cannot create a thread \(.+\), .* 1 of 4 workers")

    @unittest.skipIf(SANITIZED, "a sanitizer intercepts these calls itself")
    def test_no_memory(self):
        arguments = ["in.mlir", "-o", "out.mlir", "--trace=trace.json"]
        _, errors = self.opt(*arguments, *misbehave("exhaust"), status=1)
        self.assertEqual(errors, "braid: error: out of memory\n")
        self.assert_files("trace.json")
        self.assertTrue(self.spans())

        # Here it is MLIR that asks.
        (self.folder / "in.mlir").write_text(
            "".join(f"module attributes {{t.a = {i} : i16777215}} {{}}\n" for i in range(4000))
        )
        small = limit(resource.RLIMIT_DATA, 300 << 20)
        _, errors = self.opt(*arguments, "-j1", status=1, preexec_fn=small)
        self.assertEqual(errors, "braid: error: out of memory\n")


if __name__ == "__main__":
    unittest.main()
