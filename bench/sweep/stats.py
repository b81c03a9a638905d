"""Medians with confidence intervals that assume nothing about the distribution of the noise."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

CONFIDENCE = 0.95
# The fewest samples whose range holds the median with that confidence.
MIN_SAMPLES = math.ceil(1 - math.log2(1 - CONFIDENCE))


@dataclass(frozen=True)
class Estimate:
    median: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.median * factor, self.low * factor, self.high * factor)


def coverage(count: int, trimmed: int) -> float:
    """The chance that the true median lies among the samples left by trimming both ends.

    Each sample falls below the true median with probability one half, so this is a binomial sum.
    """
    return 1 - 2 * sum(math.comb(count, below) for below in range(trimmed + 1)) / (1 << count)


def trim_for(count: int) -> int:
    """The most samples that each end can lose at CONFIDENCE, which takes six samples to reach."""
    trimmed = 0
    while coverage(count, trimmed + 1) >= CONFIDENCE:
        trimmed += 1
    return trimmed


def confidence_of(count: int) -> float:
    return coverage(count, trim_for(count))


def estimate(samples: Sequence[float]) -> Estimate:
    ordered = sorted(samples)
    trimmed = trim_for(len(ordered))
    return Estimate(statistics.median(ordered), ordered[trimmed], ordered[-1 - trimmed])


def geometric_means(columns: Sequence[Sequence[float]]) -> list[float]:
    """One for each round. They are independent, as rounds are, so `estimate` applies to them."""
    return [statistics.geometric_mean(samples) for samples in zip(*columns, strict=True)]


def ratio(numerators: Sequence[float], denominators: Sequence[float]) -> Estimate:
    """Pairs the samples round by round, which cancels a drift in the machine's speed."""
    return estimate([a / b for a, b in zip(numerators, denominators, strict=True)])
