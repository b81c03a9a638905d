"""The arithmetic behind braid-sweep and bench/ratios.py, on samples whose answers are known."""

import random
import unittest
from dataclasses import astuple

import ratios
from metg import metg
from sweep import report, stats
from sweep.measure import Series
from sweep.plan import Setting


class Intervals(unittest.TestCase):
    def test_ranks_are_those_of_the_sign_test(self):
        for count, low, high in ((6, 1, 6), (9, 2, 8), (20, 6, 15), (100, 40, 61)):
            samples = random.Random(count).sample(range(1, count + 1), count)
            self.assertEqual(stats.estimate(samples), stats.Estimate((count + 1) / 2, low, high))

    def test_few_samples_give_their_range_and_admit_it(self):
        self.assertEqual(stats.estimate([3, 1, 2]), stats.Estimate(2, 1, 3))
        self.assertEqual(stats.confidence_of(3), 0.75)
        self.assertEqual(stats.confidence_of(1), 0)

    def test_coverage_under_skewed_noise(self):
        dice = random.Random(1)
        trials = [stats.estimate([dice.lognormvariate(0, 2) for _ in range(9)])
                  for _ in range(5000)]
        covered = sum(trial.low <= 1 <= trial.high for trial in trials) / len(trials)
        self.assertAlmostEqual(covered, stats.confidence_of(9), delta=0.01)

    def test_pairing_cancels_drift(self):
        drift = [1, 2, 4, 8, 16, 32]
        self.assertEqual(stats.ratio([1.5 * time for time in drift], drift),
                         stats.Estimate(1.5, 1.5, 1.5))


class Rows(unittest.TestCase):
    def summarize(self, *samples, simulated=False):
        return report.summarize([Series(Setting("braid-opt", 4, str(index)), simulated,
                                        baseline_s=[20] * len(times), wall_s=times)
                                 for index, times in enumerate(samples)])

    def verdicts(self, *samples, **options):
        return [row.verdict for row in self.summarize(*samples, **options)]

    def test_speedup_and_efficiency(self):
        row, = self.summarize([8, 10, 20])
        self.assertEqual(row.speedup, stats.Estimate(2, 1, 2.5))
        self.assertEqual(row.efficiency, stats.Estimate(0.5, 0.25, 0.625))

    def test_a_difference_within_the_noise_is_a_tie(self):
        self.assertEqual(self.verdicts([10] * 6, [9, 11, 11, 11, 11, 11], [11] * 6),
                         ["tie", "tie", "slower"])
        self.assertEqual(self.verdicts([11] * 6, [10] * 6), ["slower", "best"])

    def test_five_rounds_decide_nothing(self):
        self.assertEqual(self.verdicts([11] * 5, [10] * 5), ["", ""])

    def test_simulations_tie_within_a_margin(self):
        self.assertEqual(self.verdicts([100] * 6, [101] * 6, [103] * 6, simulated=True),
                         ["tie", "tie", "slower"])

    def test_one_trace_decides_nothing(self):
        self.assertEqual(self.verdicts([100], [150], simulated=True), ["", ""])

    def test_a_simulation_loses_only_if_its_interval_does(self):
        rows = self.summarize([100] * 6, [101, 110, 110, 110, 110, 120], simulated=True)
        self.assertEqual([row.verdict for row in rows], ["tie", "tie"])
        self.assertEqual(rows[1].over_fastest, stats.Estimate(1.1, 1.01, 1.2))

    def test_the_middle_trace_does_not_choose_the_fastest(self):
        first = [10, 20, 30, 40, 50, 60, 70, 80, 90]
        second = [11, 22, 33, 44, 49, 66, 77, 88, 99]
        self.assertEqual(self.verdicts(first, second, simulated=True), ["best", "slower"])


class Means(unittest.TestCase):
    def series(self, *samples):
        return [Series(Setting("braid-opt", 4, str(index)), False, samples[0], times)
                for index, times in enumerate(samples)]

    def test_one_input_has_no_mean(self):
        only, = report.sections({"a": self.series([1], [2])})
        self.assertEqual(only.input, "a")

    def test_the_interval_is_of_each_rounds_mean(self):
        *_, mean = report.sections({"a": self.series([8, 8, 8], [8, 4, 1]),
                                    "b": self.series([800, 800, 800], [800, 100, 100])})
        self.assertIsNone(mean.input)
        row = mean.rows[1]
        for actual, expected in zip(astuple(row.wall_s) + astuple(row.speedup),
                                    (20, 10, 80, 4, 1, 8), strict=True):
            self.assertAlmostEqual(actual, expected)

    def test_a_long_input_weighs_no_more(self):
        parts = report.sections({"short": self.series([1] * 6, [4] * 6),
                                 "long": self.series([200] * 6, [100] * 6)})
        self.assertEqual([[row.verdict for row in part.rows] for part in parts],
                         [["best", "slower"], ["slower", "best"], ["best", "slower"]])


class Ratios(unittest.TestCase):
    def test_overhead_counts_every_worker(self):
        times = {"fib/serial/1": [10], "fib/braid/2": [20, 90, 19], "fib/tbb/2": [60]}
        lines = ratios.table([{"run_name": name, "real_time": time, "items": 1000,
                               "label": "tasks"}
                              for name in times for time in times[name]])
        self.assertEqual(lines[-1].split(), ["fib", "2", "tbb", "60.0", "3.00", "0.17", "110.0"])


class Metg(unittest.TestCase):
    def test_a_constant_overhead_gives_twice_itself(self):
        curve = {ns: ns + 1500 for ns in (100, 1000, 10000)}
        self.assertEqual(metg(curve, 1), "3.00 us")

    def test_a_curve_that_does_not_cross_gives_a_limit(self):
        self.assertEqual(metg({1000: 1100, 10000: 10100}, 1), "under 1.10 us")
        self.assertEqual(metg({1000: 30000, 10000: 40000}, 1), "over 40.00 us")


if __name__ == "__main__":
    unittest.main()
