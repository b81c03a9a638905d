"""What braid-opt --trace writes."""

import copy
import os
import unittest
from collections import Counter

import validator
from support import HERE, ODD_NAMES, TREE, Case
from validator import end, spans

CALLS = "".join(
    f"func.func @f{i}() {{\n" + (f"  call @f{i // 2}() : () -> ()\n" if i else "") + "  return\n}\n"
    for i in range(40))
SCHEDULES = [["-j1"], ["-j4"], ["-j3", "--sched=fifo"], ["-j3", "--sched=static"]]


def symbols(events):
    return {span["args"]["symbol"] for span in events}


class TraceTest(Case):
    def record(self, source, pipeline, *flags, status=0):
        self.run_tool("braid-opt", f"--pass-pipeline=builtin.module({pipeline})", *flags,
                      "--trace=trace.json", stdin=source, status=status)
        trace = validator.load(self.folder / "trace.json")
        validator.validate(trace)
        self.assertEqual(validator.misbound_flows(trace), [])
        return trace

    @unittest.skipIf(os.environ["BRAID_TEST_SANITIZERS"], "a sanitizer replaces jemalloc")
    def test_memory_is_sampled(self):
        samples = [event["args"]["value"] for event in self.record(CALLS, "cse")["traceEvents"]
                   if event["name"] == "allocated bytes"]
        self.assertGreater(max(samples), 100000)

    def test_worker_0_is_the_main_thread(self):
        """To a viewer that is the thread whose tid is the pid."""
        recorded = self.record(CALLS, "func.func(braid-spin{us=2000})", "-j3")
        self.prof("simulate", "trace.json", "-j3", "--trace=simulated.json")
        for trace in (recorded, validator.load(self.folder / "simulated.json")):
            names = {event["tid"]: event["args"]["name"] for event in trace["traceEvents"]
                     if event["name"] == "thread_name"}
            self.assertEqual({names[event["pid"]] for event in trace["traceEvents"]}, {"worker 0"})

    def counts(self, *flags):
        """Returns the trace of 40 slow functions, and each count summed over the workers."""
        trace = self.record(CALLS, "func.func(braid-spin{us=2000})", *flags)
        totals = Counter()
        for row in self.prof("report", "trace.json")["threads"]:
            totals.update(row)
        return trace, totals

    def test_only_work_stealing_steals(self):
        for policy in ("fifo", "static"):
            _, totals = self.counts("-j3", f"--sched={policy}")
            self.assertEqual((totals["steals"], totals["failed_steals"]), (0, 0))
            self.assertGreater(totals["from_others"], 0)
        trace, totals = self.counts("-j3", "--sched=steal")
        moved = [task for task in spans(trace, "task") if "stolen_from" in task["args"]]
        self.assertEqual(totals["steals"], len(moved))
        self.assertGreater(totals["steals"], 0)

    def test_counts_agree_with_the_events(self):
        trace, totals = self.counts("-j3")
        self.assertEqual(totals["sleeps"], len(spans(trace, "sleep")))
        self.assertLessEqual(totals["wake_ups"], totals["sleeps"] + len(spans(trace, "task")))
        for child_map in ("lockfree", "mutex"):
            trace, totals = self.counts("-j1", f"--child-map={child_map}",
                                        "--incremental-verify=false")
            largest = max(Counter(task["args"]["group"] for task in spans(trace, "task")).values())
            self.assertEqual([totals[key] for key in ("map_inserts", "map_lost_races", "map_waits",
                                                      "queue_waits", "max_queue_depth")],
                             [40, 0, 0, 0, largest])

    def test_one_event_for_each_pass_and_op(self):
        pipeline = "func.func(cse,canonicalize),builtin.module(func.func(sccp)),symbol-dce"
        expected = Counter([("cse", "a"), ("cse", "e"), ("canonicalize", "a"),
                            ("canonicalize", "e"), ("sccp", "b"), ("symbol-dce", "")])
        for schedule in SCHEDULES:
            with self.subTest(schedule):
                trace = self.record(TREE.read_text(), pipeline, *schedule)
                passes = Counter((s["name"], s["args"]["symbol"]) for s in spans(trace, "pass"))
                self.assertEqual(passes, expected)
                self.assertLessEqual({"start-up", "parse", "verify", "print"},
                                     {span["name"] for span in spans(trace, "phase")})
                self.assertIn(pipeline, trace["otherData"]["command"])
                self.assertIn("core", trace["otherData"]["topology"])

    def test_very_many_tiny_ops_keep_their_passes_and_lose_the_rest(self):
        source = "".join(f"func.func @f{i}() {{ return }}\n" for i in range(1100))
        # Far above the 50 us under which a span is folded: a busy machine's clocks disagree.
        trace = self.record(source, "func.func(braid-spin{us=400})", "-j1")
        self.assertEqual(len(spans(trace, "pass")), 1100)
        self.assertEqual(len(spans(trace, "pipeline")), 1 + 1000)

    def test_dynamic_pipelines_that_mlir_starts_lie_within_their_caller(self):
        for schedule in SCHEDULES:
            with self.subTest(schedule):
                trace = self.record(CALLS, "inline", *schedule)
                [inliner] = [span for span in spans(trace, "pass") if span["name"] == "inline"]
                dynamic = spans(trace, "dynamic")
                self.assertEqual(symbols(dynamic), {f"f{i}" for i in range(40)})
                self.assertTrue(all(inliner["ts"] < s["ts"] < end(inliner) for s in dynamic))

    def test_real_traces_add_up_in_braid_prof(self):
        for schedule in SCHEDULES:
            with self.subTest(schedule):
                trace = self.record(CALLS, "braid-inline,func.func(braid-spin{us=200})", *schedule)
                self.assertTrue(any(e.get("cat") == "edge" for e in trace["traceEvents"]))
                report = self.prof("report", "trace.json", "--top=0")
                for table, key, whole in [("passes", "time_s", "work_s"),
                                          ("threads", "busy_s", "work_s"),
                                          ("critical_path", "time_s", "span_s")]:
                    self.assertAlmostEqual(sum(row[key] for row in report[table]), report[whole])
                self.assertLess(report["span_s"], report["work_s"])
                self.assertLess(report["curve"][0]["wall_s"], report["work_s"] + 1e-6)
                if report["cpu_share"] > 0.99:  # or predictions leave out the waits for a CPU
                    self.assertEqual(report["curve"][0]["wall_s"], report["work_s"])
                    self.assertGreater(report["curve"][-1]["wall_s"], report["span_s"] - 1e-6)

    def test_any_symbol_name_survives(self):
        names = [name.encode() for name in ODD_NAMES] + [b"bad\xff\xc3", b"nul\0"]
        source = "".join(
            'func.func @"' + "".join(f"\\{byte:02X}" for byte in name) + '"() { return }\n'
            for name in names)
        trace = self.record(source, "func.func(cse)", "-j2")
        expected = {name.decode(errors="replace") for name in names}
        self.assertEqual(symbols(spans(trace, "pass")), expected)
        functions = self.prof("report", "trace.json", "--top=0")["functions"]
        self.assertEqual({row["function"] for row in functions},
                         {name.replace("\0", "\ufffd") for name in expected})

    def test_a_failed_run_leaves_a_whole_trace(self):
        trace = self.record(CALLS, "func.func(braid-fail{op-name=f7})", "-j3", status=1)
        self.assertEqual(symbols(s for s in spans(trace, "pass") if "failed" in s["args"]), {"f7"})
        self.assertTrue(self.prof("report", "trace.json")["failed"])
        trace = self.record("func.func @", "cse", status=1)
        self.assertEqual((trace["otherData"]["failed"], spans(trace, "pass")), (1, []))

    def test_arrows_without_anchors_bind_to_spans_that_have_ended(self):
        wrong = validator.misbound_flows(validator.load(HERE / "version1.json"))
        ended = {s["name"] for arrow, s in wrong if s["ph"] == "X" and end(s) < arrow["ts"]}
        self.assertEqual(ended, {"canonicalize"})

    def test_the_validator_rejects_broken_traces(self):
        def first(trace, **fields):
            return next(e for e in trace["traceEvents"] if fields.items() <= e.items())

        good = validator.load(HERE / "version1.json")
        validator.validate(good)
        damage = {
            "spans overlap": lambda t: first(t, cat="pass").update(dur=10**9),
            "flows do not pair up": lambda t: t["traceEvents"].remove(first(t, ph="s")),
            "a flow runs backwards": lambda t: first(t, ph="s").update(ts=10**9),
            "a task outlives its join": lambda t: first(t, cat="task")["args"].update(group=0),
        }
        for problem, apply in damage.items():
            broken = copy.deepcopy(good)
            apply(broken)
            self.assertRaisesRegex(validator.Invalid, problem, validator.validate, broken)
