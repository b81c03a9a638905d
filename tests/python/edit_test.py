import math
import pickle
import unittest

import braid
from support import run_on_module

LOOP = """\
func.func @f(%n: index, %x: i32) -> i32 {
  %r = scf.for %i = %n to %n step %n iter_args(%sum = %x) -> i32 {
    %fixed = arith.muli %x, %x : i32
    %next = arith.subi %sum, %fixed : i32
    scf.yield %next : i32
  }
  return %r : i32
}
func.func @g(%y: i32) -> i32 { return %y : i32 }
"""


def one(op, name):
    return next(op.walk(name))


def names(op):
    return [child.name for child in op.children]


class EditTest(unittest.TestCase):
    def edit(self, function, **options):
        return str(run_on_module(lambda module, _: function(module), LOOP, **options))

    def test_changing_the_list_of_operands_changes_the_op(self):
        def change(module):
            op = one(module, "arith.subi")
            a, b = stale = op.operands
            op.operands[0] = b
            self.assertEqual(op.operands, [b, b])
            stale[-1] = a
            self.assertEqual((op.operands, stale), ([b, a], [b, a]))
            del op.operands[0]
            op.operands.append(a)
            op.operands += [b]
            self.assertEqual(op.operands, [a, a, b])
            op.operands = [a, b]
            op.operands.reverse()

        self.assertRegex(self.edit(change), r"arith.subi %\d, %arg3")

    def test_a_bad_operand_changes_nothing(self):
        def change(module):
            op, inner = one(module, "func.return"), one(module, "arith.subi").result
            foreign = module.children[1].regions[0][0].arguments[0]
            for index, value, error in [(0, inner, ValueError), (0, foreign, ValueError),
                                        (0, op, TypeError), (1, op.operands[0], IndexError)]:
                with self.assertRaises(error):
                    op.operands[index] = value
            operands = op.operands
            constant = op.insert_before("arith.constant", [], ["i64"], {"value": 1})
            with self.assertRaisesRegex(ValueError, "cannot have operands"):
                constant.operands = operands
            operands = constant.operands
            constant.erase()
            with self.assertRaises(braid.HandleError):
                operands.clear()

        self.assertEqual(self.edit(change), str(braid.Module(LOOP)))

    def test_no_other_view_takes_a_change(self):
        def change(module):
            loop = one(module, "scf.for")
            block = loop.regions[0][0]
            loop.attributes["a"] = [{"k": 1}]
            array = loop.attributes["a"].value
            self.assertEqual(pickle.loads(pickle.dumps(array)), [{"k": 1}])
            for view, key in [(loop.results, 0), (loop.regions, 0), (loop.regions[0], 0),
                              (loop.children, 0), (loop.successors, 0), (block.ops, 0),
                              (block.arguments, 0), (loop.result.users, 0), (array, 0),
                              (array[0], "k")]:
                self.assertRaises(TypeError, view.__setitem__, key, None)
                self.assertRaises(TypeError, view.__delitem__, key)
                self.assertRaises(TypeError, view.pop, key)
                self.assertRaises(TypeError, view.clear)
            with self.assertRaises(AttributeError):
                block.ops += [loop]

        self.edit(change)

    def test_an_op_can_be_hoisted_and_keeps_its_handle(self):
        def hoist(module):
            loop, fixed = one(module, "scf.for"), one(module, "arith.muli")
            fixed.move_before(fixed)
            fixed.move_after(fixed)
            fixed.move_before(loop)
            self.assertIs(loop.parent.children[0], fixed)
            self.assertEqual(names(loop), ["arith.subi", "scf.yield"])
            f, g = module.children
            f.move_after(g)
            self.assertEqual(module.children, [g, f])
            g.move_to_end(g.block)
            self.assertEqual(module.children, [f, g])
            f.erase()
            self.assertRaises(braid.HandleError, fixed.move_before, g)
            self.assertRaises(braid.HandleError, g.move_before, f)

        self.assertNotIn("@f", self.edit(hoist))

    def test_a_move_that_could_leave_a_dangling_use_is_refused(self):
        def change(module):
            loop, g = one(module, "scf.for"), module.children[1]
            spare = loop.insert_before("scf.execute_region", regions=1)
            for op, block, message in [
                (one(module, "arith.subi"), loop.block, "cannot be seen"),
                (loop, g.regions[0][0], "cannot be seen"),
                (loop, spare.add_block(), "no longer see"),
                (loop, loop.regions[0][0], "into itself"),
                (module, loop.block, "its own op"),
            ]:
                self.assertRaisesRegex(ValueError, message, op.move_to_end, block)
            self.assertRaises(TypeError, loop.move_before, loop.block)
            spare.erase()

        self.assertEqual(self.edit(change), str(braid.Module(LOOP)))

    def test_cloning_maps_the_values_from_outside(self):
        def copy(module):
            loop, end = one(module, "scf.for"), module.children[1].children[0]
            self.assertRaisesRegex(ValueError, "cannot be seen", loop.clone_before, end)
            n = end.insert_before("arith.constant", [], ["index"],
                                  {"value": braid.Attribute("4 : index")})
            mapping = dict(zip(loop.block.arguments, [n.result, end.operands[0]]))
            twin = loop.clone_after(n, mapping)
            self.assertEqual(mapping[loop.result], twin.result)
            one(module, "func.return").clone_to_end(end.block, mapping)
            end.erase()
            module.children[0].erase()

        text = self.edit(copy)
        self.assertIn("arith.muli %arg0, %arg0", text)
        self.assertIn("return %0", text)

    def test_a_function_can_be_built_from_nothing(self):
        def build(module):
            kind = braid.Attribute("(i32) -> i32")
            function = module.regions[0][0].append(
                "func.func", attributes={"sym_name": "new", "function_type": kind}, regions=1)
            entry, last = function.add_block(["i32"]), function.add_block()
            branch = entry.append("cf.br", entry.arguments, successors=[last])
            last.append("func.return", [last.add_argument("i32")])
            self.assertEqual(branch.successors, [last])
            self.assertRaises(IndexError, function.add_block, region=1)
            elsewhere = module.children[1].regions[0][0]
            for action in (branch.move_to_end, branch.clone_to_end,
                           lambda block: block.append("cf.br", successors=[last])):
                self.assertRaisesRegex(ValueError, "region of its successors", action, elsewhere)

        self.assertIn("cf.br ^bb1(%arg0 : i32)", self.edit(build, dialects=["cf"]))


class DenseTest(unittest.TestCase):
    def test_elements_are_the_same_from_text_from_python_and_through_an_op(self):
        cases = [
            ("[[1, -2], [3, 4]]", "tensor<2x2xi32>", (1, -2, 3, 4)),
            ("[255, 0]", "vector<2xui8>", (255, 0)),
            ("[18446744073709551615, 1]", "tensor<2xui64>", (2**64 - 1, 1)),
            (f"[{2**100}, -1]", "tensor<2xi128>", (2**100, -1)),
            ("[-8, 7]", "tensor<2xi4>", (-8, 7)),
            ("[true, false, true]", "tensor<3xi1>", (True, False, True)),
            ("[0.5, 0x7F800000]", "tensor<2xf32>", (0.5, math.inf)),
            ("[1.5, -2.0]", "tensor<2xbf16>", (1.5, -2.0)),
            ("7", "tensor<3xindex>", (7, 7, 7)),
            ("2.0", "tensor<f64>", (2.0,)),
            ("", "tensor<0xi8>", ()),
            (str(list(range(200))), "tensor<200xi16>", tuple(range(200))),
        ]

        def check(module, _):
            for text, kind, elements in cases:
                made = braid.DenseElements(elements, kind)
                module.attributes["x.text"] = braid.Attribute(f"dense<{text}> : {kind}")
                module.attributes["x.made"] = made
                for each in (made, module.attributes["x.text"], module.attributes["x.made"]):
                    self.assertEqual((each, each.type, each.elements), (made, kind, elements))

        run_on_module(check)

    def test_a_splat_is_not_expanded(self):
        dense = pickle.loads(pickle.dumps(braid.DenseElements([0], "tensor<100000x100000xf32>")))
        self.assertEqual((dense.splat, dense.shape, dense.element_type),
                         (0.0, (100000, 100000), "f32"))

    def test_bad_elements_are_refused(self):
        for elements, kind, error in [
            ([1, 2], "tensor<3xi32>", ValueError), ([1], "tensor<?xi32>", ValueError),
            ([1], "i32", ValueError), ([1], "tensor<", ValueError),
            ([1], "tensor<1xcomplex<f32>>", ValueError), ([256], "tensor<1xi8>", OverflowError),
            ([-1], "tensor<1xui8>", OverflowError), ([1.5], "tensor<1xi8>", TypeError),
            (["1"], "tensor<1xf32>", TypeError),
        ]:
            self.assertRaises(error, braid.DenseElements, elements, kind)
