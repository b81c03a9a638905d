"""Each measured point beside the simulator's prediction of it."""

from dataclasses import dataclass, replace

from sweep import stats
from sweep.measure import Series
from sweep.plan import Setting
from sweep.report import aligned

from .scaling import MlirSetting

HEADINGS = ("input", "workers", "setting", "measured_s", "simulated_as", "predicted_s", "error")


@dataclass(frozen=True)
class Point:
    input: str
    workers: int
    setting: str
    measured_s: float
    simulated_as: str
    predicted_s: float
    error: float  # the median over the rounds of predicted / measured - 1


def model_of(setting: Setting) -> Setting:
    """The simulator knows only policies. MLIR's pool is one queue in source order, like fifo."""
    if isinstance(setting, MlirSetting):
        return Setting("braid-opt", setting.workers, "fifo")
    return replace(setting, child_map="", uniquer="")


def points(results: dict[str, list[Series]]) -> list[Point]:
    found = []
    for name, all_series in results.items():
        simulated = {series.setting: series for series in all_series if series.simulated}
        for series in all_series:
            if not series.simulated:
                model = simulated[model_of(series.setting)]
                found.append(Point(name, series.setting.workers, series.setting.series,
                                   stats.estimate(series.wall_s).median, model.setting.series,
                                   stats.estimate(model.wall_s).median,
                                   stats.ratio(model.wall_s, series.wall_s).median - 1))
    return found


def table(all_points: list[Point]) -> str:
    headings = ("input", "workers", "setting", "measured", "simulated as", "predicted", "error")
    return aligned([headings,
                    *((point.input, str(point.workers), point.setting, f"{point.measured_s:.3f} s",
                       point.simulated_as, f"{point.predicted_s:.3f} s", f"{point.error:+.0%}")
                      for point in all_points)])
