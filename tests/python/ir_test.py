"""Reading and changing the IR from a pass, and the edits that are refused."""

import copy
import pickle
import unittest

import braid
from support import SOURCE, on_functions, run_on_module


def first(op, name):
    return next(op.walk(name))


class Reading(unittest.TestCase):
    def test_structure(self):
        def look(module, context):
            a = module.children[0]
            self.assertEqual(
                [op.name for op in a.walk()],
                ["func.func", "arith.constant", "arith.muli", "func.return"],
            )
            constant, multiply, _ = a.children
            self.assertEqual(multiply.operands, [a.regions[0][0].arguments[0], constant.result])
            self.assertIs(multiply.operands[1].owner, constant)
            self.assertEqual(constant.result.users, [multiply])
            self.assertEqual(constant.result.type, "i32")
            self.assertEqual(str(multiply.location), "in.mlir:3:8")
            self.assertEqual((multiply.parent, module.parent, multiply.symbol), (a, None, None))
            self.assertEqual(str(constant), "%c1_i32 = arith.constant 1 : i32")

        run_on_module(look)

    def test_analyses_follow_changes(self):
        def look(module, context):
            a, b = module.children
            graph = context.call_graph()
            self.assertEqual((graph.callees, graph.components), ({a: [], b: [a]}, [[a], [b]]))
            self.assertIs(context.lookup(first(b, "func.call").attributes["callee"]), a)
            self.assertEqual((context.op_cost(), context.op_cost(a)), (8, 3))
            context.run("canonicalize", a)
            self.assertEqual((context.op_cost(), context.op_cost(a)), (6, 1))
            b.erase()
            self.assertIsNone(context.lookup("b"))
            self.assertEqual(context.op_cost(), 2)
            with self.assertRaisesRegex(ValueError, "not a symbol table"):
                context.call_graph(a)

        run_on_module(look)


class Changing(unittest.TestCase):
    def test_attributes(self):
        values = {"t.a": True, "t.b": -3, "t.c": 0.5, "t.d": "é\0", "t.e": [1, {"x": None}]}
        kept = []

        def mark(module, context):
            attributes = module.children[0].attributes
            attributes.update(values)
            self.assertEqual({name: attributes[name].value for name in values}, values)
            attributes["t.a"] = braid.Attribute(f"{2**100} : ui128")
            self.assertEqual(attributes["t.a"].value, 2**100)
            attributes["sym_visibility"] = "private"
            for name in [*values, "sym_visibility"]:
                del attributes[name]
            self.assertEqual(sorted(attributes), ["function_type", "sym_name"])
            kept.append(first(module, "arith.constant").attributes["value"])
            attributes["t.copy"] = kept[0]
            for bad, error in [(set(), TypeError), (2**63, OverflowError), ({"": 1}, ValueError)]:
                with self.assertRaises(error):
                    attributes["t.bad"] = bad
            with self.assertRaises(TypeError):
                attributes["sym_name"] = 1

        self.assertIn("-> i32 attributes {t.copy = 1 : i32}", str(run_on_module(mark)))
        other = run_on_module(lambda op, context: op.attributes.update({"t.copy": kept[0]}))
        self.assertIn("module attributes {t.copy = 1 : i32}", str(other))

    def test_a_rewrite(self):
        def subtract_to_zero(function, context):
            for op in function.walk("arith.subi"):
                value = braid.Attribute("0 : i32")
                zero = op.insert_before("arith.constant", [], ["i32"], {"value": value})
                total = op.insert_after("math.absi", [zero.result], ["i32"])
                op.result.replace_all_uses_with(total.result)
                op.erase()

        module = braid.Module(SOURCE)
        module.run(on_functions(braid.Pass(subtract_to_zero, dialects=["math"])), workers=2)
        self.assertIn("%1 = math.absi %c0_i32 : i32\n    return %1", str(module))
        self.assertNotIn("subi", str(module))

    def test_edits_that_could_crash_are_refused(self):
        def try_all(module, context):
            a, b = module.children
            constant, subtract = first(a, "arith.constant"), first(b, "arith.subi")
            for message, edit in [
                ("still used", constant.erase),
                ("its own op", module.erase),
                ("its own op", lambda: module.insert_after("func.return")),
                ("cannot be seen", lambda: subtract.result.replace_all_uses_with(constant.result)),
                ("cannot be seen", lambda: subtract.insert_after("func.return", [constant.result])),
                ("no op 'arith.nope'", lambda: subtract.insert_after("arith.nope")),
                ("'math' is not loaded", lambda: subtract.insert_after("math.absi")),
                ("'llvm' is not loaded", lambda: a.insert_after("func.call", [], ["!llvm.ptr"])),
                ("is not a type", lambda: a.insert_after("func.call", [], ["i32 i32"])),
            ]:
                with self.assertRaisesRegex(ValueError, message):
                    edit()

        self.assertEqual(str(run_on_module(try_all)), str(braid.Module(SOURCE)))

    def test_an_attribute_with_a_default_is_never_null(self):
        def try_all(module, context):
            multiply = first(module, "arith.muli")
            with self.assertRaisesRegex(TypeError, "always has"):
                multiply.attributes.clear()
            with self.assertRaisesRegex(TypeError, "cannot be 'nsw'"):
                operands = multiply.operands
                multiply.insert_before("arith.muli", operands, ["i32"], {"overflowFlags": "nsw"})

        self.assertEqual(str(run_on_module(try_all)), str(braid.Module(SOURCE)))

    def test_the_wrong_kind_of_handle(self):
        def try_all(module, context):
            op = first(module, "arith.muli")
            for use in (
                lambda: context.fail("no", op.result),
                lambda: context.op_cost(op.block),
                lambda: context.run("cse", op.block),
                lambda: context.call_graph(op.result),
                lambda: op.result.replace_all_uses_with(op),
                lambda: op.insert_after("func.return", [op]),
                lambda: copy.copy(op),
            ):
                self.assertRaises(TypeError, use)

        run_on_module(try_all)

    def test_a_copy_shares_nothing_native(self):
        kept = []
        module = run_on_module(lambda op, context: kept.extend(op.children[0].attributes.values()))
        for copied in (copy.deepcopy(kept), pickle.loads(pickle.dumps(kept))):
            self.assertEqual([each.value for each in copied], [kept[0], "a"])
        del copied
        self.assertRaises(TypeError, copy.deepcopy, module)
        self.assertIn("@a", str(module))

    def test_no_native_pass_sees_invalid_ir(self):
        def damage(op, context):
            first(op, "func.return").insert_before("arith.addi", [], ["i32"])

        def damage_and_run(op, context):
            damage(op, context)
            context.run("canonicalize")

        with self.assertRaisesRegex(ValueError, "not valid at this point"):
            run_on_module(damage_and_run)
        module = braid.Module(SOURCE)
        with self.assertRaisesRegex(braid.PassError, "'arith.addi' op expected 2 operands"):
            module.run(braid.Pipeline(damage, "canonicalize"))
        with self.assertRaisesRegex(braid.PassError, "left the module invalid"):
            module.run("canonicalize")
        self.assertIn('"arith.addi"()', str(module))


if __name__ == "__main__":
    unittest.main()
