"""braid-opt has MLIR linked in, and hands to its shared build what it cannot do itself."""

import json
import os
import shutil
import subprocess
import unittest

from support import IS_REFERENCE, PLUGINS, ProcessTest, crowd

WITH_PLUGIN = [*crowd(1), "-j1"]


@unittest.skipUnless(os.environ["BRAID_TEST_STATIC"] == "1", "needs a static build")
class SharedBuild(ProcessTest):
    def alone(self):
        """Returns a copy of braid-opt that has no shared build beside it."""
        return shutil.copy(shutil.which("braid-opt"), self.folder)

    def test_only_the_shared_build_needs_shared_libraries(self):
        for program, is_shared in (("braid-opt", False), ("braid-opt-shared", True)):
            listing, _ = self.finish(self.start("readelf", "--dynamic", shutil.which(program)))
            self.assertEqual("libMLIR" in listing, is_shared)

    def test_an_ordinary_run_needs_no_shared_build(self):
        process = self.start(self.alone(), "in.mlir", "--cse", "-j2", "--mlir-print-op-generic")
        self.assertIn('sym_name = "f39"', self.finish(process)[0])

    def test_a_plugin_is_loaded_however_it_is_named(self):
        load, *rest = WITH_PLUGIN
        (self.folder / "flags").write_text(load)
        for words in ([load], load.split("="), [load[1:]], ["@flags"]):
            self.assertIn("@f39", self.opt("in.mlir", *words, *rest)[0])

    def test_the_shared_build_is_found_through_a_link(self):
        (self.folder / "link").symlink_to(shutil.which("braid-opt"))
        self.assertIn("@f39", self.finish(self.start("./link", "in.mlir", *WITH_PLUGIN))[0])

    def test_a_response_file_may_be_a_pipe(self):
        process = self.start("braid-opt", "in.mlir", "@/dev/stdin", stdin=subprocess.PIPE)
        output, _ = process.communicate("\n".join(f'"{word}"' for word in WITH_PLUGIN))
        self.assertIn("@f39", output)

    @unittest.skipUnless(IS_REFERENCE, "needs an LLVM with Polly")
    def test_a_flag_of_polly_works(self):
        self.assertIn("@f39", self.opt("in.mlir", "--polly")[0])

    def test_a_missing_shared_build_is_named(self):
        _, errors = self.finish(self.start(self.alone(), "in.mlir", *WITH_PLUGIN), status=1)
        self.assertRegex(errors, "--load-braid-plugin needs .* cannot run '.*braid-opt-shared'")


class Uniquer(ProcessTest):
    def facts(self, program, *flags):
        output, _ = self.finish(self.start(program, "in.mlir", "--trace=trace.json", *flags))
        self.assertIn("@f39", output)
        return json.loads((self.folder / "trace.json").read_text())["otherData"]

    def report(self):
        return self.finish(self.start("braid-prof", "report", "trace.json"))[0]

    def test_the_trace_and_the_report_have_its_counts(self):
        facts = self.facts("braid-opt", "-j1")
        self.assertEqual((facts["uniquer"], facts["uniquer_retries"], facts["uniquer_waits"]),
                         ("braid", 0, 0))
        self.assertGreater(facts["uniquer_growths"], 0)
        self.assertIn(f"0 retries, 0 waits, {facts['uniquer_growths']} growths", self.report())

    def test_mlirs_own_can_be_chosen(self):
        facts = self.facts("braid-opt", "--uniquer=locked")
        self.assertEqual(facts["uniquer"], "locked")
        self.assertNotIn("uniquer_growths", facts)
        self.assertNotIn("retries", self.report())

    def test_a_program_that_did_not_ask_for_it_keeps_mlirs(self):
        self.assertEqual(self.facts(PLUGINS / "my-opt")["uniquer"], "locked")
        _, errors = self.finish(self.start(PLUGINS / "my-opt", "--uniquer=braid"), status=1)
        self.assertIn("link it with Braid::uniquer", errors)
