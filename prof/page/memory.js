// Allocated memory over the whole run. A trace has samples of it only under jemalloc.

function showMemory({ memory, report }) {
  if (!memory.length) return;
  const svg = byId("memory"), { width, height } = svg.viewBox.baseVal;
  const margin = 6, floor = height - 18, end = Math.max(report.wall_s * 1e9, memory.at(-1)[0], 1);
  const [peakTime, peak] = memory.reduce((best, sample) => (sample[1] > best[1] ? sample : best));
  const xOf = (time) => margin + (width - 2 * margin) * time / end;
  const yOf = (bytes) => floor - (floor - margin) * bytes / peak;
  const points = memory.map(([time, bytes]) => [xOf(time), yOf(bytes)]);
  svg.append(svgElement("line", { x1: margin, x2: width - margin, y1: floor, y2: floor }),
    svgElement("polyline", { points: points.join(" ") }),
    svgElement("circle", { cx: xOf(peakTime), cy: yOf(peak), r: 4 }),
    svgElement("text", { class: "first", x: margin, y: height - 4 }, formatDuration(0)),
    svgElement("text", { class: "last", x: width - margin, y: height - 4 }, formatDuration(end)));
  byId("peak").append("From 0 to a peak of ", element("strong", formatBytes(peak)),
    ` at ${formatDuration(peakTime)}.`);
  byId("memory-section").hidden = false;
}
