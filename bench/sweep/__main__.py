import argparse
import platform
import re
import sys
from pathlib import Path

from . import measure, plan, report, stats


def processor() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def sweep(options: argparse.Namespace) -> None:
    options.output.mkdir(parents=True, exist_ok=True)
    measured = plan.measured_settings(options)
    rows = report.summarize(measure.collect(options, measured, plan.simulated_settings(options)))

    machine = f"{plan.usable_cpus()} CPUs of {processor()}"
    print(report.table(rows))
    print(f"\nMedians of {options.repeats} rounds on {machine}, with "
          f"{stats.confidence_of(options.repeats):.0%} intervals. All outputs are equal.\n"
          f"Speed-ups are over {measured[0]}. Results are in {options.output}.")
    report.write_csv(rows, options.output / "sweep.csv")
    report.write_json(rows, {"arguments": sys.argv[1:], "machine": machine,
                             "baseline": str(measured[0])}, options.output / "sweep.json")
    if not options.no_plots:
        # Only now: matplotlib's memory would count towards the peak of each child.
        from .plots import write_plots
        write_plots(rows, f"{options.input.name}, on {machine}", options.output)


def main() -> int:
    try:
        sweep(plan.parse_arguments())
    except (measure.SweepError, OSError) as error:
        print(f"sweep: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
