import os
import unittest
from pathlib import Path

import braid
from support import SOURCE, on_functions

PLUGINS = Path(os.environ["BRAID_TEST_PLUGINS"])


class PluginTest(unittest.TestCase):
    def test_a_plugin_for_mlir_opt_brings_its_dialect_and_its_pass(self):
        source = 'func.func @f() { "plugin.marker"() : () -> () return }'
        self.assertRaises(braid.ParseError, braid.Module, source)
        braid.load_dialect_plugin(PLUGINS / "mlir_plugin.so")
        module = braid.Module(source)
        self.assertRaises(ValueError, module.run, "plugin-report")
        braid.load_pass_plugin(PLUGINS / "mlir_plugin.so")
        result = module.run("func.func(plugin-report)", workers=2)
        self.assertEqual([each.message for each in result.diagnostics], ["seen"])

    def test_a_plugin_in_c_can_be_loaded_twice(self):
        for _ in range(2):
            braid.load_braid_plugin(str(PLUGINS / "by_loops.so"))
        module = braid.Module(SOURCE)
        module.run("by-loops", workers=2)
        self.assertNotIn("arith.muli", str(module))

    def test_passes_take_turns_in_a_parser_and_printer_that_are_not_thread_safe(self):
        braid.load_dialect_plugin(PLUGINS / "touchy_dialect.so")
        module = braid.Module(
            "\n".join(f"func.func @f{i}(%x: !touchy.t) {{ return }}" for i in range(40)))
        seen = set()

        def look(function, _):
            function.attributes["a"] = braid.Attribute("!touchy.t")
            seen.update([function.regions[0][0].arguments[0].type, str(function.attributes["a"])])
            self.assertIn("!touchy.t", str(function))

        module.run(on_functions(look), workers=4)
        self.assertEqual(seen, {"!touchy.t"})

    def test_a_file_that_is_no_such_plugin_is_named(self):
        for load, name in [(braid.load_pass_plugin, "by_loops.so"),
                           (braid.load_dialect_plugin, "absent.so"),
                           (braid.load_braid_plugin, "mlir_plugin.so")]:
            self.assertRaisesRegex(OSError, f"cannot load the .* plugin .*{name}", load,
                                   PLUGINS / name)

    def test_a_running_pass_cannot_load_one(self):
        with self.assertRaisesRegex(RuntimeError, "running pass"):
            braid.Module(SOURCE).run(lambda *_: braid.load_pass_plugin(PLUGINS / "mlir_plugin.so"))
