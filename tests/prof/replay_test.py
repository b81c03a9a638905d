"""braid-opt --replay, and the traces that braid-prof simulate writes for it."""

import json
import os
import pty
import subprocess
from pathlib import Path

import validator
from support import HERE, Case
from validator import spans

PLUGINS = Path(os.environ["BRAID_TEST_PLUGINS"])
CPP = f"--load-pass-plugin={PLUGINS / 'cpp_passes.so'}"
NESTED = "-p=builtin.module(func.func(canonicalize,cse))"
KERNELS = "module attributes {gpu.container_module} {\n" + "".join(
    f'gpu.module @m{i} [#nvvm.target] {{ llvm.func @k{i}() attributes {{gpu.kernel}} '
    "{ llvm.return } }\n" for i in range(12)) + "}\n"


def schedule(trace):
    """Every task in the order of its start, and each worker's passes and jobs in theirs."""
    ordered = sorted(spans(trace), key=lambda span: (span["ts"], span["tid"]))
    tasks = [(span["tid"], span["args"]["key"]) for span in ordered if span["cat"] == "task"]
    work = [(span["tid"], span["name"], span["args"].get("symbol")) for span in ordered
            if span["cat"] in ("pass", "dynamic", "gpu")]
    return tasks, sorted(work, key=lambda entry: entry[0])


class ReplayTest(Case):
    def setUp(self):
        super().setUp()
        self.generate("--functions=60", "--ops=8", "--sizes=zipf", "--calls=dag")

    def generate(self, *flags):
        self.save(self.run_tool("braid-generate", *flags).stdout.encode(), "in.mlir")

    def record(self, name, *flags, status=0):
        result = self.run_tool("braid-opt", "in.mlir", *flags, f"--trace={name}", status=status)
        return validator.load(self.folder / name), result.stdout

    def check_replays(self, *flags, times=2):
        first, output = self.record("first.json", *flags, "-j4", "--sched-seed=7")
        self.assertGreater(len({worker for worker, _ in schedule(first)[0]}), 1)
        for _ in range(times):
            again, same_output = self.record("again.json", *flags, "--replay=first.json")
            validator.validate(again)
            self.assertEqual(schedule(again), schedule(first))
            self.assertEqual(same_output, output)
        return first

    def test_five_replays_repeat_a_seeded_schedule(self):
        first = self.check_replays(NESTED, "--parallel-io=always", times=5)
        other, _ = self.record("other.json", NESTED, "--parallel-io=always", "-j4",
                               "--sched-seed=8")
        self.assertNotEqual(schedule(other), schedule(first))

    def test_of_two_tasks_that_started_together_the_lower_worker_goes_first(self):
        self.record("first.json", NESTED, "-j1")
        self.prof("simulate", "first.json", "-j4", "--trace=simulated.json")
        trace = json.loads((self.folder / "simulated.json").read_text())
        tasks = sorted(spans(trace, "task"), key=lambda task: task["ts"])
        higher, lower = next((a, b) for a, b in zip(tasks, tasks[1:])
                             if a["args"]["group"] == b["args"]["group"] and a["tid"] > b["tid"])
        lower["ts"] = higher["ts"]
        self.save(trace, "tied.json")
        again, _ = self.record("again.json", NESTED, "--replay=tied.json")
        keys = [key for _, key in schedule(again)[0]]
        self.assertLess(keys.index(lower["args"]["key"]), keys.index(higher["args"]["key"]))

    def test_dynamic_pipelines_in_any_language(self):
        for flags in (["--braid-dynamic=on=children dynamic-pipeline=cse"],
                      ["--braid-cgscc=pipeline=cse"], ["--inline"],
                      [CPP, "-p=builtin.module(cpp-fan{from=loop pipeline=cse})"]):
            with self.subTest(flags):
                self.assertNotEqual(spans(self.check_replays(*flags), "dynamic"), [])

    def test_split_passes(self):
        first = self.check_replays("--canonicalize", "--cse", "--auto-split=always")
        self.assertIn("shard", {task["args"]["kind"] for task in spans(first, "task")})

    def test_tracing_does_not_change_the_tasks(self):
        fan = "-p=builtin.module(cpp-fan{from=loop pipeline=cse})"
        for flags in ([CPP, fan, "--auto-split=always"], ["--cse", "--auto-split=false"],
                      ["--cse", "--auto-split=always"]):
            self.record("first.json", *flags, "-j3")
            self.run_tool("braid-opt", "in.mlir", *flags, "--replay=first.json")

    def test_gpu_jobs(self):
        self.save(KERNELS.encode(), "in.mlir")
        self.assertEqual(len(spans(self.check_replays("--gpu-module-to-binary=format=isa"), "gpu")),
                         12)

    def test_a_pass_with_threads_of_its_own_still_ends(self):
        flags = [CPP, "-p=builtin.module(cpp-fan{from=threads pipeline=cse},func.func(cse))"]
        _, output = self.record("first.json", *flags, "-j3")
        self.assertEqual(self.record("again.json", *flags, "--replay=first.json")[1], output)

    def test_a_crash_is_replayed_as_far_as_it_went(self):
        first, _ = self.record("first.json", NESTED, "-j3", "--sched-seed=1")
        starts = sorted(task["ts"] for task in spans(first, "task"))
        cut = starts[len(starts) // 2]
        text = (self.folder / "first.json").read_text().replace(
            '"failed":0', '"interrupted":1').splitlines()
        kept = [line for line in text if '"cat":"task"' not in line
                or float(line.split('"ts":')[1].split(",")[0]) < float(cut)]
        self.save("\n".join(kept).encode(), "cut.json")
        tasks = schedule(self.record("again.json", NESTED, "--replay=cut.json")[0])[0]
        self.assertEqual(len(tasks), len(starts))
        self.assertEqual(tasks[:len(starts) // 2], schedule(first)[0][:len(starts) // 2])

    def test_a_crash_may_have_lost_a_task_that_others_waited_for(self):
        first, output = self.record("first.json", NESTED, "-j2", "--parallel-io=always")
        lost = min(spans(first, "task"), key=lambda task: task["ts"])["args"]["key"]
        lines = (self.folder / "first.json").read_text().replace(
            '"failed":0', '"interrupted":1').splitlines()
        self.save("\n".join(line for line in lines if f'"key":{lost},' not in line).encode(),
                  "cut.json")
        self.assertEqual(self.record("again.json", NESTED, "--parallel-io=always",
                                     "--replay=cut.json")[1], output)

    def test_a_terminal_does_not_change_the_tasks(self):
        flags = ["--canonicalize", "--cse", "--auto-split=always", "-o", "out.mlir"]
        self.record("first.json", *flags, "-j3")
        controller, terminal = pty.openpty()
        self.addCleanup(os.close, controller)
        self.addCleanup(os.close, terminal)
        subprocess.run(["braid-opt", "in.mlir", *flags, "--replay=first.json"], cwd=self.folder,
                       stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True)

    def refusal(self, *flags):
        result = self.run_tool("braid-opt", "in.mlir", *flags, "-o", "out.mlir", status=1)
        self.assertFalse((self.folder / "out.mlir").exists())
        return result.stderr

    def test_another_pipeline_is_refused(self):
        self.record("first.json", NESTED, "-j2")
        self.assertRegex(self.refusal(NESTED.replace("cse", "sccp"), "--replay=first.json"),
                         r"another pipeline, which has '.*,cse\)\)' where this run has '.*,sccp")
        self.assertIn("another pipeline", self.refusal("--replay=first.json"))
        self.run_tool("braid-opt", "in.mlir", "--pass-pipeline", NESTED[3:], "--replay=first.json")

    def test_another_input_is_refused_where_it_differs(self):
        lines = [f"func.func private @f{i}()\n" for i in range(10, 20)]
        self.save("".join(lines).encode(), "in.mlir")
        self.record("first.json", NESTED, "-j2")
        for changed, line in (([*lines[:6], lines[6].replace("@f", "@g"), *lines[7:]], 7),
                              (lines[:8], 9), ([*lines, "// more\n"], 11), ([], 1)):
            self.save("".join(changed).encode(), "in.mlir")
            self.assertIn(f"another input, which first differs on line {line}\n",
                          self.refusal(NESTED, "--replay=first.json"))

    def test_flags_that_change_the_tasks_are_noticed(self):
        for recorded, replayed in (("always", "false"), ("false", "always")):
            self.record("first.json", NESTED, "-j2", f"--parallel-io={recorded}")
            self.assertRegex(
                self.refusal(NESTED, "--replay=first.json", f"--parallel-io={replayed}"),
                "--replay: (this run has a|the trace goes on with a).* task for '.*record it again")

    def test_a_trace_of_release_0_1_replays_unless_its_tasks_have_changed(self):
        self.save("".join(f"func.func @f{i}(%x: i32) -> i32 {{\n  %y = arith.subi %x, %x : i32\n"
                          "  return %y : i32\n}\n" for i in range(4)).encode(), "in.mlir")
        nested, split = HERE / "version1_nested.json", HERE / "version1_split.json"
        again, _ = self.record("again.json", "-p=builtin.module(func.func(cse))",
                               f"--replay={nested}")
        self.assertEqual(schedule(again), schedule(validator.load(nested)))
        self.assertIn("record it again", self.refusal("--canonicalize", "--cse",
                                                      "--auto-split=always", f"--replay={split}"))

    def test_traces_that_cannot_be_replayed(self):
        self.record("first.json", NESTED, "-j2")
        self.assertIn("has 2 workers, not 3", self.refusal(NESTED, "--replay=first.json", "-j3"))
        self.assertIn("record it again", self.refusal(f"--replay={HERE / 'version1.json'}"))
        self.assertIn("not a Braid trace", self.refusal("--replay=in.mlir"))
        self.assertIn("first.json", self.refusal(NESTED, "--replay=first.json",
                                                 "--trace=first.json"))

    def test_a_simulated_schedule_can_be_viewed_compared_and_replayed(self):
        flags = ["--braid-cgscc=pipeline=cse", "--canonicalize", "--parallel-io=always"]
        _, output = self.record("first.json", *flags, "-j1", "--calibrate")
        for policy in ("steal", "fifo", "static", "locality{min-us=1}"):
            predicted = self.prof("simulate", "first.json", "-j6", f"--sched={policy}",
                                  "--trace=simulated.json")
            simulated = validator.load(self.folder / "simulated.json")
            validator.validate(simulated)
            self.assertEqual(validator.misbound_flows(simulated), [])
            self.assertEqual(simulated["otherData"]["policy"], policy)
            self.assertAlmostEqual(self.prof("report", "simulated.json")["wall_s"],
                                   predicted["wall_s"], delta=1e-4)
            again, same_output = self.record("again.json", *flags, "--replay=simulated.json")
            self.assertEqual(schedule(again), schedule(simulated))
            self.assertEqual(same_output, output)
        self.assertIn("simulated", self.run_tool("braid-prof", "report", "simulated.json").stdout)
        diff = self.prof("diff", "first.json", "simulated.json")
        self.assertEqual((diff["before_workers"], diff["after_workers"]), (1, 6))
        self.assertAlmostEqual(diff["wall"]["after_s"], predicted["wall_s"], delta=1e-4)
        self.run_tool("braid-prof", "html", "simulated.json", "-o", "page.html")

    def test_a_trace_of_the_first_release_can_be_simulated_into_one(self):
        predicted = self.prof("simulate", HERE / "version1.json", "-j3", "--trace=simulated.json")
        self.assertAlmostEqual(self.prof("report", "simulated.json")["wall_s"], predicted["wall_s"],
                               delta=1e-5)
        self.assertIn("record it again", self.refusal("--replay=simulated.json"))
