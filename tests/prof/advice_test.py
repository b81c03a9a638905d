"""Every flag that braid-prof advises is accepted by braid-opt, and does what the tip says.

Which tips pass the threshold depends on times. So each real trace is given times of its own before
braid-prof sees it, and no test depends on a clock.
"""

import json
import shlex

import validator
from support import Case, loop, span, trace


def function(name, steps):
    body = "".join(f"  %v{i + 1} = arith.addi %v{i}, %v0 : i32\n" for i in range(steps))
    return f"func.func @{name}(%v0: i32) -> i32 {{\n{body}  return %v{steps} : i32\n}}\n"


def functions(count, steps):
    return "".join(function(f"f{i}", steps) for i in range(count))


SMALL, LARGE = functions(8, 5), functions(8, 300)
NESTED = f"module {{ module @m {{ {SMALL} }} }}"


def retimed(document, weight):
    """Returns a trace of one thread as bytes, with `weight(span)` ms of own work in each span."""
    spans = [event for event in document["traceEvents"] if event["ph"] == "X"]
    ends = sorted([(event["ts"], 1, index) for index, event in enumerate(spans)]
                  + [(validator.end(event), 0, index) for index, event in enumerate(spans)])
    now = 0
    for _, is_start, index in ends:
        if is_start:
            spans[index]["ts"] = now
            now += 1000 * weight(spans[index])
        else:
            spans[index]["dur"] = spans[index]["tdur"] = now - spans[index]["ts"]
        now += 1
    return json.dumps(document, default=float).encode()


def by_ops(event):
    return event["args"]["ops_before"] if event["cat"] == "pass" else 0


class FollowTest(Case):
    def record(self, source, flags):
        self.run_tool("braid-opt", *flags, "--trace=the trace.json", stdin=source)
        return validator.load(self.folder / "the trace.json")

    def follow(self, source, pipeline, *flags, weight=by_ops):
        """Follows each tip that has flags. Returns those flags and the new trace, by kind."""
        command = [f"--pass-pipeline=builtin.module({pipeline})", "-j1", *flags]
        document = retimed(self.record(source, command), weight)
        report = self.prof("report", self.save(document, "the trace.json").name, "-j4")
        followed = {}
        for tip in report["advice"]:
            _, _, typed = tip["text"].partition(" Use ")
            self.assertEqual(shlex.split(typed[:-1]), tip["flags"])
            if not typed:
                self.assertNotRegex(tip["text"], r"(^| )-")
                continue
            self.save(document, "the trace.json")
            after = self.record(source, command + report["assumed_flags"] + tip["flags"])
            self.assertEqual(after["otherData"]["workers"], 4)
            getattr(self, "check_" + tip["kind"].replace("-", "_"))(tip["flags"], after)
            followed.setdefault(tip["kind"], []).extend(tip["flags"])
        return followed

    def check_auto_split(self, _, after):
        self.assertGreater(max(each["args"].get("shards", 0)
                               for each in validator.spans(after, "pass")), 1)

    def check_schedule(self, _, after):
        self.assertEqual([after["otherData"][key] for key in ("policy", "order")],
                         ["steal", "cost"])

    def check_order_from(self, _, after):
        self.assertEqual(after["otherData"]["order"], "cost")
        costliest = max(validator.spans(after, "task"),
                        key=lambda task: task["args"].get("cost", 0))
        self.assertIn("big", [each["args"]["symbol"] for each in validator.spans(after, "pass")
                              if each["tid"] == costliest["tid"]
                              and costliest["ts"] < each["ts"] < validator.end(costliest)])

    def check_verify_each(self, _, after):
        self.assertEqual(validator.spans(after, "verify"), [])

    def test_splitting_that_was_turned_off(self):
        self.assertEqual(self.follow(LARGE, "cse,canonicalize", "--auto-split=false"),
                         {"auto-split": ["--auto-split=true"]})

    def test_a_pass_that_no_flag_would_split(self):
        loose = "".join(f"%c{i} = arith.constant {i} : i32\n" for i in range(200))
        for source, pipeline, flags in [
                (SMALL, "cse", []), (LARGE, "sroa", []), (LARGE, "sroa", ["--auto-split=false"]),
                (LARGE, "cse", ["--sched=serial"]), (LARGE, "canonicalize{max-num-rewrites=5}", []),
                (function("only", 2500), "cse", []),
                (function("only", 2500), "cse", ["--auto-split=false"]),
                (function("most", 1500) + function("rest", 1), "cse", []),
                (SMALL + loose, "cse", []), (SMALL, "convert-func-to-llvm", []),
                (SMALL, "symbol-dce", []), (SMALL, "sccp", []), (SMALL, "convert-to-llvm", []),
                (SMALL, "cse", ["--serial-passes=cse"]),
                (SMALL, "cse", ["--mlir-disable-threading"]),
                (NESTED, "any(cse)", []), (NESTED, "cse", []), (SMALL, "braid-inline", [])]:
            with self.subTest(source=source[:20], pipeline=pipeline, flags=flags):
                self.assertEqual(self.follow(source, pipeline, *flags), {})

    def test_schedules_and_orders(self):
        order_from = ["--order-from=the trace.json", "--order=cost"]
        for flags, schedule in [(["--order=source"], ["--order=cost"]),
                                (["--sched=fifo"], ["--sched=steal", "--order=cost"]),
                                (["--sched=fifo", "--order=source"],
                                 ["--sched=steal", "--order=cost"])]:
            with self.subTest(flags):
                self.assertEqual(self.follow(functions(6, 100) + function("big", 400),
                                             "func.func(cse)", *flags),
                                 {"schedule": schedule, "order-from": order_from})

    def test_no_order_is_advised_for_a_fixed_partition(self):
        one_worker_gets_both = function("a", 400) + functions(3, 100) + function("b", 400)
        self.assertEqual(self.follow(one_worker_gets_both, "func.func(cse)", "--sched=static"),
                         {"schedule": ["--sched=steal", "--order=cost"]})

    def test_costs_that_the_size_does_not_show(self):
        def weight(event):
            return (event["cat"] == "pass") * (900 if event["args"].get("symbol") == "big" else 100)

        self.assertEqual(self.follow(functions(6, 300) + function("big", 200), "func.func(cse)",
                                     weight=weight),
                         {"order-from": ["--order-from=the trace.json"]})

    def test_the_verifier(self):
        def weight(event):
            return 10 * (event["name"] == "verify")

        arguments = function("only", 3000), "canonicalize,sccp,canonicalize"
        self.assertEqual(self.follow(*arguments, weight=weight),
                         {"verify-each": ["--verify-each=false"]})
        self.assertEqual(self.follow(*arguments, "--verify-each=false", weight=weight), {})


class GainTest(Case):
    def gains(self, *events, workers):
        report = self.prof("report", self.save(trace(*events)), f"-j{workers}")
        return {tip["kind"]: round(1000 * tip["gain_s"])
                for tip in report["advice"] if tip["flags"]}

    def test_a_split_is_as_good_as_the_children_allow(self):
        for children, largest, workers, gain in [(100, 10, 4, 750), (2, 500, 64, 500),
                                                 (100, 700, 64, 300), (4, 250, 3, 500)]:
            whole = span("pass", "p", 0, 1000, op="builtin.module", declare="pass p splits",
                         children=children, largest_child=largest, ops_before=1000)
            self.assertEqual(self.gains(whole, workers=workers), {"declare": gain})

    def test_a_trace_that_names_no_flag_gets_none(self):
        self.assertEqual(self.gains(span("pass", "p", 0, 100, op="builtin.module"), workers=4), {})

    def test_the_flag_that_an_old_trace_names_is_not_advised(self):
        whole = span("pass", "p", 0, 100, op="builtin.module", split_by="split-passes", children=9,
                     largest_child=1, ops_before=9)
        self.assertEqual(self.gains(whole, workers=4), {})

    def test_the_gain_of_each_declaration_and_of_all(self):
        spans = [span("phase", "parse", 0, 400, declare="dialect d parses-safely", children=4),
                 span("phase", "plan", 400, 1, declare="dialect d verifies-locally"),
                 span("pass", "cse", 500, 100, declare="dialect d rewrites-locally", children=2),
                 span("pass", "p", 600, 80, declare="pass p splits dialect d rewrites-locally",
                      children=2),
                 span("verify", "verify", 700, 60),
                 span("pass", "q", 800, 100, limit="it looks across functions")]
        tips = self.prof("report", self.save(trace(*spans)), "-j4")["advice"]
        self.assertEqual([(tip["flags"][-1], round(1000 * tip["gain_s"]))
                          for tip in tips if tip["flags"] and tip["kind"].startswith("declare")],
                         [("--declare=pass p splits dialect d rewrites-locally", 420),
                          ("--declare=dialect d parses-safely", 300),
                          ("--declare=dialect d rewrites-locally", 50),
                          ("--declare=pass p splits dialect d rewrites-locally", 40),
                          ("--declare=dialect d verifies-locally", 30)])
        self.assertEqual([tip["text"] for tip in tips if tip["kind"] == "serial"],
                         ["'q' ran on one thread for 100 ms. No declaration would help, since it "
                          "looks across functions."])

    def test_the_printer_takes_over_one_verification(self):
        spans = [span("phase", "verify", 0, 10),
                 *(span("verify", "verify", 10 * i, 10) for i in (1, 2, 3))]
        self.assertEqual(self.gains(*spans, workers=1), {"verify-each": 20})
        self.assertEqual(self.gains(*spans[:2], workers=1), {})

    def test_standard_input_is_no_file_to_order_from(self):
        path = self.save(trace(*loop(1, 0, [10, 10, 10, 10, 40], cost=1)))
        text = self.run_tool("braid-prof", "report", "-", "-j2", stdin=path.read_text()).stdout
        self.assertIn("Save this trace", text)
        self.assertNotIn("--order-from", text)
