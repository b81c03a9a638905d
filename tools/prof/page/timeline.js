// The timeline: a lane for each thread, and in it a row for each depth.
//
// The spans of a row do not overlap, so a binary search finds the one at any time. Drawing uses
// that to pass over all that share a pixel: a frame costs by the canvas's size, not the trace's.

const ON_CRITICAL_PATH = 1, WAITS = 2, FAILED = 4, STOLEN = 8; // as in html.c
const FIELDS_PER_SPAN = 8;
const GUTTER = 72, AXIS = 20, ROW = 17, LANE_GAP = 10, MIN_LABEL = 28, TICK_SPACING = 110;
const MIN_VIEW_NS = 1000;
const PASS_COLORS = ["#8db8f2", "#f4b56a", "#8fd3a4", "#c7a6ee", "#f0d56c", "#7fd0d6", "#f2a3c0",
  "#b9d477", "#d9b39a", "#a9aef5"];
const BOOKKEEPING = new Set(["task", "stage", "pipeline", "dynamic"]);

function readLanes({ names, spans, report }) {
  const lanes = new Map(report.threads.map(({ tid }) => [tid, { tid, rows: [], clock: 0 }]));
  for (let i = 0; i < spans.length; i += FIELDS_PER_SPAN) {
    const [tid, depth, delay, length, category, name, symbol, flags] =
      spans.slice(i, i + FIELDS_PER_SPAN);
    const lane = lanes.get(tid);
    const start = (lane.clock += delay);
    (lane.rows[depth] ??= []).push({ start, end: start + length, category: names[category],
      name: names[name], symbol: names[symbol], flags, lane });
  }
  return [...lanes.values()];
}

// The index of the first span, from `low` on, that ends after `time`.
function firstEndingAfter(row, time, low = 0) {
  for (let high = row.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (row[middle].end <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function labelOf({ category, name, symbol }) {
  if (!symbol) return name;
  return category === "pipeline" ? `@${symbol}` : `${name} @${symbol}`;
}

function describe(span) {
  const notes = [[ON_CRITICAL_PATH, "on the critical path"], [STOLEN, "stolen"], [FAILED, "failed"]]
    .filter(([bit]) => span.flags & bit).map(([, note]) => note);
  const time = `${formatDuration(span.end - span.start)} at ${formatDuration(span.start)}`;
  return [labelOf(span), `${span.category}, ${time}`, ...notes].join("\n");
}

class Timeline {
  constructor(profile) {
    this.canvas = byId("timeline");
    this.viewport = byId("viewport");
    this.wall = Math.max(profile.report.wall_s * 1e9, MIN_VIEW_NS);
    this.colors = new Map(profile.report.passes.slice(0, PASS_COLORS.length)
      .map(({ pass }, i) => [pass, PASS_COLORS[i]]));
    this.lanes = readLanes(profile);
    this.rows = [];
    this.height = AXIS;
    for (const lane of this.lanes) this.layOut(lane);
    byId("extent").style.height = `${this.height}px`;
    this.query = "";
    this.matches = [];
    this.listenToPointer();
    this.listenToControls();
    this.show(0, this.wall);
    this.draw();
  }

  layOut(lane) {
    lane.top = this.height + LANE_GAP / 2;
    lane.rows.forEach((spans, depth) => this.rows.push({
      top: lane.top + depth * ROW,
      spans,
      critical: spans.filter((span) => span.flags & ON_CRITICAL_PATH),
      matches: [],
    }));
    this.height += Math.max(lane.rows.length, 1) * ROW + LANE_GAP;
  }

  get nsPerPixel() { return this.length / Math.max(this.canvas.clientWidth - GUTTER, 1); }

  timeAt(x) { return this.start + (x - GUTTER) * this.nsPerPixel; }

  show(start, length) {
    this.length = Math.min(Math.max(length, MIN_VIEW_NS), this.wall);
    this.start = Math.min(Math.max(start, 0), this.wall - this.length);
    this.redraw();
  }

  zoom(factor, center) {
    const length = Math.min(Math.max(this.length * factor, MIN_VIEW_NS), this.wall);
    this.show(center - (center - this.start) * length / this.length, length);
  }

  fit(span) {
    const length = span.end - span.start;
    this.show(span.start - length / 8, length * 1.25);
  }

  spanAt(x, y) {
    const top = y + this.viewport.scrollTop;
    const row = this.rows.find((each) => each.top <= top && top < each.top + ROW);
    const span = row?.spans[firstEndingAfter(row.spans, this.timeAt(x))];
    return x >= GUTTER && y >= AXIS && span?.start <= this.timeAt(x + 1) ? span : undefined;
  }

  search(text) {
    this.query = text.replace(/^@/, "").toLowerCase();
    const verdicts = new Map();
    const holds = (name) => {
      if (!verdicts.has(name)) verdicts.set(name, name.toLowerCase().includes(this.query));
      return verdicts.get(name);
    };
    for (const row of this.rows)
      row.matches = this.query ? row.spans.filter((s) => holds(s.symbol) || holds(s.name)) : [];
    this.matches = this.rows.flatMap((row) => row.matches);
    this.visited = 0;
    byId("matches").textContent = this.query ? plural(this.matches.length, "span") : "";
    this.redraw();
  }

  visitNextMatch() {
    if (!this.matches.length) return;
    if (!this.visited) this.matches.sort((a, b) => (b.end - b.start) - (a.end - a.start));
    const span = this.matches[this.visited++ % this.matches.length];
    this.viewport.scrollTop = span.lane.top - AXIS - LANE_GAP / 2;
    this.fit(span);
  }

  searchFor(text) {
    byId("search").value = text;
    this.search(text);
    this.visitNextMatch();
    byId("search").scrollIntoView({ block: "nearest" });
  }

  hover(event) {
    const tooltip = byId("tooltip");
    const span = this.spanAt(event.offsetX, event.offsetY);
    tooltip.hidden = !span;
    if (!span) return;
    tooltip.textContent = describe(span);
    tooltip.style.left = "0";
    const room = document.documentElement.clientWidth - tooltip.offsetWidth;
    tooltip.style.left = `${Math.min(event.clientX + 12, room)}px`;
    tooltip.style.top = `${event.clientY + 16}px`;
  }

  listenToPointer() {
    const on = (type, handler) => this.canvas.addEventListener(type, handler, { passive: false });
    let grabbed; // the time under the pointer while it drags
    on("wheel", (event) => {
      if (event.offsetX < GUTTER) return; // over the workers' names, the wheel scrolls the lanes
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW;
      this.zoom(Math.exp(event.deltaY * pixels / 400), this.timeAt(event.offsetX));
      this.show(this.start + event.deltaX * pixels * this.nsPerPixel, this.length);
    });
    on("pointerdown", (event) => {
      grabbed = this.timeAt(event.offsetX);
      this.canvas.setPointerCapture(event.pointerId);
    });
    on("pointermove", (event) => {
      if (event.buttons && grabbed !== undefined)
        this.show(this.start + grabbed - this.timeAt(event.offsetX), this.length);
      this.hover(event);
    });
    on("pointerup", () => { grabbed = undefined; });
    on("pointerleave", () => { byId("tooltip").hidden = true; });
    on("dblclick", (event) => {
      const span = this.spanAt(event.offsetX, event.offsetY);
      if (span) this.fit(span);
    });
  }

  listenToControls() {
    const zoomBy = (factor) => () => this.zoom(factor, this.start + this.length / 2);
    const moveBy = (part) => () => this.show(this.start + part * this.length, this.length);
    const keys = { "+": zoomBy(0.5), "=": zoomBy(0.5), "-": zoomBy(2),
      ArrowLeft: moveBy(-0.2), ArrowRight: moveBy(0.2) };
    this.canvas.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.();
    });
    byId("search").addEventListener("input", (event) => this.search(event.target.value));
    byId("search").addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.visitNextMatch();
    });
    byId("reset").addEventListener("click", () => this.show(0, this.wall));
    this.viewport.addEventListener("scroll", () => this.redraw());
    addEventListener("resize", () => this.redraw());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      this.draw();
    });
  }

  // Calls `paint(span, left, width)` for the spans in view, but for at most two in each pixel.
  eachVisible(spans, paint) {
    const { start, length, nsPerPixel } = this;
    for (let i = firstEndingAfter(spans, start); spans[i]?.start < start + length;) {
      const span = spans[i];
      const left = Math.floor(Math.max(span.start - start, 0) / nsPerPixel);
      const right = Math.max(Math.floor(Math.min(span.end - start, length) / nsPerPixel), left + 1);
      paint(span, GUTTER + left, right - left);
      i = firstEndingAfter(spans, start + right * nsPerPixel, i + 1);
    }
  }

  colorOf(span) {
    if (span.flags & FAILED) return "#f08078";
    if (span.flags & WAITS) return "#eceef2";
    if (BOOKKEEPING.has(span.category)) return "#ccd3de";
    return this.colors.get(span.name) ?? "#b4c4bd";
  }

  drawRow(context, row, y) {
    const paint = (span, x, width) => {
      context.fillStyle = this.colorOf(span);
      context.fillRect(x, y, width > 3 ? width - 1 : width, ROW - 1);
      if (width < MIN_LABEL) return;
      context.save();
      context.beginPath();
      context.rect(x, y, width - 3, ROW);
      context.clip();
      context.fillStyle = "#1c2330";
      context.fillText(labelOf(span).slice(0, width / 3), x + 3, y + ROW / 2);
      context.restore();
    };
    context.globalAlpha = this.query ? 0.2 : 1;
    this.eachVisible(row.spans, paint);
    context.globalAlpha = 1;
    this.eachVisible(row.matches, paint);
    context.fillStyle = this.theme("critical");
    this.eachVisible(row.critical, (_, x, width) => context.fillRect(x, y + ROW - 3, width, 2));
  }

  drawAxis(context, width) {
    context.fillStyle = this.theme("panel");
    context.fillRect(0, 0, width, AXIS);
    const least = TICK_SPACING * this.nsPerPixel, power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    const [size, unit] = unitFor(this.start + this.length);
    const decimals = Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0);
    context.fillStyle = this.theme("faint");
    for (let tick = Math.ceil(this.start / step); tick * step < this.start + this.length; tick++) {
      const x = Math.round(GUTTER + (tick * step - this.start) / this.nsPerPixel);
      context.fillRect(x, 4, 1, AXIS - 4);
      context.fillText(`${(tick * step / size).toFixed(decimals)} ${unit}`, x + 4, AXIS / 2);
    }
  }

  theme(name) { return getComputedStyle(this.canvas).getPropertyValue(`--${name}`); }

  // The canvas is only as tall as the viewport, however many lanes there are.
  draw() {
    const { canvas, viewport } = this;
    const width = canvas.clientWidth, height = viewport.clientHeight;
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    const scroll = viewport.scrollTop;
    const isInView = ({ top }) => top + ROW > scroll && top < scroll + height;
    for (const lane of this.lanes.filter(isInView)) {
      context.fillStyle = this.theme("rule");
      context.fillRect(0, lane.top - scroll - LANE_GAP / 2, width, 1);
      context.fillStyle = this.theme("ink");
      context.fillText(threadName(lane.tid), 0, lane.top - scroll + ROW / 2);
    }
    for (const row of this.rows.filter(isInView)) this.drawRow(context, row, row.top - scroll);
    this.drawAxis(context, width);
  }
}
