"""What was written or built for another version of Braid."""

import os
import shutil
import sys
import unittest
from pathlib import Path

from support import PLUGINS, SANITIZED, ProcessTest

ROOT = Path(__file__).resolve().parents[2]
REBUILD = "built for another version of Braid; rebuild it"
FLAGS = [f"--load-{kind}" for kind in ("braid-plugin", "pass-plugin", "dialect-plugin", "policy")]
CONSTRUCTOR = "__attribute__((constructor)) static void begin(void) { __builtin_trap(); }\n"
CALL = "void {0}(void); void mlirGetPassPluginInfo(void) {{ {0}(); }}\n"

# Each has only one of the signs by which such a plugin shows.
OTHER_VERSIONS = {
    "pass": "const int braid_plugin_version = 1; void braid_plugin_register(void) {}",
    "policy": "const struct { int version; void *policy; } braid_policy_plugin = {2};",
    "lost_call": CALL.format("braid_pass_allow_split_sized"),
    "kept_call": CALL.format("braid_pass_register"),
    "later": "extern char braid_built_for_0_20; void *mark = &braid_built_for_0_20;",
    "mixed": '#include "braid/policy.h"\n'
             "extern char braid_built_for_0_3; void *mark = &braid_built_for_0_3;",
}


class VersionTest(ProcessTest):
    def build(self, name, source, *flags):
        (self.folder / "plugin.c").write_text(source)
        self.finish(self.start(os.environ["BRAID_TEST_CC"], "-shared", "-fPIC", "-s", "plugin.c",
                               f"-I{ROOT}/sched/include", "-o", name, *flags))
        return f"./{name}"

    def assert_refused(self, *command, status=1, **options):
        with self.subTest(command=command):
            output, errors = self.finish(self.start(*command, **options), status)
            self.assertEqual(output, "")
            self.assertIn(REBUILD, errors)

    def test_every_flag_refuses_a_plugin_before_it_runs(self):
        for name, source in OTHER_VERSIONS.items():
            plugin = self.build(f"{name}.so", CONSTRUCTOR + source)
            for flag in FLAGS:
                self.assert_refused("braid-opt", "in.mlir", f"{flag}={plugin}")

    def test_every_way_of_naming_it(self):
        plugin = self.build("old.so", CONSTRUCTOR + OTHER_VERSIONS["kept_call"])
        (self.folder / "flags").write_text(f"-load-pass-plugin={plugin}")
        self.assert_refused("braid-opt", "in.mlir", "@flags")
        self.assert_refused("braid-opt", "in.mlir", "--load-pass-plugin", plugin)
        self.assert_refused("braid-opt", "in.mlir", "--load-pass-plugin=old.so",
                            env={"LD_LIBRARY_PATH": f"/absent:{self.folder}"})
        self.assert_refused("braid-run", "in.mlir", f"--load-policy={plugin}")
        self.assert_refused("braid-prof", "simulate", ROOT / "tests/prof/version1.json",
                            f"--load-policy={plugin}", status=2)

    def test_a_plugin_that_links_another_library_whether_or_not_that_is_there(self):
        library = self.build("libbraid.so.0", CONSTRUCTOR, "-Wl,-soname,libbraid.so.0")
        plugin = self.build("old.so", "", "-Wl,--no-as-needed", library)
        for path in (str(self.folder), "/absent"):
            self.assert_refused("braid-opt", "in.mlir", f"--load-pass-plugin={plugin}",
                                env={"LD_LIBRARY_PATH": path})

    @unittest.skipIf(SANITIZED, "Python cannot load a library that has sanitizers")
    def test_python_and_so_the_c_api(self):
        plugin = self.build("old.so", CONSTRUCTOR + OTHER_VERSIONS["kept_call"])
        for kind in ("braid", "pass", "dialect"):
            self.assert_refused(sys.executable, "-Bc",
                                f"import braid; braid.load_{kind}_plugin('{plugin}')")

    def test_a_plugin_for_this_version_loads_however_little_it_keeps(self):
        (self.folder / "exports").write_text("{ global: braid_policy_plugin; local: *; };")
        plugin = self.build("new.so", (ROOT / "docs/examples/critical_path.c").read_text(), "-O2",
                            "-fvisibility=hidden", "-fdata-sections",
                            "-Wl,--gc-sections,--version-script=exports")
        output, _ = self.opt("in.mlir", f"--load-policy={plugin}", "--sched=critical-path")
        self.assertIn("@f39", output)

    def test_every_header_of_the_library_leaves_the_mark(self):
        folders = [ROOT / part / "include" for part in ("sched", "core", "gpu", "host", "driver")]
        for header in (header for folder in folders for header in folder.glob("braid/*.h")):
            if header.name not in ("gpu_runtime.h", "uniquer.h"):
                text, _ = self.finish(self.start(
                    os.environ["BRAID_TEST_CC"], "-E", header, *(f"-I{path}" for path in folders),
                    f"-I{os.environ['BRAID_TEST_LLVM_HEADERS']}"))
                self.assertTrue("braid_built_for_" in text, header)

    def test_find_package_takes_an_earlier_version_and_no_later_one(self):
        shutil.copy(PLUGINS.parent / "BraidConfigVersion.cmake", self.folder)
        (self.folder / "BraidConfig.cmake").touch()
        for version, status in (("0.1", 0), ("0.2", 0), ("9.0", 1)):
            (self.folder / "find.cmake").write_text(
                f"find_package(Braid {version} REQUIRED PATHS {self.folder} NO_DEFAULT_PATH)")
            self.finish(self.start("cmake", "-P", "find.cmake"), status)
