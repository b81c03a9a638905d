// The totals, the tables and the scaling curve, from what `braid-prof report --json` prints.

const formatSeconds = (seconds) => formatDuration(seconds * 1e9);

// Each row is [seconds, ...what to say].
function fillTable(id, wholeSeconds, rows) {
  const number = (text) => Object.assign(element("td", text), { className: "number" });
  for (const [seconds, ...content] of rows) {
    const share = `${(wholeSeconds ? 100 * seconds / wholeSeconds : 0).toFixed(1)}%`;
    byId(id).append(
      element("tr", number(formatSeconds(seconds)), number(share), element("td", ...content)));
  }
  if (!rows.length) byId(id).append(element("tr", element("td", "None.")));
}

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS(byId("curve").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function drawCurve(curve) {
  const svg = byId("curve");
  const { width, height } = svg.viewBox.baseVal;
  const margin = 24, floor = height - margin;
  const best = Math.max(...curve.map(({ speedup }) => speedup), 1);
  const points = curve.map(({ speedup }, i) => [
    margin + i * (width - 2 * margin) / (curve.length - 1),
    floor - (floor - margin) * speedup / best,
  ]);
  svg.append(svgElement("line", { x1: 0, x2: width, y1: floor, y2: floor }),
    svgElement("polyline", { points: points.join(" ") }));
  curve.forEach(({ workers, speedup, wall_s }, i) => {
    const [x, y] = points[i];
    const hint = `${formatSeconds(wall_s)} on ${plural(workers, "worker")}`;
    svg.append(svgElement("circle", { cx: x, cy: y, r: 4 }, svgElement("title", {}, hint)),
      svgElement("text", { x, y: y - 9 }, `${speedup.toFixed(speedup < 10 ? 2 : 1)}\u00d7`),
      svgElement("text", { x, y: floor + 16 }, workers));
  });
}

function showHeading(report) {
  const totals = {
    workers: report.workers,
    wall: formatSeconds(report.wall_s),
    work: formatSeconds(report.work_s),
    span: formatSeconds(report.span_s),
    parallelism: report.parallelism.toFixed(2),
  };
  for (const [name, value] of Object.entries(totals))
    byId("totals").append(element("div", element("dt", name), element("dd", value)));
  byId("command").textContent = report.command;
  if (report.failed) byId("warning").append("The run failed; this is what it did until then. ");
  if (report.dropped_events)
    byId("warning").append(`The trace dropped ${plural(report.dropped_events, "event")}, ` +
      "so these figures are incomplete.");
}

function showReport(report, search) {
  const link = (text) => Object.assign(element("button", text), { onclick: () => search(text) });
  const entries = (table) => table.map(({ time_s, pass, function: symbol }) => [
    time_s,
    pass?.startsWith("(") ? pass : pass ? link(pass) : "",
    pass && symbol ? " on " : "",
    symbol ? link(`@${symbol}`) : "",
  ]);
  showHeading(report);
  byId("advice-title").textContent = "Advice: predicted gain, out of " +
    `${formatSeconds(report.predicted_wall_s)} on ${plural(report.predicted_workers, "worker")}`;
  fillTable("advice", report.predicted_wall_s, report.advice.map((tip) => [tip.gain_s, tip.text]));
  fillTable("critical", report.span_s, entries(report.critical_path));
  fillTable("passes", report.work_s, entries(report.passes));
  fillTable("functions", report.work_s, entries(report.functions));
  fillTable("workers", report.wall_s, report.threads.map(({ tid, busy_s, tasks, steals }) =>
    [busy_s, `${threadName(tid)}: ${plural(tasks, "task")}, ${steals} stolen`]));
  drawCurve(report.curve);
  byId("caveat").textContent = report.caveat;
}
