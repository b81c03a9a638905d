"""The bound and HEFT, shards for other workers, several traces, load, and graphs in and out."""

import json
import os
import random
import re
import unittest
from xml.etree import ElementTree

from support import ODD_NAMES, Case, edge, loop, span, trace

# On two workers, longest first takes 7 and the best schedule 6.
GRAHAM = trace(span("phase", "parse", 0, 10), *loop(1, 10, [3, 3, 2, 2, 2]),
               span("phase", "print", 22, 5))


def workflow(seconds, edges):
    """`edges` are pairs of indices."""
    tasks = [{"name": f"task {i}", "id": f"t{i}", "parents": [f"t{a}" for a, b in edges if b == i],
              "children": [f"t{b}" for a, b in edges if a == i]} for i in range(len(seconds))]
    times = [{"id": f"t{i}", "runtimeInSeconds": time} for i, time in enumerate(seconds)]
    return {"name": "w", "schemaVersion": "1.5",
            "workflow": {"specification": {"tasks": tasks}, "execution": {"tasks": times}}}


def shortest(seconds, edges, workers):
    """Tries every order of starting, each task as early as it can."""
    def best(ends, free):
        ready = [i for i in range(len(seconds)) if i not in ends
                 and all(a in ends for a, b in edges if b == i)]
        times = [max([free[0], *(ends[a] for a, b in edges if b == i)]) + seconds[i] for i in ready]
        return min((best({**ends, i: end}, sorted([end, *free[1:]]))
                    for i, end in zip(ready, times)),
                   default=free[-1])
    return best({}, [0] * workers)


class Optimum(Case):
    def milliseconds(self, figures, *keys):
        return [round(1000 * figures[key], 2) for key in keys]

    def test_stretches_that_cannot_overlap_add_up(self):
        path = self.save(GRAHAM)
        for workers, expected in (1, [27, 27, 27]), (2, [21, 22, 22]), (8, [18, 18, 18]):
            figures = self.prof("simulate", path, f"-j{workers}")
            self.assertEqual(self.milliseconds(figures, "bound_s", "heft_s", "wall_s"), expected)
        phases = figures["phases_s"]
        self.assertEqual(self.milliseconds(phases, "parse", "passes", "output", "other"),
                         [10, 3, 5, 0])

    def test_heft_knows_the_chain_that_source_order_does_not(self):
        path = self.save(trace(*loop(1, 0, [10, 10, 10, 30]), edge(4, 5)))
        figures = self.prof("simulate", path, "-j2", "--sched=fifo")
        self.assertEqual(self.milliseconds(figures, "bound_s", "heft_s", "wall_s"), [40, 40, 50])
        self.assertAlmostEqual(figures["over_bound"], 1.25, 3)

    def test_the_optimum_lies_between_the_bound_and_every_schedule(self):
        for seed in range(25):
            rng = random.Random(seed)
            seconds, workers = [rng.randint(1, 9) for _ in range(6)], rng.randint(2, 3)
            names = rng.sample(range(6), 6)
            edges = [(names[a], names[b]) for b in range(6) for a in range(b) if rng.random() < 0.3]
            best = shortest(seconds, edges, workers)
            rows = self.prof("policies", self.save(workflow(seconds, edges)),
                             f"--counts={workers}")["rows"]
            for row in rows:
                with self.subTest(seed=seed, row=row):
                    self.assertLessEqual(row["bound_s"], best + 1e-6)
                    self.assertGreater(row["bound_s"] + 1e-6, max(sum(seconds) / workers, *seconds))
                    self.assertLessEqual(best, min(row["heft_s"], row["wall_s"]) + 1e-6)

    def test_the_table_and_its_plot(self):
        text = self.run_tool("braid-prof", "policies", self.save(GRAHAM), "--counts=2,1",
                             "--policies=steal,locality{min-us=5}", "--plot=plot.svg").stdout
        self.assertRegex(text, r"27.0 ms +21.0 ms  lower bound\n +1.000 +1.048  HEFT\n"
                               r" +1.000 +1.048  steal, cost order\n")
        labels = [each.text for each in ElementTree.parse(self.folder / "plot.svg").iter()]
        self.assertLessEqual({"lower bound", "HEFT", "steal", "locality{min-us=5}"}, set(labels))


class Shards(Case):
    def tasks(self, path, *flags):
        graph = json.loads(self.run_tool("braid-prof", "export", path, *flags).stdout)
        return [task["name"].split(" @")[0] for task in graph["workflow"]["specification"]["tasks"]
                if task["name"].startswith("shard")]

    @unittest.skipIf(os.environ.get("BRAID_FAST_PATHS") == "off", "it splits a module")
    def test_a_prediction_has_the_shards_of_a_real_run_with_those_workers(self):
        source = self.run_tool("braid-generate", "--functions=300", "--sizes=zipf").stdout
        settings = ["-j1"], ["-j2"], ["-j16"], ["--grain=1"], ["--grain=700"]
        counts = []
        for number, flags in enumerate(settings):
            self.run_tool("braid-opt", "--cse", *flags, f"--trace={number}.json", stdin=source)
            counts.append(len(self.tasks(f"{number}.json", *flags)))
            self.assertEqual(len(self.tasks("0.json", *flags)), counts[-1], flags)
        self.assertEqual(len(self.tasks("2.json", "-j1")), counts[0])
        self.assertTrue(counts[0] < counts[1] < counts[2] < counts[3] == 300, counts)

    def test_a_shard_is_divided_by_its_children_and_no_further(self):
        path = self.save(trace(span("pass", "cse", 0, 80.001, shards=2, sizes="1 1 99;30 10;20 20"),
                               *loop(1, 0.001, [40, 40]), width=2))
        for flags, wall in (["-j2"], 40), (["-j64"], 30), (["-j64", "--grain=99"], 80):
            self.assertAlmostEqual(self.prof("simulate", path, *flags)["wall_s"], wall / 1000, 4)


class Noise(Case):
    def test_under_load_tasks_take_their_cpu_time(self):
        events = [{**event, "tdur": event["dur"] / 2} for event in loop(1, 0, [100, 100])]
        path = self.save(trace(*events))
        figures = self.prof("simulate", path, "-j2")
        self.assertAlmostEqual(figures["wall_s"], 0.05, 4)
        self.assertTrue(figures["under_load"])
        for command in "report", "simulate", "policies":
            self.assertIn("Warning: Busy workers had a CPU only 50% of the time",
                          self.run_tool("braid-prof", command, path).stdout)

    def test_several_traces_give_a_mean_and_an_interval(self):
        paths = [self.save(trace(*loop(1, 0, [ms, ms])), f"{ms}.json") for ms in (80, 100, 125)]
        figures = self.prof("simulate", *paths, "-j2")
        self.assertAlmostEqual(figures["wall_s"], 0.1, 4)
        self.assertAlmostEqual(figures["high_s"], 0.303, 2)
        self.assertAlmostEqual(figures["low_s"] * figures["high_s"], 0.01, 4)
        self.assertLess(self.prof("simulate", *paths * 4, "-j2")["high_s"], 0.16)
        self.assertNotIn("low_s", self.prof("simulate", paths[0]))

    def test_traces_of_different_compiles_are_refused(self):
        paths = [self.save(trace(pipeline=name), name) for name in ("a", "b")]
        self.assertIn("cannot be combined",
                      self.run_tool("braid-prof", "simulate", *paths, status=1).stderr)


class Graphs(Case):
    def test_an_exported_graph_simulates_as_its_trace_does(self):
        path = self.save(trace(span("phase", "parse", 0, 10), *loop(1, 10, [10, 10, 10, 30]),
                               edge(4, 5), *loop(9, 70, [4, 4])))
        self.run_tool("braid-prof", "export", path, "-o", "graph.json")
        for workers in "-j1", "-j2", "-j9":
            ours, theirs = (self.prof("simulate", each, workers) for each in (path, "graph.json"))
            for key in "wall_s", "bound_s", "heft_s":
                self.assertAlmostEqual(ours[key], theirs[key], 5)

    def test_names_stay_text_in_dot(self):
        events = loop(1, 0, [1] * len(ODD_NAMES), ODD_NAMES)
        for key, (task, name) in enumerate(zip(events[1::2], ODD_NAMES), 2):
            task["args"] |= {"key": key, "first_symbol": name}
        lines = self.run_tool("braid-prof", "export", self.save(trace(*events)),
                              "--format=dot").stdout.split("\n")[3:-2]
        node = r'  t\d+ \[label="([^"\\\x00-\x1f]|\\.)*", seconds=[\d.]+\];'
        kinds = [bool(re.fullmatch(node, line)) for line in lines if " -> " not in line]
        self.assertEqual((kinds, len(lines)), ([True] * 9, 9 + 14))

    def test_an_older_workflow_with_a_byte_order_mark(self):
        tasks = [{"name": "b", "runtime": 2, "parents": ["a"]},
                 {"name": "a", "runtimeInSeconds": 3},
                 {"name": "c", "runtime": 4}]
        text = json.dumps({"schemaVersion": "1.4", "workflow": {"tasks": tasks}}, indent=1)
        path = self.save(("\ufeff" + text.replace("\n", "\r\n")).encode())
        self.assertAlmostEqual(self.prof("simulate", path, "-j2")["wall_s"], 5, 5)

    def test_a_bad_workflow_is_refused_with_its_cause(self):
        twice = workflow([1, 1], [])
        twice["workflow"]["specification"]["tasks"][1]["id"] = "t0"
        for document, cause in [(workflow([1, 1], [(0, 1), (1, 0)]), "'t0' is in a cycle"),
                                (workflow([1], [(0, 7)]), "a task that is not listed"),
                                (workflow([-1], []), "no runtimeInSeconds"),
                                (workflow([], []), "no tasks"), (twice, "listed twice")]:
            self.assertIn(cause, self.run_tool("braid-prof", "simulate", self.save(document),
                                               status=1).stderr)
