"""braid-exec around a command: its status, its signals, its children and its flags."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from support import COMPILER, Case


class Session(Case):
    def test_the_status_is_the_commands(self):
        self.assertEqual(self.outcome("braid-exec", "sh", "-c", "echo out; echo err >&2; exit 3"),
                         (3, "out\n", "err\n"))
        self.assertEqual(self.outcome("braid-exec", "sh", "-c", "kill -USR1 $$"),
                         (-signal.SIGUSR1, "", ""))

    def test_a_command_that_cannot_run_is_reported(self):
        (self.folder / "text").write_text("")
        for command, expected in ("no-such-command", 127), ("./text", 126):
            status, _, errors = self.outcome("braid-exec", command)
            self.assertEqual(status, expected)
            self.assertIn(f"cannot run '{command}'", errors)

    def test_wrong_flags_run_nothing(self):
        for flags in ["--sched=none"], ["-j", "x"], ["--unknown"], ["--trace=no/such/folder"], \
                     ["--replay=missing.json"]:
            status, output, errors = self.outcome("braid-exec", *flags, "echo", "ran")
            self.assertEqual((status, output), (125, ""), flags)
            self.assertTrue(errors.startswith("braid-exec: error: "), errors)
        self.assertIn("no command", self.outcome("braid-exec", "-j2")[2])

    def test_flags_after_the_command_are_its_own(self):
        printed = self.outcome("braid-exec", "-j2", "printf", "%s,", "--help", "-j", "--")[1]
        self.assertEqual(printed, "--help,-j,--,")

    def test_a_signal_is_passed_on_and_the_folder_goes(self):
        script = "trap 'exit 7' TERM; echo $BRAID_SESSION; while :; do sleep 0.05; done"
        with subprocess.Popen(["braid-exec", "sh", "-c", script], stdout=subprocess.PIPE,
                              text=True) as process:
            folder = Path(process.stdout.readline().strip())
            self.assertTrue(folder.is_dir())
            process.terminate()
            self.assertEqual(process.wait(), 7)
        self.assertFalse(folder.exists())

    def test_a_child_with_no_mlir_loads_nothing_of_it(self):
        maps = self.outcome("braid-exec", "sh", "-c", "cat /proc/self/maps")[1]
        self.assertIn("preload.so", maps)
        self.assertNotRegex(maps, "libMLIR|libLLVM|libbraid|jemalloc|libstdc")

    def test_a_child_with_a_sanitizer_runs(self):
        (self.folder / "main.c").write_text("int main(void) { return 5; }\n")
        if self.outcome("gcc", "-fsanitize=address", "main.c")[0]:
            self.skipTest("needs GCC's AddressSanitizer")
        self.assertEqual(self.outcome("braid-exec", "./a.out", ASAN_OPTIONS=""), (5, "", ""))

    def test_only_programs_with_mlir_get_jemalloc(self):
        (self.folder / "Makefile").write_text(f"all:\n\t@{COMPILER} show-allocator\n")
        for command in [COMPILER, "show-allocator"], ["make"], ["env", COMPILER, "show-allocator"]:
            self.assertEqual(self.outcome("braid-exec", *command)[1], "jemalloc\n")
        self.assertEqual(self.outcome("braid-exec", "--allocator=own", "make")[1], "own\n")
        self.assertEqual(self.outcome("braid-exec", "make", LD_PRELOAD="libm.so.6")[1], "own\n")

    def test_paths_are_from_where_it_began_and_may_hold_anything(self):
        name = "it's $(a) \"trace\"*.json"
        script = f"cd /; '{COMPILER}' nest"
        self.assertEqual(self.outcome("braid-exec", "--trace", name, "sh", "-c", script)[::2],
                         (0, ""))
        self.assertEqual(self.outcome("braid-exec", "--replay", name, "--trace=trace.json",
                                      "sh", "-c", script)[::2], (0, ""))
        self.assert_ran_on_braid()

    def test_it_may_be_installed_under_a_path_with_a_space(self):
        build = Path(shutil.which("braid-exec")).parents[1]
        home = self.folder / "my tools"
        shutil.copytree(build / "lib/braid", home / "lib/braid")
        (home / "bin").mkdir()
        program = shutil.copy(build / "bin/braid-exec", home / "bin")
        outcome = self.outcome(program, "--trace=trace.json", COMPILER, "nest")
        self.assertEqual(outcome[::2], (0, ""))
        self.assert_ran_on_braid()

    def test_with_no_pass_an_old_trace_stays(self):
        (self.folder / "trace.json").write_text("old")
        status, _, errors = self.outcome("braid-exec", "--trace=trace.json", "true")
        self.assertEqual((status, os.listdir(self.folder)), (0, ["trace.json"]))
        self.assertIn("no MLIR pass ran", errors)
        self.assertEqual((self.folder / "trace.json").read_text(), "old")

    def test_a_session_within_a_session_adds_its_flags(self):
        self.outcome("braid-exec", "--trace=trace.json", "braid-exec", "-j5", COMPILER, "nest")
        self.assertEqual(self.trace()["otherData"]["workers"], 5)

    def test_under_make_it_takes_only_free_slots(self):
        """The jobserver's pipe is empty, so a second worker never gets a token."""
        reader, writer = os.pipe()
        with os.fdopen(reader, "rb"), os.fdopen(writer, "wb"):
            subprocess.run(["braid-exec", "-j4", "--trace=trace.json", COMPILER, "nest"],
                           cwd=self.folder, check=True, stdout=subprocess.DEVNULL,
                           pass_fds=(reader, writer),
                           env=dict(os.environ,
                                    MAKEFLAGS=f"-j4 --jobserver-auth={reader},{writer}"))
        self.assertEqual({span["tid"] for span in self.spans("pass")}, {0})
