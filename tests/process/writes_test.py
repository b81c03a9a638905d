"""Writes that fail, and files that would destroy each other."""

import itertools
import os
import resource
import shutil
import signal
import unittest

from support import PLUGINS, SANITIZED, ProcessTest

HAS_REMARKS = int(os.environ["BRAID_TEST_RELEASE"]) >= 22
REMARKS = ["--remarks-filter=census", "--remark-format=yaml"] * HAS_REMARKS

# Each is followed by a path.
WRITERS = ["-o=", "--trace=", "--mlir-pass-pipeline-crash-reproducer=",
           "--mlir-generate-reproducer=", "--log-actions-to=", "--info-output-file=",
           *["--remarks-output-file="] * HAS_REMARKS]


class Writes(ProcessTest):
    def setUp(self):
        super().setUp()
        (self.folder / "out.mlir").write_text("old")

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def shell(self, command, status=0):
        return self.finish(self.start("bash", "-c", command), status)


class Failures(Writes):
    def fails(self, *arguments, **options):
        """Returns standard error."""
        before = self.contents()
        _, errors = self.opt("in.mlir", "-o", "out.mlir", *arguments, status=1, **options)
        self.assertEqual(self.contents(), before)
        return errors

    def dead_ends(self):
        """A full disk and a closed pipe, with what a message says of each."""
        reader, writer = os.pipe()
        os.close(reader)
        return [(self.enterContext(open("/dev/full", "w")), "No space left on device"),
                (self.enterContext(open(writer, "w")), "Broken pipe")]

    def test_standard_error(self):
        for stream, cause in self.dead_ends():
            for flag in ("--mlir-print-ir-after-all", "--mlir-timing", "--mlir-pass-statistics",
                         "--dump-pass-pipeline", "--print-op-stats"):
                with self.subTest(flag=flag, cause=cause):
                    self.fails("--cse", flag, stderr=stream)
            self.opt("in.mlir", "--cse", stderr=stream)  # which has nothing to say there

    def test_files(self):
        cases = [("trace", ["--trace=-"]), ("action log", ["--cse", "--log-actions-to=-"]),
                 ("reproducer", ["--mlir-generate-reproducer=-"]),
                 ("reproducer", ["--mlir-generate-reproducer=-", "--verify-diagnostics"])]
        if HAS_REMARKS and not SANITIZED:
            plugin = [f"--load-pass-plugin={PLUGINS}/mlir_plugin.so",
                      "--pass-pipeline=builtin.module(plugin-report)"]
            cases += [("remarks", [*plugin, *REMARKS, policy, "--remarks-output-file=-"])
                      for policy in ("--remark-policy=all", "--remark-policy=final")]
        for (kind, arguments), (stream, cause) in itertools.product(cases, self.dead_ends()):
            with self.subTest(arguments=arguments, cause=cause):
                self.assertIn(f"cannot write {kind} file '-': {cause}",
                              self.fails(*arguments, stdout=stream))

    def test_files_that_cannot_be_opened(self):
        for flag in ("--trace", "--log-actions-to", "--mlir-generate-reproducer",
                     *["--remarks-output-file"] * HAS_REMARKS):
            with self.subTest(flag=flag):
                remarks = REMARKS if "remarks" in flag else []
                errors = self.fails(*remarks, f"{flag}=missing/x", "--verify-diagnostics")
                self.assertRegex(errors, "cannot open .* file 'missing/x': No such file")

    def test_an_older_reproducer_stays_whole(self):
        (self.folder / "again.mlir").write_text("old")
        _, errors = self.opt(
            "in.mlir", "--mlir-generate-reproducer=again.mlir", status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
        self.assertIn("cannot write reproducer file 'again.mlir': File too large", errors)
        self.assertEqual((self.folder / "again.mlir").read_text(), "old")

    def test_the_trace_tells_of_the_failure(self):
        self.shell("braid-opt in.mlir --mlir-timing --trace=a.json 2> /dev/full", 1)
        self.opt("in.mlir", "-o", "/dev/full", "--trace=b.json", status=1)
        for trace in ("a.json", "b.json"):
            self.assertIn("The run failed", self.shell(f"braid-prof report {trace}")[0])

    def test_listings(self):
        for flag in ("--help", "--version", "--show-dialects", "--list-passes"):
            _, errors = self.shell(f"braid-opt {flag} > /dev/full", 1)
            self.assertRegex(errors, "^braid-opt: error: cannot write standard output: No .*\n$")

    def test_no_file_takes_the_place_of_a_closed_stream(self):
        self.shell("braid-opt in.mlir --cse --mlir-print-ir-after-all -o out.mlir 2>&-", 1)
        self.assertEqual((self.folder / "out.mlir").read_text(), "old")
        self.shell("braid-opt in.mlir --trace=trace.json >&-", 1)
        self.assertNotIn("func.func @", (self.folder / "trace.json").read_text())

    def test_the_action_log_outlives_a_crash(self):
        arguments = ["in.mlir", "--cse", "--braid-fail=crash", "--log-actions-to=log"]
        _, errors = self.opt(*arguments, status=-signal.SIGABRT)
        self.assertIn("crashed with SIGABRT in pass 'braid-fail'", errors)
        log = (self.folder / "log").read_text().splitlines()
        self.assertEqual([line.split("] ")[1].split()[0] for line in log],
                         ["begins", "completed", "begins"])


class Collisions(Writes):
    def refuses(self, *arguments, **options):
        before = self.contents()
        with self.subTest(arguments=arguments):
            _, errors = self.opt("--cse", *REMARKS, *arguments, status=1, **options)
            self.assertRegex(errors, "^braid-opt: error: .* would replace .*\n$")
            self.assertEqual(self.contents(), before)

    def test_each_pair_of_outputs(self):
        for first, second in itertools.combinations(WRITERS, 2):
            self.refuses("in.mlir", first + "out.mlir", second + "./out.mlir")
        if HAS_REMARKS:
            self.refuses("in.mlir", "-o", "mlir-remarks.yaml")

    def test_each_output_with_each_input(self):
        self.opt("in.mlir", "--trace=earlier.json")
        (self.folder / "irdl.mlir").write_text("irdl.dialect @x {}")
        (self.folder / "outer").write_text("@inner")
        flags = "in.mlir --irdl-file=irdl.mlir --order-from=earlier.json"
        (self.folder / "inner").write_text(flags)
        allowed = [("-o=", "in.mlir"), ("--trace=", "earlier.json")]
        inputs = ["in.mlir", "earlier.json", "irdl.mlir", "outer", "inner"]
        for writer, path in itertools.product(WRITERS, inputs):
            if (writer, path) not in allowed:
                self.refuses("@outer", writer + path)
        self.opt("@outer", *map("".join, allowed))
        self.assertIn("module", (self.folder / "in.mlir").read_text())
        self.assertIn("@outer", (self.folder / "earlier.json").read_text())

    def test_plugins(self):
        plugins = [("--load-braid-plugin", "crowd.so"), ("--load-policy", "critical_path.so")]
        if HAS_REMARKS and not SANITIZED:
            plugins += [(f"--load-{kind}-plugin", "mlir_plugin.so") for kind in ("pass", "dialect")]
        for flag, name in plugins:
            shutil.copy(PLUGINS / name, self.folder)
            self.refuses("in.mlir", f"{flag}=./{name}", "-o", name)
            self.refuses("in.mlir", f"{flag}=./{name}", f"--info-output-file={name}")

    def test_other_names_for_one_file(self):
        (self.folder / "a/b").mkdir(parents=True)
        (self.folder / "down").symlink_to("a/b")
        os.link(self.folder / "out.mlir", self.folder / "hard")
        self.refuses("in.mlir", "-o", "out.mlir", "--trace=hard")
        for name in ("out.mlir", "new.mlir"):
            (self.folder / f"a/to-{name}").symlink_to(f"../{name}")
            for alias in (f"a/to-{name}", f"{self.folder}//{name}", f"down/../../{name}"):
                self.refuses("in.mlir", "-o", name, f"--trace={alias}")
        self.opt("in.mlir", "-o", "new.mlir", "--trace=down/../new.mlir")  # which is in a

    def test_redirected_streams(self):
        with open(self.folder / "in.mlir") as source:
            self.refuses("--trace=in.mlir", stdin=source)
        with open(self.folder / "out.mlir", "a") as output:
            for flag in ("--trace=out.mlir", "--log-actions-to=out.mlir", "--trace=-",
                         "--trace=/dev/stdout"):
                self.refuses("in.mlir", flag, stdout=output)
        self.shell("braid-opt in.mlir -o log 2> log", 1)
        self.assertIn("where standard error goes", (self.folder / "log").read_text())

    def test_both_ends_of_a_pipe(self):
        os.mkfifo(self.folder / "pipe")
        self.refuses("pipe", "--trace=pipe")

    def test_streams_and_devices_can_be_shared(self):
        self.opt("in.mlir", "--cse", *REMARKS, *(writer + "/dev/null" for writer in WRITERS))
        command = "braid-opt in.mlir --cse --mlir-print-ir-after-all --mlir-timing"
        for path in ("-", "/dev/stdout"):
            self.shell(f"{command} --mlir-generate-reproducer={path} -o {path} > log 2>&1")
            log = (self.folder / "log").read_text()
            self.assertEqual(log.count("@f0("), 3)
            self.assertRegex(log, "(?s)IR Dump.*mlir_reproducer.*@f39.*Execution time")

    def test_the_tree_of_dumps(self):
        dumps = ["--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir=a/dumps"]
        dump = "a/dumps/builtin_module_no-symbol-name/0_cse.mlir"
        for path in ("a", "a/dumps", dump):
            self.refuses("in.mlir", *dumps, "-o", path)
        self.opt("in.mlir", "--cse", *dumps)
        (self.folder / "link").symlink_to(dump)
        for path in (dump, "link"):
            self.refuses(path, *dumps)
        self.opt(dump, "--cse", dumps[0], "--mlir-print-ir-tree-dir=.", "-o", "0_cse.mlir")
        self.opt("in.mlir", "--cse", *dumps, "-o", "a/dumps/out.mlir")

    def test_braid_prof(self):
        self.opt("in.mlir", "--trace=a.json")
        os.link(self.folder / "a.json", self.folder / "b.json")
        before = self.contents()
        for arguments in ("a.json -o b.json", "a.json >> a.json", "- -o a.json < b.json"):
            _, errors = self.shell(f"braid-prof report {arguments}", 1)
            self.assertIn("would replace the trace", errors)
            self.assertEqual(self.contents(), before)


if __name__ == "__main__":
    unittest.main()
