"""Weights through the buffer protocol, and writing bytecode."""

import gc
import pickle
import subprocess
import unittest
from array import array

import braid
from braid._buffers import address_of
from support import SOURCE, run_on_module

WEIGHTS = """
module attributes {w.dense = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>,
                   w.splat = dense<1.5> : tensor<100000x100000xf32>,
                   w.half = dense<[1.0, 2.0]> : tensor<2xf16>,
                   w.blob = dense_resource<blob> : tensor<2xf32>,
                   w.elided = dense_resource<__elided__> : tensor<2xf32>} {}
{-# dialect_resources: {builtin: {blob: "0x040000000000803F00000040"}} #-}
"""


def read(source=WEIGHTS):
    found = {}
    run_on_module(lambda op, _: found.update(op.attributes), source)
    return found


class Reading(unittest.TestCase):
    def test_views_have_the_shape_and_outlive_the_module(self):
        views = {name: each.data for name, each in read().items() if name != "w.elided"}
        gc.collect()
        self.assertEqual({name: view.tolist() for name, view in views.items()},
                         {"w.dense": [[1, 2, 3], [4, 5, 6]], "w.splat": [[1.5]],
                          "w.half": [0x3C00, 0x4000], "w.blob": [1.0, 2.0]})
        self.assertTrue(all(view.readonly for view in views.values()))

    def test_reading_copies_nothing(self):
        for name in "w.dense", "w.blob":
            attribute = read()[name]
            self.assertEqual(address_of(attribute.data), address_of(attribute.data))
            self.assertEqual(vars(attribute).keys() & {"_text", "_stored"}, set())

    def test_a_resource_without_data_says_so(self):
        with self.assertRaisesRegex(ValueError, "'__elided__' has no data"):
            read()["w.elided"].data

    def test_they_can_be_pickled(self):
        for name, attribute in read().items():
            if name != "w.elided":
                copy = pickle.loads(pickle.dumps(attribute))
                self.assertEqual((copy, copy.data), (attribute, attribute.data))


class Writing(unittest.TestCase):
    def test_a_resource_is_the_buffer_itself(self):
        weights, addresses = array("f", [1, 2]), []

        def attach(op, _):
            resource = braid.DenseResource(weights, "tensor<2xf32>", "w")
            op.attributes["w.a"] = op.attributes["w.b"] = resource
            addresses.append(address_of(op.attributes["w.b"].data))

        module = run_on_module(attach, "module {}")
        self.assertEqual(addresses, [weights.buffer_info()[0]])
        weights = None
        gc.collect()
        self.assertEqual(str(module).count("dense_resource<w>"), 2)
        self.assertIn('w: "0x040000000000803F00000040"', str(module))

    def test_attributes_move_between_modules_with_their_data(self):
        found = read()
        del found["w.elided"]
        module = run_on_module(lambda op, _: op.attributes.update(found), "module {}")
        self.assertEqual({name: each.data for name, each in read(module.bytecode()).items()},
                         {name: each.data for name, each in found.items()})

    def test_a_dense_attribute_from_a_buffer(self):
        for buffer in array("i", [1, 2]), bytes([1, 0, 0, 0, 2, 0, 0, 0]):
            self.assertEqual(str(braid.DenseElements.from_buffer(buffer, "tensor<2xi32>")),
                             "dense<[1, 2]> : tensor<2xi32>")

    def test_a_buffer_must_suit_the_type(self):
        for error, buffer, kind in [
            (TypeError, [1, 2], "tensor<2xi32>"), (TypeError, array("f", [1, 2]), "tensor<2xi32>"),
            (TypeError, array("d", [1]), "tensor<2xf32>"), (ValueError, bytes(7), "tensor<2xi32>"),
            (ValueError, memoryview(bytes(16))[::2], "tensor<2xi32>"),
            (ValueError, bytes(2), "tensor<2xi1>"), (ValueError, bytes(4), "i32"),
        ]:
            for make in braid.DenseResource, braid.DenseElements.from_buffer:
                with self.subTest(kind=kind, buffer=buffer), self.assertRaises(error):
                    make(buffer, kind)
        with self.assertRaisesRegex(ValueError, "not aligned"):
            braid.DenseResource(memoryview(bytes(9))[1:], "tensor<2xi32>")

    def test_bytecode_is_what_mlir_opt_writes(self):
        for version, flags in (None, []), (1, ["--emit-bytecode-version=1"]):
            self.assertEqual(braid.Module(SOURCE, "<stdin>").bytecode(version),
                             subprocess.check_output(["mlir-opt", "--emit-bytecode", *flags],
                                                     input=SOURCE.encode()))
        with self.assertRaises(braid.BraidError):
            braid.Module(SOURCE).bytecode(999)
