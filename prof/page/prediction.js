// The predicted time on a chosen number of workers, in words and on the scaling curve.

// Draws the report's curve. Returns a function that marks one prediction on it.
function drawCurve(curve, bestSpeedup) {
  const svg = byId("curve");
  const { width, height } = svg.viewBox.baseVal;
  const margin = 24, floor = height - 36, octaves = Math.log2(curve.at(-1).workers);
  const xOf = (workers) =>
    margin + (width - 2 * margin) * Math.min(Math.log2(workers) / octaves, 1);
  const yOf = (speedup) => floor - (floor - margin) * speedup / bestSpeedup;
  const points = curve.map(({ workers, speedup }) => [xOf(workers), yOf(speedup)]);
  const mark = svgElement("line", { class: "chosen", y2: floor });
  svg.append(svgElement("line", { x1: 0, x2: width, y1: floor, y2: floor }), mark,
    svgElement("polyline", { points: points.join(" ") }),
    svgElement("text", { x: width / 2, y: height - 4 }, "workers"));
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

function showPrediction({ report, predictions }) {
  const walls = new Map(predictions.map(({ workers, wall_s }) => [workers, wall_s]));
  walls.set(report.predicted_workers, report.predicted_wall_s);
  const counts = [...walls.keys()].sort((a, b) => a - b), choice = byId("cores");
  const speedupOn = (workers) => (walls.get(workers) ? walls.get(1) / walls.get(workers) : 1);
  const mark = drawCurve(report.curve, Math.max(...counts.map(speedupOn)));
  choice.append(...counts.map((workers) => new Option(plural(workers, "worker"), workers)));
  choice.value = report.predicted_workers;
  choice.onchange = () => {
    const workers = Number(choice.value);
    const time = (tag, seconds) => element(tag, formatSeconds(seconds));
    byId("predicted").replaceChildren(time("strong", walls.get(workers)),
      `, a speedup of ${formatRatio(speedupOn(workers))} over the `, time("span", walls.get(1)),
      " predicted for 1 worker. The traced run took ", time("span", report.wall_s),
      ` on ${plural(report.workers, "worker")}.`);
    mark(workers, speedupOn(workers));
  };
  choice.onchange();
}
