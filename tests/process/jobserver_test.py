"""GNU make's jobserver: mock ones of both styles, and make's own."""

import json
import os
import shlex
import signal
import unittest

from support import ProcessTest, crowd


class Jobserver(ProcessTest):
    def serve(self, style, tokens):
        """Returns the options under which a child sees the jobserver."""
        if style == "fifo":
            path = self.folder / f"make fifo {len(os.listdir(self.folder))}"
            os.mkfifo(path)
            self.reader = self.writer = os.open(path, os.O_RDWR)
            address, inherited = "fifo:" + str(path).replace(" ", "\\ "), ()
        else:
            self.reader, self.writer = inherited = os.pipe()
            address = f"{self.reader},{self.writer}"
        for end in {self.reader, self.writer}:
            self.addCleanup(os.close, end)
        os.write(self.writer, tokens)
        flags = f"k -j9 --jobserver-auth=98,99 --jobserver-auth={address} -- X=--jobserver-auth=1,2"
        return {"env": {"MAKEFLAGS": flags}, "pass_fds": inherited}

    def tokens_left(self):
        self.assertTrue(os.get_blocking(self.reader))
        os.write(self.writer, b"!")
        return bytes(sorted(os.read(self.reader, 100)[:-1]))

    def trace(self):
        return json.loads((self.folder / "trace.json").read_text())

    def test_there_is_one_worker_for_each_token_and_one_for_free(self):
        for style in ("pipe", "fifo"):
            for tokens in (b"", b"+", b"\0ab\xff"):
                with self.subTest(style=style, tokens=tokens):
                    options = self.serve(style, tokens)
                    arguments = crowd(len(tokens) + 1)
                    self.opt("in.mlir", "-j16", "--sched-seed=1", *arguments, **options)
                    self.assertEqual(self.tokens_left(), tokens)

    def test_every_policy_finishes_without_tokens(self):
        for policy in ("steal", "fifo", "static", "serial"):
            for workers in ("-j3", "-j64"):
                with self.subTest(policy=policy, workers=workers):
                    options = self.serve("pipe", b"")
                    self.opt("in.mlir", workers, f"--sched={policy}", *crowd(1), **options)

    def test_threads_do_not_pile_up_waiting_for_tokens(self):
        options = self.serve("pipe", b"+")
        self.opt("in.mlir", "-j16", "--sched-seed=1", "--trace=trace.json", *crowd(2), **options)
        self.assertIn(len({event["tid"] for event in self.trace()["traceEvents"]}), (2, 3))

    def test_a_token_that_comes_late_is_used(self):
        process = self.start("braid-opt", "in.mlir", "-j4", *crowd(2), **self.serve("fifo", b""))
        while len(os.listdir(f"/proc/{process.pid}/task")) < 2:
            os.sched_yield()
        os.write(self.writer, b"x")
        self.finish(process)
        self.assertEqual(self.tokens_left(), b"x")

    def test_tokens_come_back_after_a_failure(self):
        self.opt("in.mlir", "-j4", "--braid-fail", status=1, **self.serve("pipe", b"ab"))
        self.assertEqual(self.tokens_left(), b"ab")

    def test_tokens_come_back_after_a_signal_or_a_crash(self):
        options = self.serve("pipe", b"ab")
        process = self.start("braid-opt", "in.mlir", "-j4", *crowd(3, "hang"), **options)
        self.assertEqual(process.stderr.readline(), "gathered\n")
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assertEqual(self.tokens_left(), b"ab")
        options = self.serve("fifo", b"ab")
        self.opt("in.mlir", "-j4", *crowd(3, "crash"), status=-signal.SIGSEGV, **options)
        self.assertEqual(self.tokens_left(), b"ab")

    def test_it_can_be_ignored(self):
        self.opt("in.mlir", "-j3", "--jobserver=false", *crowd(3), **self.serve("pipe", b""))

    def test_descriptors_that_are_not_makes_are_left_alone(self):
        with open(self.folder / "log", "w+") as log:
            options = {"pass_fds": [log.fileno()]}
            options["env"] = {"MAKEFLAGS": f"-j2 --jobserver-auth={log.fileno()},{log.fileno()}"}
            self.opt("in.mlir", "-j3", *crowd(3), **options)
            self.assertEqual(log.read(), "")

    def make(self, recipe):
        (self.folder / "Makefile").write_text(f"all:\n\t{recipe}\n")
        _, errors = self.finish(self.start("make", "-j3"))
        self.assertEqual(errors, "")  # make counts its tokens at the end

    def test_make(self):
        self.make("+braid-opt in.mlir -j8 --sched-seed=1 " + shlex.join(crowd(3)))

    def test_a_withheld_jobserver_means_one_worker(self):
        self.opt("in.mlir", "--trace=trace.json", env={"MAKEFLAGS": "-j3 --jobserver-auth=8,9"})
        self.assertEqual(self.trace()["otherData"]["workers"], 1)

    def workers_under(self, make_flags, flags=""):
        recipe = f"braid-opt in.mlir --trace=trace.json {flags}"
        (self.folder / "Makefile").write_text(f"all:\n\t{recipe}\n")
        self.finish(self.start("make", *make_flags))
        return self.trace()["otherData"]["workers"]

    def test_one_job_means_one_worker(self):
        self.opt("in.mlir", "--trace=trace.json")
        cpus = self.trace()["otherData"]["workers"]
        for flags in (["-j1"], ["-k", "--jobs=1", "X=-j2"]):
            self.assertEqual(self.workers_under(flags), 1)
        for flags in ([], ["-j"], ["X=a -j1"]):
            self.assertEqual(self.workers_under(flags), cpus)
        self.assertEqual(self.workers_under(["-j1"], "--jobserver=false"), cpus)
        self.assertEqual(self.workers_under(["-j1"], "-j3"), 3)
        self.opt("in.mlir", "--trace=trace.json", env={"MAKEFLAGS": "-j1 -j16"})
        self.assertEqual(self.trace()["otherData"]["workers"], cpus)


if __name__ == "__main__":
    unittest.main()
