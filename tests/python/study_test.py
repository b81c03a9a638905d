"""What a researcher scripts: settings, replays, the check of determinism, and traces as objects."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import braid
from support import many, on_functions

ROOT = Path(__file__).parents[2]
PLUGINS = Path(os.environ["BRAID_TEST_PLUGINS"])


def facts(result):
    return json.loads(result.trace)["otherData"]


def racy():
    """Marks @f2 if @f7 has gone before it."""
    seen = []

    def mark(op, _):
        if op.symbol == "f2" and "f7" in seen:
            op.attributes["test.wrong"] = None
        seen.append(op.symbol)

    return on_functions(mark)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "trace.json"


class Settings(Case):
    def test_each_reaches_the_library(self):
        result = many(8).run("func.func(cse)", workers=3, policy="fifo", order="cost", grain=7,
                             child_map="mutex", jobserver=False, trace=True)
        self.assertLessEqual({"workers": 3, "policy": "fifo", "order": "cost", "grain": 7}.items(),
                             facts(result).items())

    @unittest.skipIf(os.environ.get("BRAID_FAST_PATHS") == "off", "it splits a module")
    def test_splitting_can_be_chosen(self):
        for setting, is_split in ("always", True), (False, False):
            report = braid.Trace(many(8).run("cse", auto_split=setting, trace=True)).report()
            self.assertEqual("whole" not in report["module_passes"][0], is_split)
        result = many(8).run("cse", auto_split="always", serial_passes=["cse"], trace=True)
        self.assertEqual(braid.Trace(result).report()["module_passes"][0]["whole"],
                         "it must run serially")

    def test_wrong_ones_raise_the_usual_exceptions(self):
        for error, settings in [
            (TypeError, {"workers": "2"}), (TypeError, {"workers": True}), (TypeError, {"nope": 1}),
            (TypeError, {"serial_passes": "cse"}), (TypeError, {"replay": 3}),
            (ValueError, {"child_map": "tree"}), (ValueError, {"grain": 0}),
            (ValueError, {"check_determinism": -1}), (ValueError, {"calibrate": True}),
            (ValueError, {"policy": "a\0b"}), (ValueError, {"replay": __file__}),
            (FileNotFoundError, {"replay": self.file}),
            (FileNotFoundError, {"order_from": self.file}),
        ]:
            with self.subTest(settings), self.assertRaises(error):
                many(2).run("cse", **settings)
        with self.assertRaisesRegex(ValueError, "^child_map cannot be 'tree'"):
            many(2).run("cse", child_map="tree")

    def test_a_policy_plugin_runs_and_is_simulated(self):
        braid.load_policy(PLUGINS / "critical_path.so")
        result = many(8).run("func.func(cse)", policy="critical-path", workers=2, trace=True)
        self.assertEqual(braid.Trace(result).simulate(4)["policy"], "critical-path")
        with self.assertRaises(OSError):
            braid.load_policy(self.file)

    def test_a_declaration_holds(self):
        braid.declare("pass sccp serial")
        result = many(8).run("sccp", auto_split="always", trace=True)
        self.assertIn("whole", braid.Trace(result).report()["module_passes"][0])
        with self.assertRaises(ValueError):
            braid.declare("pass sccp flies")

    def test_a_replay_starts_tasks_in_the_traced_order(self):
        def order(**settings):
            seen = []
            many(12).run(on_functions(lambda op, _: seen.append(op.symbol)), **settings)
            return seen

        shuffled = order(workers=1, seed=5, trace=self.file)
        self.assertNotEqual(shuffled, order(workers=1))
        self.assertEqual(order(replay=self.file), shuffled)
        with self.assertRaisesRegex(braid.BraidError, "^replay: this run has"):
            many(12).run("func.func(cse)", replay=self.file)

    def test_a_race_between_python_passes_is_found_and_replayed(self):
        stop = threading.Event()
        self.addCleanup(stop.set)
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-5)  # so that this thread asks for the GIL during every fork
        threading.Thread(target=lambda: any(iter(stop.is_set, True))).start()
        with self.assertRaisesRegex(braid.PassError, "@f7 ran before .* @f2") as caught:
            many(10).run(racy(), check_determinism=True, trace=self.file)
        self.assertIn("@f7", braid.Trace(caught.exception).report()["race"]["text"])
        module = many(10)
        module.run(racy(), replay=self.file)
        self.assertIn("test.wrong", str(module))

    def test_a_replay_waits_for_a_pass_that_waits_for_another_thread(self):
        with self.assertRaises(braid.PassError):
            many(10).run(racy(), check_determinism=True, trace=self.file)
        seen = []

        def dawdle(op, _):
            threading.Event().wait(0.01 if op.symbol == "f7" else 0)
            seen.append(op.symbol)

        many(10).run(on_functions(dawdle), replay=self.file)
        self.assertLess(seen.index("f7"), seen.index("f2"))

    def test_a_check_that_holds_says_what_it_covered(self):
        self.assertRegex(many(5).run("func.func(cse)", check_determinism=4).check,
                         "^7 schedules gave the result of a serial run. 4 of them held 5 tasks")


class Traces(Case):
    def setUp(self):
        super().setUp()
        many(20).run("func.func(canonicalize,cse)", workers=1, trace=self.file)
        self.trace = braid.Trace(self.file)

    def prof(self, *words):
        return json.loads(subprocess.run(["braid-prof", *words, self.file, "--json"], check=True,
                                         capture_output=True).stdout)

    def test_it_gives_what_the_program_gives(self):
        self.assertEqual(self.trace.report(workers=3), self.prof("report", "-j3", "--top=0"))
        self.assertEqual(self.trace.simulate(5, policy="fifo", faster_passes={"cse": 3}),
                         self.prof("simulate", "-j5", "--sched=fifo", "--faster-pass=cse=3"))
        self.assertEqual(self.trace.policies(["steal"], range(1, 3)),
                         self.prof("policies", "--policies=steal", "--counts=1,2")["rows"])
        self.assertEqual(self.trace.diff(self.trace), self.prof("diff", self.file, "--top=0"))
        self.assertTrue(self.trace.graph("dot").startswith("digraph"))

    def test_spans_are_records_that_add_up(self):
        spans = self.trace.spans()
        self.assertEqual(len({tuple(span) for span in spans}), 1)
        runs = [span for span in spans if span["name"] == "cse"]
        self.assertEqual({span["function"] for span in runs}, {f"f{i}" for i in range(20)})
        self.assertIn(spans[runs[0]["parent"]]["category"], ("task", "pipeline"))
        [row] = [row for row in self.trace.report()["passes"] if row.get("pass") == "cse"]
        self.assertAlmostEqual(sum(span["own_s"] for span in spans if span["pass"] == "cse"),
                               row["time_s"])

    def test_a_notebook_gets_the_page_in_a_frame(self):
        tags, parser = [], HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
        parser.feed(self.trace._repr_html_())
        self.assertEqual([(tag, attributes["srcdoc"]) for tag, attributes in tags],
                         [("iframe", self.trace.html())])

    def test_wrong_arguments_raise_the_usual_exceptions(self):
        for error, call in [
            (FileNotFoundError, lambda: braid.Trace(self.folder / "none")),
            (ValueError, lambda: braid.Trace(__file__)),
            (ValueError, lambda: braid.Trace(many(1).run("cse"))),
            (TypeError, lambda: braid.Trace(3)),
            (TypeError, lambda: self.trace.simulate(2.5)),
            (ValueError, lambda: self.trace.simulate(0)),
            (ValueError, lambda: self.trace.simulate(policy="lifo")),
            (ValueError, lambda: self.trace.simulate(faster_passes={"nope": 2})),
            (TypeError, lambda: self.trace.policies("steal")),
            (OSError, lambda: self.trace.policies(plot=self.folder / "no" / "plot.svg")),
        ]:
            with self.assertRaises(error):
                call()

    def test_the_example_plots_three_policies_against_the_bound(self):
        script = ROOT / "docs/examples/study.py"
        source, plot = self.folder / "in.mlir", self.folder / "plot.svg"
        source.write_bytes(subprocess.check_output(["braid-generate", "--functions=100"]))
        output = subprocess.check_output([sys.executable, "-B", script, source, plot], text=True)
        self.assertEqual(output.count("times the lower bound"), 3)
        labels = {each.text for each in ElementTree.parse(plot).iter()}
        self.assertLessEqual({"steal", "fifo", "static", "lower bound", "1", "64"}, labels)
        self.assertLess(len(script.read_text().splitlines()), 40)
