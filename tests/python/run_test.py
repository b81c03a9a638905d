"""Modules, pipelines, registration, failures and Ctrl-C."""

import dataclasses
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
import unittest
from pathlib import Path

import braid
from support import SOURCE, many, on_functions, run_on_module


def mlir_opt(source, *arguments):
    command = ["mlir-opt", *arguments]
    return subprocess.run(command, input=source.encode(), capture_output=True, check=True).stdout


def passes_in(trace):
    return [event for event in json.loads(trace)["traceEvents"] if event.get("cat") == "pass"]


class Running(unittest.TestCase):
    def test_the_ir_is_mlir_opts(self):
        expected = mlir_opt(SOURCE, "--canonicalize", "--cse").decode().rstrip()
        for pipeline in (
            "builtin.module(func.func(canonicalize,cse))",
            "canonicalize,cse",
            on_functions("canonicalize", "cse"),
        ):
            for policy in ("steal", "fifo", "static", "serial", "locality{min-us=5}"):
                module = braid.Module(SOURCE)
                result = module.run(pipeline, workers=3, policy=policy, seed=1, trace=True)
                self.assertEqual(str(module).rstrip(), expected)
                self.assertEqual(json.loads(result.trace)["otherData"]["policy"], policy)

    def test_bytecode(self):
        bytecode = mlir_opt(SOURCE, "--emit-bytecode")
        self.assertEqual(str(braid.Module(bytecode)), str(braid.Module(SOURCE)))

    def test_a_parse_error_has_its_place(self):
        with self.assertRaisesRegex(braid.ParseError, "é.mlir:2:3: error") as caught:
            braid.Module("\n  nope", "é.mlir")
        self.assertEqual(caught.exception.diagnostics[0].location.line, 2)

    def test_bad_settings(self):
        module = braid.Module(SOURCE)
        for options in ({"workers": 0}, {"workers": 1025}, {"policy": "lifo"}, {"order": "up"}):
            with self.assertRaisesRegex(ValueError, f"^{list(options)[0]}"):
                module.run("cse", **options)
        with self.assertRaisesRegex(ValueError, "no option 'size'; it has min-us, places"):
            module.run("cse", policy="locality{size=1}")
        for text in ("nope", "builtin.module(nope)"):
            with self.assertRaisesRegex(ValueError, "'nope' does not refer"):
                module.run(text)

    def test_a_callable_runs_between_mlirs_passes_on_every_worker(self):
        barrier, seen = threading.Barrier(8), []

        def look(op, context):
            barrier.wait()
            seen.append([child.name for child in op.children])

        definition = braid.Pass(look, "Look", "look-around", "Looks", "func.func")
        pipeline = braid.Pipeline("canonicalize", definition, "convert-func-to-llvm")
        result = many(8).run(pipeline, workers=8, trace=True)
        self.assertEqual(seen, [["arith.constant", "func.return"]] * 8)
        looks = [event for event in passes_in(result.trace) if event["name"] == "look-around"]
        self.assertEqual(len({event["tid"] for event in looks}), 8)

    def test_text_names_registered_passes(self):
        seen = []

        def note_name(op, context):
            seen.append(op.symbol)

        braid.register(braid.Pass(note_name, serial=True))
        module = braid.Module(SOURCE)
        module.run("builtin.module(func.func(cse,note-name))", workers=4, seed=1)
        module.run("braid-dynamic{on=children dynamic-pipeline=note-name}", workers=4, seed=2)
        self.assertEqual(seen, ["a", "b", "a", "b"])
        braid.register(braid.Pass(lambda op, context: seen.clear(), argument="note-name"))
        module.run("note-name")
        self.assertEqual(seen, [])
        braid.unregister("note-name")
        with self.assertRaisesRegex(braid.PassError, "no longer registered"):
            module.run("note-name")
        with self.assertRaisesRegex(ValueError, "already a native pass"):
            braid.register(braid.Pass(note_name, argument="cse"))
        with self.assertRaisesRegex(RuntimeError, "running pass cannot register"):
            module.run(lambda op, context: braid.register(note_name))

    def test_diagnostics_come_in_source_order(self):
        def complain(op, context):
            op.emit_warning(f"100%s {op.symbol}")
            if op.symbol == "f7":
                context.fail("not this one")

        with tempfile.TemporaryDirectory() as folder:
            with self.assertRaisesRegex(braid.PassError, "many.mlir:8:1: error: not") as caught:
                many(30).run(on_functions(complain), workers=8, seed=3, trace=f"{folder}/t.json")
            self.assertEqual(Path(folder, "t.json").read_text(), caught.exception.trace)
        warnings = [d.message for d in caught.exception.diagnostics if d.severity == "warning"]
        self.assertEqual(warnings, [f"100%s f{i}" for i in range(30)])

    def test_the_first_exception_reaches_the_caller_with_its_traceback(self):
        def culprit(op):
            if int(op.symbol[1:]) >= 5:
                raise KeyError(op.symbol)

        for seed in range(1, 6):
            try:
                many(30).run(on_functions(lambda op, context: culprit(op)), workers=8, seed=seed)
            except KeyError as error:
                text = "".join(traceback.format_exception(error))
            self.assertIn("in culprit", text)
            self.assertIn("KeyError: 'f5'\nin pass 'lambda', on 'func.func' @f5", text)

    def test_an_immutable_exception(self):
        @dataclasses.dataclass(frozen=True)
        class Frozen(Exception):
            pass

        def fail(op, context):
            raise Frozen()

        self.assertRaises(Frozen, many(1).run, fail)

    def test_a_module_has_one_run_at_a_time(self):
        module = braid.Module(SOURCE)
        with self.assertRaisesRegex(RuntimeError, "in use"):
            module.run(lambda op, context: module.run("cse"))

    def test_threads_share_a_pipeline(self):
        barrier, modules = threading.Barrier(3), [many(4) for _ in range(3)]
        pipeline = braid.Pipeline(lambda op, context: barrier.wait(), "canonicalize")
        threads = [threading.Thread(target=module.run, args=[pipeline]) for module in modules]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertFalse(any("subi" in str(module) for module in modules))

    def test_the_manuals_example(self):
        example = Path(__file__).parents[2] / "docs/examples/by_size.py"
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.mlir").write_text(SOURCE)
            command = [sys.executable, "-B", example, "in.mlir", "t.json"]
            output = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
            self.assertEqual(len(passes_in(Path(folder, "t.json").read_text())), 1 + 2 * 4)
        self.assertEqual(output, mlir_opt(SOURCE, "--canonicalize"))


class DynamicPipelines(unittest.TestCase):
    def test_singly(self):
        def simplify_b(op, context):
            context.run("canonicalize", context.lookup("b"))

        text = str(run_on_module(simplify_b))
        self.assertIn("muli", text)
        self.assertNotIn("subi", text)

    def test_at_once_without_the_gil(self):
        barrier = threading.Barrier(4)
        inner = braid.Pipeline(lambda op, context: barrier.wait(), "canonicalize")
        module = many(4)
        module.run(lambda op, context: context.run_all((inner, f) for f in op.children), workers=4)
        self.assertNotIn("subi", str(module))

    def test_dialects_must_be_declared(self):
        def lower(op, context):
            context.run_all(("convert-arith-to-llvm", function) for function in op.children)

        with self.assertRaisesRegex(braid.PassError, "needs dialect 'llvm'"):
            run_on_module(lower)
        module = run_on_module(lower, pipelines=["convert-arith-to-llvm"])
        self.assertIn("llvm.mlir.constant", str(module))
        with self.assertRaisesRegex(ValueError, "'nope' does not refer"):
            run_on_module(lower, pipelines=["nope"])

    def test_a_failure_can_be_caught(self):
        def attempt(op, context):
            with self.assertRaises(braid.PipelineFailed):
                context.run("braid-fail", op.children[0])

        run_on_module(attempt)

    def test_overlap_and_recursion_are_refused(self):
        with self.assertRaisesRegex(braid.PassError, "another is in flight"):
            run_on_module(lambda op, context: context.run_all([("cse", op), ("cse", op)]))

        def forever(op, context):
            context.run(forever)

        with self.assertRaises(RecursionError):
            run_on_module(forever)


class Interrupts(unittest.TestCase):
    def interrupt(self, module, pipeline):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            module.run(pipeline, workers=4)
        self.assertEqual(threading.active_count(), 1)
        module.run("canonicalize")
        self.assertNotIn("subi", str(module))

    @staticmethod
    def press(*_):
        os.kill(os.getpid(), signal.SIGINT)

    def test_native_passes(self):
        self.interrupt(many(5000), braid.Pipeline(self.press, "func.func(braid-spin{us=500000})"))

    def test_python_passes_that_never_return(self):
        barrier = threading.Barrier(4, self.press)

        def spin(op, context):
            barrier.wait()
            while True:
                if op.symbol in ("f0", "f1"):
                    str(op)

        dynamic = braid.Pass(lambda op, context: context.run(spin))
        self.interrupt(many(4), on_functions(dynamic))


if __name__ == "__main__":
    unittest.main()
