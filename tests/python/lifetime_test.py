"""How long callables and handles last. The collector is off, so a cycle counts as a leak."""

import gc
import threading
import unittest
import weakref

import braid
from support import many, on_functions, run_on_module


class Probe:
    def __init__(self, action=lambda op, context: None):
        self.action = action

    def __call__(self, op, context):
        self.action(op, context)


def raise_error(op, context):
    raise KeyError(op.symbol)


class Callables(unittest.TestCase):
    def setUp(self):
        gc.disable()
        self.addCleanup(gc.enable)

    def test_it_ends_with_its_pipeline(self):
        kept = []
        for action, expected in [
            (lambda op, context: kept.append((op, context)), None),
            (lambda op, context: context.fail("no"), braid.PassError),
            (raise_error, KeyError),
        ]:
            with self.subTest(expected=expected):
                module, probe, raised = many(64), Probe(action), None
                watch, pipeline = weakref.ref(probe), on_functions(probe)
                del probe
                try:
                    module.run(pipeline, workers=8, seed=1)
                except Exception as error:
                    raised = type(error)
                self.assertIs(raised, expected)
                self.assertIsNotNone(watch())
                del pipeline
                self.assertIsNone(watch())

    def test_it_outlives_every_other_reference_in_a_run(self):
        watches, calls, barrier = [], [], threading.Barrier(8)

        def collect(op, context):
            barrier.wait()
            gc.collect()
            calls.append(watches[0]() is not None)

        def start(module, context):
            probe = Probe(collect)
            watches.append(weakref.ref(probe))
            pipeline = on_functions(probe)
            del probe
            context.run(pipeline)

        many(32).run(start, workers=8)
        self.assertEqual(calls, [True] * 32)
        self.assertIsNone(watches[0]())

    def test_a_registration_holds_it(self):
        probe = Probe()
        watch = weakref.ref(probe)
        braid.register(probe)
        del probe
        many(16).run("func.func(probe)", workers=8)
        self.assertIsNotNone(watch())
        braid.unregister("probe")
        self.assertIsNone(watch())

    def test_a_cycle_through_a_pipeline_is_collected(self):
        probe = Probe()
        watch, probe.pipeline = weakref.ref(probe), on_functions(probe)
        many(16).run(probe.pipeline, workers=8)
        del probe
        gc.collect()
        self.assertIsNone(watch())


class Handles(unittest.TestCase):
    def assert_dead(self, op, value, reason):
        for use in (
            lambda: op.name,
            lambda: op.operands,
            lambda: op.attributes,
            lambda: op.location,
            lambda: list(op.walk()),
            lambda: op.insert_after("func.return"),
            op.erase,
            lambda: str(op),
            lambda: value.type,
            lambda: value.users,
        ):
            with self.assertRaisesRegex(braid.HandleError, reason):
                use()
        self.assertIn(reason, repr(op))

    def test_after_the_pass(self):
        kept = []

        def keep(module, context):
            op = next(module.walk("arith.muli"))
            kept.extend([op, op.result, op.attributes, context])

        run_on_module(keep)
        gc.collect()
        op, value, attributes, context = kept
        self.assert_dead(op, value, "has returned")
        for use in (attributes.__len__, context.fail, context.op_cost, lambda: context.run("")):
            self.assertRaises(braid.HandleError, use)

    def test_after_an_erasure_around_it(self):
        def erase(module, context):
            op = next(module.walk("arith.subi"))
            value = op.parent.regions[0][0].arguments[0]
            op.parent.erase()
            anchor = next(module.walk("func.return"))
            for _ in range(8):  # which are likely to take the same addresses
                anchor.insert_before("arith.subi", anchor.operands * 2, ["i32"])
            self.assert_dead(op, value, "was erased")

        run_on_module(erase)

    def test_a_walk_skips_what_is_erased(self):
        def erase(module, context):
            names = []
            for op in module.walk():
                names.append(op.name)
                if op.symbol == "a":
                    for function in module.children:
                        function.erase()
            self.assertEqual(names, ["builtin.module", "func.func"])

        run_on_module(erase)

    def test_after_a_pipeline_around_it(self):
        def simplify(module, context):
            op = next(module.walk("arith.muli"))
            function, value = op.parent, op.result
            context.run("canonicalize", function)
            self.assert_dead(op, value, "a pipeline has since run")
            self.assertEqual(function.symbol, "a")

        run_on_module(simplify)

    def test_in_another_thread_or_an_inner_pass(self):
        def share(module, context):
            op, checked = next(module.walk("arith.muli")), []
            value = op.result

            def check(*_):
                self.assert_dead(op, value, "another thread")
                checked.append(True)

            thread = threading.Thread(target=check)
            thread.start()
            thread.join()
            context.run(check, module.children[1])
            self.assertEqual((checked, op.name), ([True, True], "arith.muli"))

        run_on_module(share)


if __name__ == "__main__":
    unittest.main()
