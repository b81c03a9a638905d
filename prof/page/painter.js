// Draws one frame of the timeline. It passes over all spans that share a pixel, so a frame costs by
// the canvas's size, not the trace's. The colors are those of style.css.

const GUTTER = 72, AXIS = 20, ROW = 17, LANE_GAP = 10, MIN_LABEL = 28, TICK_SPACING = 110;
const PASS_COLORS = 10;
const BOOKKEEPING = new Set(["task", "stage", "pipeline", "dynamic"]);

class Painter {
  // The canvas is only as tall as the viewport, however many lanes there are.
  constructor(timeline) {
    const { canvas, viewport } = timeline;
    const style = getComputedStyle(canvas);
    this.timeline = timeline;
    this.theme = memoize((name) => style.getPropertyValue(`--${name}`));
    this.width = canvas.clientWidth;
    this.height = viewport.clientHeight;
    this.scroll = viewport.scrollTop;
    canvas.style.height = `${this.height}px`;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = "11px system-ui, sans-serif";
    this.context.textBaseline = "middle";
  }

  paint() {
    const { context, scroll, timeline } = this;
    const isInView = ({ top }) => top + ROW > scroll && top < scroll + this.height;
    for (const lane of timeline.lanes.filter(isInView)) {
      context.fillStyle = this.theme("rule");
      context.fillRect(0, lane.top - scroll - LANE_GAP / 2, this.width, 1);
      context.fillStyle = this.theme("ink");
      context.fillText(threadName(lane.tid), 0, lane.top - scroll + ROW / 2);
    }
    for (const row of timeline.rows.filter(isInView)) this.paintRow(row, row.top - scroll);
    if (timeline.selected) this.outline(timeline.selected);
    this.paintAxis();
  }

  // Calls `paint(span, left, width)` for the spans in view, but for at most two in each pixel.
  eachVisible(spans, paint) {
    const { start, length, nsPerPixel } = this.timeline;
    for (let i = firstEndingAfter(spans, start); spans[i]?.start < start + length;) {
      const span = spans[i];
      const left = Math.floor(Math.max(span.start - start, 0) / nsPerPixel);
      const right = Math.max(Math.floor(Math.min(span.end - start, length) / nsPerPixel), left + 1);
      paint(span, GUTTER + left, right - left);
      i = firstEndingAfter(spans, start + right * nsPerPixel, i + 1);
    }
  }

  colorOf(span) {
    if (span.flags & FAILED) return "failed";
    if (span.flags & WAITS) return "idle";
    if (BOOKKEEPING.has(span.category)) return "bookkeeping";
    return this.timeline.colors.get(span.name) ?? "other";
  }

  paintSpan(span, x, y, width, isDimmed) {
    const { context } = this;
    context.globalAlpha = isDimmed ? 0.2 : 1;
    context.fillStyle = this.theme(this.colorOf(span));
    context.fillRect(x, y, width > 3 ? width - 1 : width, ROW - 1);
    context.globalAlpha = 1;
    if (width < MIN_LABEL) return;
    context.save();
    context.beginPath();
    context.rect(x, y, width - 3, ROW);
    context.clip();
    context.fillStyle = this.theme(isDimmed || span.flags & WAITS ? "faint" : "ink");
    context.fillText(labelOf(span).slice(0, width / 3), x + 3, y + ROW / 2);
    context.restore();
  }

  paintRow(row, y) {
    const { context } = this;
    const isDimmed = this.timeline.isSearching;
    this.eachVisible(row.spans, (span, x, width) => this.paintSpan(span, x, y, width, isDimmed));
    this.eachVisible(row.matches, (span, x, width) => this.paintSpan(span, x, y, width, false));
    context.fillStyle = this.theme("critical");
    this.eachVisible(row.critical, (_, x, width) => context.fillRect(x, y + ROW - 3, width, 2));
  }

  outline(span) {
    const { context } = this;
    context.strokeStyle = this.theme("ink");
    context.lineWidth = 2;
    this.eachVisible([span], (_, x, width) =>
      context.strokeRect(x, span.row.top - this.scroll - 1, width, ROW + 1));
  }

  paintAxis() {
    const { context, timeline: { start, length, nsPerPixel } } = this;
    context.fillStyle = this.theme("panel");
    context.fillRect(0, 0, this.width, AXIS);
    const least = TICK_SPACING * nsPerPixel, power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    const decimals = Math.max(Math.ceil(Math.log10(1e6 / step) - 1e-9), 0);
    context.fillStyle = this.theme("faint");
    for (let tick = Math.ceil(start / step); tick * step < start + length; tick++) {
      const x = Math.round(GUTTER + (tick * step - start) / nsPerPixel);
      const label = formatDuration(tick * step, decimals);
      context.fillRect(x, 4, 1, AXIS - 4);
      if (x + 4 + context.measureText(label).width <= this.width)
        context.fillText(label, x + 4, AXIS / 2);
    }
  }
}
