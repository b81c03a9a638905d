"""Output flows while a run goes on, and what is waiting survives the run's end."""

import os
import random
import re
import select
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import PLUGINS, SANITIZED, ProcessTest, functions

FIRST_SEED = int(os.environ.get("BRAID_FIRST_SEED", 1))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("BRAID_SEEDS", 60)))

LOAD = [f"--load-braid-plugin={PLUGINS}/journal.so", f"--load-pass-plugin={PLUGINS}/cpp_passes.so"]
DUMP = "--mlir-print-ir-before=test-journal"
STEPS = "test-journal{step=0},cse,test-journal{step=1},test-journal{step=2}"
AGAIN = "// The last output for the op that is to blame, again:\n"

# Each gives the elements of a pipeline for a module of modules of functions.
PIPELINES = [
    f"builtin.module(func.func({STEPS}))",
    f"braid-dynamic{{on=descendants op-name=func.func dynamic-pipeline={STEPS}}}",
    f"builtin.module(braid-dynamic{{on=children dynamic-pipeline={STEPS}}})",
    f"builtin.module(cpp-fan{{pipeline={{{STEPS}}}}})",
    "builtin.module(func.func(test-journal{step=0}),symbol-privatize,any(test-journal{step=1}))",
]
STATUSES = {"abort": -signal.SIGABRT, "fault": -signal.SIGSEGV, "exit": 7, "fatal": 1}


def modules(rng):
    def function(name):
        body = "".join(f"%{i} = arith.addi %a, %a : i32\n" for i in range(rng.randrange(40)))
        return f"func.func @{name}(%a: i32) {{\n{body}return\n}}\n"

    return "".join("module {\n" + "".join(function(f"f{m}_{i}") for i in range(25)) + "}\n"
                   for m in range(4))


def items(errors):
    """Cuts standard error into its dumps and diagnostics, up to Braid's own last words."""
    errors = re.split(f"^(?:{AGAIN}|braid-opt: |LLVM ERROR)", errors, flags=re.M)[0]
    return [item for item in re.split(r"^(?=// -----// |in\.mlir:\d+:\d+: remark)", errors,
                                      flags=re.M) if item]


def symbol_of(item):
    return re.search(r"func.func (?:private )?@(\w+)", item)[1]


def by_symbol(texts):
    groups = {}
    for text in texts:
        groups.setdefault(symbol_of(text), []).append(text)
    return groups


def files_under(folder):
    return {path.relative_to(folder): path.read_text()
            for path in folder.rglob("*") if path.is_file()}


def heed_signals():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Journalled(ProcessTest):
    def begin(self, pipeline, *flags, at="", how=""):
        """Standard error goes to a file, and the process gets a group of its own."""
        (self.folder / "journal").write_text("")
        with open(self.folder / "errors", "w") as errors:
            return self.start("braid-opt", "in.mlir", *LOAD, "-p", f"builtin.module({pipeline})",
                              *flags, env={"JOURNAL": "journal", "END_AT": at, "END_HOW": how},
                              stderr=errors, start_new_session=True, preexec_fn=heed_signals)

    def errors(self):
        return (self.folder / "errors").read_text()

    def journal(self):
        return [line.split() for line in (self.folder / "journal").read_text().splitlines()]

    def await_(self, process, condition):
        while not condition():
            self.assertIsNone(process.poll())
            time.sleep(0.001)


class SeededEnds(Journalled):
    def end_at_random(self, rng, pipeline, flags, calls):
        """Returns the symbol that is to blame, if any."""
        how = rng.choice([*STATUSES, signal.SIGTERM, signal.SIGINT, signal.SIGTERM])
        flags = [*flags, "-o", "out.mlir", f"-j{rng.choice([1, 2, 3, 8])}",
                 f"--sched={rng.choice(['steal', 'fifo', 'static'])}",
                 f"--sched-seed={rng.randrange(100)}"]
        point = rng.randrange(1, calls)
        if how in STATUSES:
            process = self.begin(pipeline, *flags, at=str(point), how=how)
        else:
            # The last call hangs, so that the signal cannot come too late.
            process = self.begin(pipeline, *flags, at=str(calls), how="hang")
            self.await_(process, lambda: len(self.journal()) >= point)
            process.send_signal(how)
        self.finish(process, STATUSES[how] if how in STATUSES else -how)
        with self.assertRaises(ProcessLookupError):
            os.killpg(process.pid, 0)
        ends = [line[0] for line in self.journal() if "ends" in line]
        return ends[0] if how in STATUSES else None

    def finished(self):
        """The symbol and step of each call up to the last, after which others may run on."""
        for symbol, step, *ends in self.journal():
            yield symbol, int(step)
            if ends:
                return

    def check_stream(self, whole, guilty, items_per_step):
        got, wanted = items(self.errors()), by_symbol(whole)
        groups = by_symbol(got)
        for symbol, texts in groups.items():
            self.assertEqual(texts, wanted[symbol][:len(texts)])
        for symbol, step in self.finished():
            self.assertGreaterEqual(len(groups.get(symbol, [])), (step + 1) * items_per_step)
        others = iter(whole)
        self.assertTrue(all(text in others for text in got if symbol_of(text) != guilty))
        if guilty:
            shown = items(self.errors().rpartition(AGAIN)[2])
            self.assertEqual(shown[-1], groups[guilty][-1])

    def check_tree(self, whole):
        got = files_under(self.folder / "tree")
        self.assertEqual(got, {path: whole.get(path) for path in got})
        groups = by_symbol(got.values())
        for symbol, step in self.finished():
            self.assertGreater(len(groups.get(symbol, [])), step)

    def trial(self, seed):
        rng = random.Random(seed)
        (self.folder / "in.mlir").write_text(modules(rng))
        (self.folder / "out.mlir").write_text("old")
        pipeline = rng.choice(PIPELINES)
        dumps = rng.choice(["stream", "stream", "tree", None])
        flags = [DUMP] if dumps else []

        def tree(name):
            subprocess.run(["rm", "-rf", self.folder / name], check=True)
            return [f"--mlir-print-ir-tree-dir={name}"] if dumps == "tree" else []

        self.finish(self.begin(pipeline, *flags, *tree("whole"), "-j1"))
        whole, calls = items(self.errors()), len(self.journal())
        guilty = self.end_at_random(rng, pipeline, flags + tree("tree"), calls)
        self.check_stream(whole, guilty, 2 if dumps == "stream" else 1)
        if dumps == "tree":
            self.check_tree(files_under(self.folder / "whole"))
        self.assertEqual((self.folder / "out.mlir").read_text(), "old")
        self.assertLessEqual(set(os.listdir(self.folder)),
                             {"in.mlir", "out.mlir", "errors", "journal", "tree", "whole"})

    def test_all_that_was_finished_is_there_in_order(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.trial(seed)


class Flow(Journalled):
    ONE_STEP = "func.func(test-journal)"

    def hang_at(self, symbol, pipeline, *flags):
        """Returns once every function has been through the pass, or hangs in it."""
        process = self.begin(pipeline, "-j2", "--sched=fifo", *flags, at=symbol, how="hang")
        self.await_(process, lambda: len(self.journal()) == 40)
        return process

    def test_output_goes_as_soon_as_all_before_it_has(self):
        process = self.hang_at("f20", self.ONE_STEP, DUMP)
        self.await_(process, lambda: "in.mlir:21:1: remark" in self.errors())
        self.assertEqual(list(by_symbol(items(self.errors()))), [f"f{i}" for i in range(21)])

    def test_dumps_flow_out_of_dynamic_pipelines(self):
        pipeline = "braid-dynamic{on=children dynamic-pipeline=test-journal}"
        process = self.hang_at("f0", pipeline, DUMP)
        self.await_(process, lambda: "@f0" in self.errors())

    def test_a_stopped_run_names_the_pass_and_the_function(self):
        process = self.hang_at("f20", self.ONE_STEP)
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assertRegex(self.errors(), r"(?s)@f39.*stopped by SIGTERM\n.*  worker \d was in pass "
                         r"'test-journal' on 'func.func' @f20 at in.mlir:21:1\n")

    def test_a_fatal_error_comes_after_what_was_waiting(self):
        self.finish(self.begin(self.ONE_STEP, "-j2", "--sched=static", at="f39", how="fatal"), 1)
        self.assertRegex(self.errors(), r"(?s)@f39.*\nLLVM ERROR: a pass gave up\n$")

    def peak_mib(self, process):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10

    @unittest.skipIf(SANITIZED, "a sanitizer holds on to freed memory")
    def test_what_must_wait_leaves_memory_and_comes_back_whole(self):
        note = "x" * (1 << 20)
        (self.folder / "in.mlir").write_text(functions(40).replace(
            "() {", "() attributes {t.note = #note} {").replace(
            "func.func @f0", f'#note = "{note}"\nfunc.func @f0'))
        pipeline = "func.func(cse,cse,cse,test-journal)"
        without = self.peak_mib(self.hang_at("f0", pipeline, "--mlir-print-op-on-diagnostic=0"))
        process = self.hang_at("f0", pipeline, "--mlir-print-ir-before-all",
                               "--mlir-print-op-on-diagnostic=0")
        self.assertLess(self.peak_mib(process) - without, 80)  # half of what is waiting
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assertEqual(self.errors().count(f'"{note}"'), 40 * 4)

        dumps = ["in.mlir", "-p", "builtin.module(func.func(cse,cse))", "--mlir-print-ir-after-all"]
        self.assertTrue(self.opt(*dumps, "-j4", "--sched=static") == self.opt(*dumps, "-j1"))

    @unittest.skipIf(SANITIZED, "a sanitizer holds on to freed memory")
    def test_a_reproducer_holds_no_copy_of_the_weights(self):
        blob = "0x01000000" + "AB" * (1 << 20)
        users = "".join(f"func.func @f{i}() attributes {{t.a = dense_resource<b{i}> : "
                        f"tensor<{1 << 20}xi8>}} {{ return }}\n" for i in range(40))
        blobs = ",\n".join(f'b{i}: "{blob}"' for i in range(40))
        (self.folder / "in.mlir").write_text(
            f"{users}{{-#\ndialect_resources: {{\nbuiltin: {{\n{blobs}\n}}\n}}\n#-}}\n")
        without = self.peak_mib(self.hang_at("f0", self.ONE_STEP))
        flag = "--mlir-pass-pipeline-crash-reproducer=repro.mlir"
        process = self.hang_at("f0", self.ONE_STEP, flag)
        self.assertLess(self.peak_mib(process) - without, 40)  # half of the text
        process.send_signal(signal.SIGABRT)
        self.finish(process, -signal.SIGABRT)
        self.assertEqual((self.folder / "repro.mlir").read_text().count(blob), 40)


class LastWords(Journalled):
    def test_names_stay_text_on_one_line(self):
        (self.folder / "in.mlir").write_text('func.func @"a\\0A\\1B[2J\\C2\\9Bé"() { return }')
        self.finish(self.begin("func.func(test-journal)", at="1", how="abort"), -signal.SIGABRT)
        self.assertIn("on 'func.func' @a\\0A\\1B[2J\\C2\\9Bé at in.mlir:1:1\n", self.errors())

    @unittest.skipIf(SANITIZED, "a sanitizer has its own allocator")
    def test_a_crash_that_leaves_the_allocator_locked_still_ends(self):
        for is_told_to in (False, True):
            process = self.start("braid-opt", "in.mlir", "-j2", DUMP.replace("journal", "jam"),
                                 f"--load-braid-plugin={PLUGINS}/jam.so", "--sched=static", "-p",
                                 "builtin.module(func.func(test-jam))",
                                 env={"LD_PRELOAD": f"{PLUGINS}/jam.so"})
            seen = ""
            while "crashed with SIGABRT" not in seen:
                line = process.stderr.readline()
                self.assertTrue(line, seen)
                seen += line
            self.assertIn("@f39", seen)
            if is_told_to:
                process.terminate()
            self.assertEqual(process.wait(), -signal.SIGABRT)

    def test_a_slow_reader_gets_everything(self):
        (self.folder / "in.mlir").write_text(functions(700))
        (self.folder / "journal").write_text("")
        process = self.start("braid-opt", "in.mlir", *LOAD, DUMP, "-j2", "--sched=fifo", "-p",
                             "builtin.module(func.func(test-journal))",
                             env={"JOURNAL": "journal", "END_AT": "f0", "END_HOW": "hang"})
        self.await_(process, lambda: len(self.journal()) > 600)
        finished = len(self.journal())
        process.terminate()
        seen = b""
        for _ in range(10):  # for longer than the handler waits for a reader that has stopped
            time.sleep(0.5)
            seen += os.read(process.stderr.fileno(), 8192)
        errors = seen.decode() + self.finish(process, -signal.SIGTERM)[1]
        self.assertGreaterEqual(errors.count("remark: step"), finished)
        self.assertIn("stopped by SIGTERM", errors)

    def test_workers_that_exit_together_lose_nothing(self):
        first = functions(200) + "func.func @last() { return }\n"
        (self.folder / "in.mlir").write_text(f"module {{\n{first}}}\n" * 2)
        for _ in range(10):
            self.finish(self.begin("builtin.module(braid-dynamic{on=children "
                                   "dynamic-pipeline=test-journal})", "-j4", "--sched=static",
                                   at="last", how="exit"), 7)
            self.assertGreaterEqual(self.errors().count("remark: step"), len(self.journal()))

    def test_a_local_reproducer_is_written_while_other_workers_have_things_to_say(self):
        (self.folder / "in.mlir").write_text(functions(1000))
        for _ in range(5):
            self.finish(self.begin("func.func(cse,test-journal)", "-j3",
                                   "--mlir-pass-pipeline-crash-reproducer=repro.mlir",
                                   "--mlir-pass-pipeline-local-reproducer", at="700", how="abort"),
                        -signal.SIGABRT)
            self.assertIn("func.func(test-journal", (self.folder / "repro.mlir").read_text())

    def test_a_pipe_that_nobody_reads_does_not_hold_a_signal_up(self):
        (self.folder / "in.mlir").write_text(functions(5000))
        for workers in ("-j1", "-j3"):
            reader, writer = os.pipe()
            self.addCleanup(os.close, reader)
            self.addCleanup(os.close, writer)
            process = self.start("braid-opt", "in.mlir", workers, "--mlir-print-ir-after-all", "-p",
                                 "builtin.module(func.func(cse))", stderr=writer)
            self.await_(process, lambda: not select.select([], [writer], [], 0)[1])
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)


class Tree(ProcessTest):
    def dump(self, *flags, status=0):
        return self.opt("in.mlir", "-p", "builtin.module(any(cse))", "--mlir-print-ir-after-all",
                        "--mlir-print-ir-tree-dir=tree", *flags, status=status)

    def test_long_names_are_shortened_and_stay_apart(self):
        (self.folder / "in.mlir").write_text(functions(2).replace("@f", "@" + "f" * 300))
        self.dump("--verify-diagnostics")
        files = files_under(self.folder / "tree")
        self.assertEqual([path.name for path in files], ["0_0_cse.mlir"] * 2)

    def test_ops_that_share_a_directory_each_keep_their_dumps(self):
        (self.folder / "in.mlir").write_text("module attributes {t.a} {}\nmodule {}\n")
        self.dump()
        self.assertEqual(sorted(path.name for path in files_under(self.folder / "tree")),
                         ["0_0_cse.mlir", "0_1_cse.mlir"])

    def test_a_dump_that_cannot_be_written_fails_the_run(self):
        (self.folder / "tree").write_text("a file")
        _, errors = self.dump("-o", "out.mlir", status=1)
        self.assertRegex(errors, "cannot write IR dump 'tree/.*': Not a directory")
        self.assertFalse((self.folder / "out.mlir").exists())
