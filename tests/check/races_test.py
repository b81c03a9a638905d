"""--check-determinism finds planted races, tells them, and replays them."""

import json
import os
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

PLUGIN = f"--load-braid-plugin={os.environ['BRAID_TEST_PLUGINS']}/races.so"
EVENTS = "test-event{name=a},test-event{name=b},test-event{name=c}"
PASSED = "schedules gave the result of a serial run"


def functions(numbers):
    return "".join(f"func.func @f{i}() {{ return }}\n" for i in numbers)


def pipeline_on(number):
    return f"the pipeline on 'func.func' @f{number}"


class Races(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.trace = Path(folder.name, "race.json")
        self.source = functions(range(40))

    def run_opt(self, passes, *flags, status=0):
        result = subprocess.run(["braid-opt", PLUGIN, f"-p=builtin.module({passes})", *flags],
                                input=self.source, capture_output=True, text=True, timeout=300)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def find(self, passes, *flags):
        """Returns the sentence that tells the race, which must replay."""
        result = self.run_opt(passes, "--check-determinism", f"--trace={self.trace}", *flags,
                              status=1)
        sentence = json.loads(self.trace.read_text())["otherData"]["race"]
        self.assertIn(f"error: a race: {sentence}\n", result.stderr)
        for others in ["-j1"], ["--mlir-print-ir-after-all", f"--trace={self.trace}.again"]:
            replayed = self.run_opt(passes, f"--replay={self.trace}", *flags, *others)
            self.assertIn("test.wrong", replayed.stdout)
        return sentence

    def find_order(self, order, passes=f"func.func({EVENTS})", *flags):
        return self.find(f"{passes},test-judge{{order={order}}}", *flags)

    def test_two_events_out_of_order(self):
        self.assertEqual(
            self.find_order("b@f30+b@f4", "func.func(cse,test-event{name=b},sccp)"),
            "pass 'test-event' on 'func.func' @f30 ran before pass 'test-event' on 'func.func' @f4,"
            " and the result differed from a serial run's")

    @unittest.skipIf(os.environ.get("BRAID_FAST_PATHS") == "off", "it splits a module")
    def test_split_passes_that_share_state(self):
        passes = "test-event{name=a},test-event{name=b},test-judge{order=b@+a@}"
        self.assertIn(PASSED, self.run_opt(passes, "--check-determinism=2").stderr)
        result = self.run_opt(passes, "--check-determinism=2",
                              "--declare=pass test-event splits keeps-symbols", status=1)
        self.assertIn("gave another result when its split passes were fused", result.stderr)

    def test_an_event_between_two_of_another_task(self):
        passes = "func.func(test-event{name=a},cse,test-event{name=b},sccp)"
        self.assertRegex(self.find_order("a@f3+b@f20+b@f3", passes),
                         f"^pass 'test-event' on 'func.func' @f20 ran while {pipeline_on(3)} was "
                         "under way, and the result")

    def test_any_three_events_are_found_and_only_their_ops_are_named(self):
        first = int(os.environ.get("BRAID_FIRST_SEED", 0))
        for seed in range(first, first + int(os.environ.get("BRAID_SEEDS", 4))):
            rng = random.Random(seed)
            places = sorted(rng.sample(range(40), 3), reverse=True)
            order = "+".join(f"{rng.choice('abc')}@f{place}" for place in places)
            with self.subTest(seed=seed, order=order):
                named = re.findall(r"@f(\d+)", self.find_order(order))
                self.assertEqual({int(number) for number in named}, set(places))

    def test_a_race_between_dynamic_pipelines(self):
        passes = f"braid-dynamic{{on=children dynamic-pipeline={EVENTS}}}"
        self.assertIn(f"@f9 ran while {pipeline_on(31)} was under way",
                      self.find_order("a@f31+c@f9+b@f31", passes))

    def test_a_race_across_modules(self):
        self.source = "".join(f"module @m{i} {{ {functions(range(5 * i, 5 * i + 5))} }}\n"
                              for i in range(4))
        for held, other in (2, 17), (3, 15), (14, 8), (0, 19):
            sentence = self.find_order(f"a@f{held}+a@f{other}+c@f{held}",
                                       f"builtin.module(func.func({EVENTS}))")
            self.assertEqual(sentence.split(", and")[0],
                             f"pass 'test-event' on 'func.func' @f{other} ran while "
                             f"{pipeline_on(held)} was under way")

    def test_a_race_in_a_later_part_of_the_file(self):
        self.source = functions(range(50, 53)) + "// -----\n" + self.source
        self.assertIn("@f8 ran before", self.find_order("a@f8+a@f2", f"func.func({EVENTS})",
                                                        "--split-input-file"))

    def test_a_crash_is_shrunk_and_replayed(self):
        passes = f"func.func({EVENTS}),test-judge{{order=a@f9+a@f1 crashes}}"
        result = self.run_opt(passes, "--check-determinism", f"--trace={self.trace}", status=1)
        self.assertRegex(result.stderr, "@f9 ran before .* @f1, and the passes crashed\n")
        self.run_opt(passes, f"--replay={self.trace}", status=-6)

    def test_a_lock_that_is_held_across_boundaries_is_no_hang(self):
        for take, give in ("take", "give"), ("spin", "unspin"):
            passes = f"func.func(test-lock{{how={take}}},{EVENTS},test-lock{{how={give}}})"
            result = self.run_opt(f"{passes},test-judge{{order=a@f1+a@f2+c@f1}}",
                                  "--check-determinism=4", "-j1")
            self.assertRegex(result.stderr, f"{PASSED}.* fewer orders were possible")

    def test_a_race_is_found_beside_a_lock(self):
        passes = f"func.func(test-lock{{how=take}},cse,test-lock{{how=give}},{EVENTS})"
        self.assertIn("@f30 ran before", self.find_order("a@f30+a@f3", passes))

    def test_locks_that_are_taken_in_two_orders_are_a_hang(self):
        self.source = functions(range(2))
        steps = [("take", 0, "f0"), ("take", 1, "f1"), ("take", 1, "f0"), ("take", 0, "f1"),
                 ("give", 0, ""), ("give", 1, "")]
        passes = ",".join(f"test-lock{{how={how} which={which} {at and 'at=' + at}}}"
                          for how, which, at in steps)
        result = self.run_opt(f"func.func({passes})", "--check-determinism", status=1)
        self.assertRegex(result.stderr, "a race: .* was under way.*, and the passes hung\n")

    def test_the_real_run_is_compared(self):
        result = self.run_opt("test-mark-unforked", "--check-determinism", status=1)
        self.assertIn("error: the real run gave another result", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_the_check_says_what_it_covered(self):
        result = self.run_opt(f"func.func({EVENTS})", "--check-determinism=10")
        self.assertIn(f"13 {PASSED}. 10 of them held 40 tasks at 160 boundaries, which finds a "
                      "race of two events with a chance of at least 83%, and of three with 28%.",
                      result.stderr)

    def test_a_replay_without_the_racing_tasks_fails(self):
        passes = f"func.func({EVENTS}),test-judge{{order=a@f8+a@f2}}"
        self.find(passes)
        result = self.run_opt(passes, f"--replay={self.trace}", "--mlir-disable-threading",
                              status=1)
        self.assertIn("lacks the tasks that raced", result.stderr)
