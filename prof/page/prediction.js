// The predicted time on a chosen number of workers, in words and on the scaling curve.

const speedupOver = (serial, seconds) => (seconds ? serial / seconds : 1);

// Draws the report's curve, and its bound. Returns a function that marks one prediction on it.
function drawCurve(curve, bestSpeedup) {
  const svg = byId("curve");
  const { width, height } = svg.viewBox.baseVal;
  const margin = 24, floor = height - 36, octaves = Math.log2(curve.at(-1).workers);
  const xOf = (workers) =>
    margin + (width - 2 * margin) * Math.min(Math.log2(workers) / octaves, 1);
  const yOf = (speedup) => floor - (floor - margin) * speedup / bestSpeedup;
  const points = curve.map(({ workers, speedup }) => [xOf(workers), yOf(speedup)]);
  const bounds = curve.map(({ workers, bound_s }) =>
    [xOf(workers), yOf(speedupOver(curve[0].wall_s, bound_s))]);
  const mark = svgElement("line", { class: "chosen", y2: floor });
  svg.append(svgElement("line", { x1: 0, x2: width, y1: floor, y2: floor }), mark,
    svgElement("polyline", { class: "bound", points: bounds.join(" ") }),
    svgElement("polyline", { points: points.join(" ") }),
    svgElement("text", { x: width / 2, y: height - 4 }, "workers; the dashed line is the bound"));
  curve.forEach(({ workers, speedup, wall_s }, i) => {
    const [x, y] = points[i];
    const hint = `${formatSeconds(wall_s)} on ${plural(workers, "worker")}`;
    svg.append(svgElement("circle", { cx: x, cy: y, r: 4 }, svgElement("title", {}, hint)),
      svgElement("text", { x, y: y - 9 }, formatRatio(speedup)),
      svgElement("text", { x, y: floor + 16 }, workers));
  });
  return (workers, speedup) => {
    mark.setAttribute("x1", xOf(workers));
    mark.setAttribute("x2", xOf(workers));
    mark.setAttribute("y1", yOf(speedup));
  };
}

function doubtOf(workers, { calibrated_cores: cores, cpus, simulated }) {
  if (cores && workers > cores)
    return `This is extrapolated past the machine's ${plural(cores, "core")}, and optimistic.`;
  if (cores || workers === 1) return "";
  return "The trace has no calibration, so this is optimistic." + (workers > cpus && !simulated
    ? ` It is also extrapolated past the machine's ${plural(cpus, "core")}.` : "");
}

class Prediction {
  constructor({ report, predictions }) {
    const { predicted_workers: workers, predicted_wall_s: wall_s, bound_s } = report;
    this.report = report;
    this.first = workers;
    this.points = new Map([...predictions, { workers, wall_s, bound_s }]
      .sort((a, b) => a.workers - b.workers).map((point) => [point.workers, point]));
    this.serial = this.points.get(1).wall_s;
    this.mark = drawCurve(report.curve, Math.max(1, ...[...this.points.values()].map((point) =>
      speedupOver(this.serial, point.bound_s))));
    byId("cores").append(...[...this.points.keys()].map((count) =>
      new Option(plural(count, "worker"), count)));
  }

  // A number that is not on offer stands for the first.
  choose(wanted) {
    const { report, serial } = this, workers = this.points.has(wanted) ? wanted : this.first;
    const { wall_s, bound_s } = this.points.get(workers), speedup = speedupOver(serial, wall_s);
    const time = (tag, seconds) => element(tag, formatSeconds(seconds));
    byId("cores").value = this.workers = workers;
    byId("predicted").replaceChildren(time("strong", wall_s),
      `, a speedup of ${formatRatio(speedup)} over the `, time("span", serial),
      ` predicted for 1 worker. The ${report.simulated ? "simulated" : "traced"} run took `,
      time("span", report.wall_s), ` on ${plural(report.workers, "worker")}.`);
    byId("bound").replaceChildren("No schedule could take less than ", time("span", bound_s),
      `. This one takes ${formatRatio(speedupOver(wall_s, bound_s))} that lower bound.`);
    byId("doubt").textContent = doubtOf(workers, report);
    this.mark(workers, speedup);
  }
}
