import argparse
import importlib.util
import sys
from pathlib import Path

from . import files, measure, plan, provenance, report, stats
from .text import printable


def notes(options: argparse.Namespace, baseline: plan.Setting, host: provenance.Host,
          versions: provenance.Versions) -> list[str]:
    method = (f"One round on {host}" if options.repeats == 1 else
              f"Medians of {options.repeats} rounds on {host}, with "
              f"{stats.confidence_of(options.repeats):.0%} intervals")
    lines = [f"{method}. All outputs are equal."]
    if options.simulate:
        lines.append(f"Simulated rows are medians of {options.traces} traces, with "
                     f"{stats.confidence_of(options.traces):.0%} intervals that leave out the "
                     "simulator's own error.")
    if options.simulate and any(options.child_map + options.uniquer):
        lines.append("Each child map and uniquer is traced on one worker, so simulated rows have "
                     "its cost there, but none of the waiting that more workers would add.")
    used = {"Braid": versions.braid, "MLIR": versions.mlir}
    if not options.no_peer:
        used[options.peer_name] = versions.peer
    known = ", ".join(f"{name} ({version or 'unknown'})" for name, version in used.items())
    return [*lines, f"Versions: {known}.",
            f"Speed-ups are over {baseline}. Results are in {options.output}."]


def plot(sections: list[report.Section], host: provenance.Host, folder: Path) -> None:
    if not importlib.util.find_spec("matplotlib"):
        print(f"{plan.PROGRAM}: the plots are left out, because matplotlib is not installed",
              file=sys.stderr)
        return
    # Only now: matplotlib's memory would count towards the peak of each child.
    from .plots import write_plots
    for number, section in enumerate(sections, 1):
        name = Path(section.input).name if section.input else section.title
        suffix = "" if section is sections[-1] else f"-{number}"
        write_plots(section.rows, f"{name}, on {host}", folder, suffix)


def sweep(options: argparse.Namespace) -> None:
    host, versions = provenance.host(), provenance.versions(options)
    options.output.mkdir(parents=True, exist_ok=True)
    measured = plan.measured_settings(options)
    sections = report.sections(
        measure.collect(options, measured, plan.simulated_settings(options)))

    files.write_csv(sections, options.output / "sweep.csv")
    files.write_json(sections, options.output / "sweep.json", arguments=sys.argv[1:],
                     baseline=measured[0], host=host, versions=versions)
    print(report.tables(sections), end="\n\n")
    print(*map(printable, notes(options, measured[0], host, versions)), sep="\n")
    if warning := report.load_warning(sections):
        print(warning)
    if not options.no_plots:
        plot(sections, host, options.output)


def main(programs: Path | None = None, version: str = "(from the source tree)") -> int:
    """Braid's programs are sought in the folder `programs`, and then on PATH."""
    try:
        sweep(plan.parse_arguments(programs, version))
    except (measure.SweepError, OSError) as error:
        print(f"{plan.PROGRAM}: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
